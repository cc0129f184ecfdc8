"""Scalar multiplication on the chip. A call takes millions of cycles, so each must count."""

from itertools import count, islice

import gmpy2
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from support import CHECKOUT, leaks_of, load

from avrkit.api.curves import sample_run
from avrkit.api.load import catalogue, find_kernel
from avrkit.machine.entry import Caller
from avrkit.spec.curves.curve import CURVE_BITS, glv_curve, montgomery_curve, p192_curve
from avrkit.spec.inputs.general import carry_heavy
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.verify.check.survey import keeps_convention
from avrkit.verify.check.trials import trials

RAM_END = ATMEGA128.ram[-1]
P192 = ["p192_scalar_mul", "p192_window"]
PRODUCTS = [*P192, "opf_ladder", "opf_glv", "opf_double_and_add"]
FORMULAS = [name for name in catalogue() if "_point_" in name]
NIST_KEY_PAIRS = CHECKOUT.parent / "shared/vectors/nist_p192_key_pairs.txt"


def smallest(name):
    return load(name, find_kernel(name).sizes[0])


def is_right(run):
    return run.correct and run.status == 0


@pytest.mark.parametrize(
    ("name", "bits", "limit"),
    [
        ("p192_scalar_mul", 192, 7_000_000),
        ("p192_window", 192, 8_000_000),
        *zip(
            ["opf_ladder"] * 4,
            CURVE_BITS,
            (4_400_000, 9_445_554, 14_109_549, 20_158_840),
            strict=True,
        ),
        *zip(
            ["opf_glv"] * 4, CURVE_BITS, (3_400_000, 6_918_518, 10_064_582, 14_178_625), strict=True
        ),
    ],
)
def test_random_operands_are_right_within_the_limit(name, bits, limit):
    kernel = load(name, bits)
    calls = kernel.internals.typical if bits == 160 else [kernel.internals.sample]
    assert all(call.is_right and not call.status and keeps_convention(call) for call in calls)
    assert max(call.cycles for call in calls) <= limit


@pytest.mark.parametrize("name", PRODUCTS)
def test_scalars_at_the_edges_and_bad_operands(name):
    kernel = smallest(name)
    contract = kernel.internals.contract
    calls = [kernel.internals.routine.call(each) for each in islice(carry_heavy(contract), 17)]
    assert all(call.is_right for call in calls)
    for call in calls:
        is_bad_scalar = not 0 < call.operands[0] < kernel.order
        assert call.status == (1 if is_bad_scalar else 2 * bool(contract.objection(call.operands)))
    assert (len({call.cycles for call in calls}) == 1) == find_kernel(name).constant_time


@pytest.mark.parametrize("name", ["opf_ladder", "opf_glv", "opf_double_and_add"])
def test_the_top_bit_of_the_longest_scalar(name):
    kernel = load(name, 256)
    assert is_right(kernel.run(kernel.order - 1))


@pytest.mark.parametrize("name", PRODUCTS)
def test_no_step_of_a_whole_run_depends_on_a_secret_unless_it_is_marked_so(name):
    found = leaks_of(smallest(name).internals.sample)
    assert any("k" in leak.secrets for leak in found) != find_kernel(name).constant_time
    assert not (found and find_kernel(name).constant_time)


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("bits", [160, 256])
def test_a_formula_meets_its_contract(name, bits):
    routine = load(name, bits).internals.routine
    calls = [trial.on(routine, 10**6) for trial in islice(trials(routine, 0), 12)]
    assert all(call.is_right and keeps_convention(call) for call in calls)
    assert leaks_of(calls[0]) == []


@pytest.mark.parametrize("name", P192)
def test_a_key_exchange_with_openssl(name):
    kernel, secret = load(name), 7**68
    theirs = ec.derive_private_key(5**82, ec.SECP192R1())
    ours = ec.EllipticCurvePublicNumbers(*kernel.run(secret).result, ec.SECP192R1()).public_key()
    public = theirs.public_key().public_numbers()
    shared_x, _ = kernel.run(secret, (public.x, public.y)).result
    assert shared_x.to_bytes(24, "big") == theirs.exchange(ec.ECDH(), ours)


@pytest.mark.skipif(not NIST_KEY_PAIRS.exists(), reason="NIST's key pairs are not at hand")
def test_nists_key_pairs():
    lines = [line for line in NIST_KEY_PAIRS.read_text().splitlines() if line[:1].isalnum()]
    assert lines
    for d, x, y in ([int(word, 16) for word in line.split()] for line in lines):
        assert load("p192_scalar_mul").run(d).result == (x, y)


@pytest.mark.parametrize("x", [0, -1])
def test_the_points_that_defeat_one_way_of_recovering_z(x):
    curve = p192_curve()
    y = gmpy2.powmod(curve.y_squared(x), (curve.p + 1) // 4, curve.p)
    assert is_right(load("p192_scalar_mul").run(3**100, (x % curve.p, y)))


@pytest.mark.parametrize("step", [-1, 0])
def test_both_sides_of_where_the_padding_changes(step):
    kernel = load("p192_scalar_mul")
    assert is_right(kernel.run(2**192 - kernel.order + step))


def test_a_y_that_is_congruent_but_not_below_p():
    curve = glv_curve(160)
    x, y = curve.generator
    assert load("opf_glv", 160).run(5, (x, y + curve.p)).status == 2


def test_glv_halves_of_every_sign_and_of_the_greatest_size():
    curve = glv_curve(160)
    (a1, b1), (a2, b2) = curve.basis
    tiny = [(a, b) for a in (-1, 0, 2) for b in (-2, 1)]
    corners = [((a1 + s * a2) // 2 + step, (b1 + s * b2) // 2) for s in (1, -1) for step in (0, 1)]
    for k1, k2 in tiny + corners:
        assert is_right(load("opf_glv", 160).run((k1 + k2 * curve.eigenvalue) % curve.order))


def test_the_ladder_refuses_small_orders_and_takes_the_rest_of_the_curve():
    curve, kernel = montgomery_curve(160), load("opf_ladder", 160)
    assert [kernel.run(3, x).status for x in (0, 1, curve.p - 1)] == [2, 2, 2]
    outside = next(
        x for x in count(2) if curve.has_x(x) and curve.multiply_x(curve.order, x) is not None
    )
    assert is_right(kernel.run(curve.order - 1, outside))


def test_the_ladder_over_the_prime_of_liu_et_al():
    assert is_right(sample_run(load("opf_ladder", 160, u=65356)))


def test_the_deepest_stack_fits_beside_buffers_at_the_top_of_ram():
    kernel = load("p192_window")
    addresses = {"z": RAM_END - 119, "k": RAM_END - 71, "point": RAM_END - 47}
    assert kernel.internals.routine.call(
        kernel.internals.sample.operands, Caller(addresses)
    ).is_right
