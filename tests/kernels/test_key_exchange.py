"""X25519, P-256 and the public keys, against their standards' examples and OpenSSL."""

from itertools import product
from random import Random

import gmpy2
import pytest
from avrkit.kernels.avr.curves import model
from peers import peer_of
from support import case, leaks_of, load

from avrkit.spec.inputs.curves import edge_points, small_orders
from avrkit.targets.avr.chips import CHIPS
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.verify.check.survey import keeps_convention
from avrkit.verify.check.verdicts import prove

LIMITS = {
    "x25519": 11_000_000,
    "p256_scalar_mul": 17_500_000,
    "p256_public_key": 7_000_000,
    "p192_public_key": 2_800_000,
}
NIST = [name for name in LIMITS if name != "x25519"]
P25519 = 2**255 - 19


def curve_of(name):
    return load(name).internals.contract.curve


def number(string):
    return int.from_bytes(bytes.fromhex(string), "little")


def x25519(k, u):
    """z and the status, after a run that is like any other in its cycles."""
    inner = load("x25519").internals
    call = inner.routine.call((k, u))
    assert call.is_right
    assert call.cycles == inner.sample.cycles
    return call.result, call.status


def openssl_x25519(k, u):
    try:
        secret = peer_of(load("x25519")).secret(k.to_bytes(32, "little"), u.to_bytes(32, "little"))
    except ValueError:  # It refuses to give all zeros.
        return 0, 2
    return int.from_bytes(secret, "little"), 0


def require_agreement(name, k, point=None):
    """OpenSSL gives a whole multiple of the generator, and the x of any other."""
    kernel = load(name)
    peer, n = peer_of(kernel), kernel.bits // 8
    run = kernel.run(k, point) if point else kernel.run(k)
    assert run.correct
    assert run.cycles == kernel.internals.sample.cycles

    def encoded(x, y):
        return b"\4" + int(x).to_bytes(n) + int(y).to_bytes(n)

    if point:
        assert run.result[0].to_bytes(n) == peer.secret(int(k).to_bytes(n), encoded(*point))
    else:
        assert encoded(*run.result) == peer.public_key(int(k).to_bytes(n))


@pytest.mark.parametrize("name", LIMITS)
def test_within_the_limit_and_leaving_room_on_an_atmega328p(name):
    kernel, chip = load(name), CHIPS["atmega328p"]
    call = kernel.internals.sample
    assert (call.is_right, call.status, keeps_convention(call)) == (True, 0, True)
    assert call.cycles <= LIMITS[name]
    buffers = sum(each.n_bytes for each in call.routine.contract.buffers)
    assert len(chip.ram) - call.stack_bytes - buffers >= 768
    assert chip.flash_bytes - kernel.flash_bytes >= 8192


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", LIMITS)
def test_no_step_depends_on_a_secret(name):
    assert leaks_of(load(name).internals.sample) == []


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["x25519", "p256_scalar_mul", "p192_public_key"])
def test_every_field_kernel_is_proved_as_it_is_linked(name):
    inner = load(name).internals
    for part in inner.parts.values():
        proof = prove(AvrRoutine(inner.routine.program, part.symbol, part.contract), seconds=600)
        assert proof.status == "proved", (part.symbol, proof.obligation)


@pytest.mark.parametrize("bits", [192, 256])
def test_both_kernels_of_a_nist_curve_have_the_same_field_kernels(bits):
    fixed, other = (load(f"p{bits}_{job}").internals.parts for job in ("public_key", "scalar_mul"))
    assert fixed == other


@pytest.mark.parametrize(
    ("k", "u", "z"),
    [
        (
            "a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4",
            "e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c",
            "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552",
        ),
        (
            "4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d",
            "e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493",
            "95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957",
        ),
        (
            "09" + "00" * 31,
            "09" + "00" * 31,
            "422c8e7a6227d7bca1350b3e2bb7279f7897b87bb6854b783c60e80311ae3079",
        ),
    ],
)
def test_the_examples_of_rfc_7748_section_5(k, u, z):
    assert x25519(number(k), number(u)) == (number(z), 0)


def test_the_exchange_of_rfc_7748_section_6():
    alice = number("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a")
    alices = number("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a")
    bobs = number("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f")
    shared = number("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742")
    assert load("x25519").run(alice).result == alices
    assert load("x25519").run(alice, bobs).result == shared


def test_x25519_refuses_a_small_order_that_is_not_reduced():
    assert x25519(3**161, P25519 + 1) == (0, 2)


@pytest.mark.exhaustive
def test_x25519_refuses_every_string_of_small_order():
    below_p = small_orders(curve_of("x25519"))
    strings = [
        u + p + top for u, p, top in product(below_p, (0, P25519), (0, 2**255)) if u + p < 2**255
    ]
    assert len(strings) == 14
    for u in strings:
        assert x25519(5**110, u) == openssl_x25519(5**110, u) == (0, 2)


@pytest.mark.exhaustive
def test_x25519_agrees_with_openssl_at_the_edges_and_at_random():
    random = Random(0)
    drawn = [(random.getrandbits(256), random.getrandbits(256)) for _ in range(6)]
    for k, u in (*edge_points(load("x25519").internals.contract), *drawn):
        assert x25519(k, u) == openssl_x25519(k, u)


@pytest.mark.parametrize("name", NIST)
def test_a_nist_curve_agrees_with_openssl(name):
    curve = curve_of(name)
    theirs = curve.multiply(5**82, curve.generator) if name.endswith("_mul") else None
    require_agreement(name, 7**91 % curve.order, theirs)


@pytest.mark.parametrize("name", [case(x, is_quick=x == "p192_public_key") for x in NIST])
def test_edge_scalars_and_bad_points_on_a_nist_curve(name):
    inner, order = load(name).internals, load(name).order
    for k, *point in edge_points(inner.contract):
        if not inner.contract.objection((k, *point)):
            require_agreement(name, k)
            continue
        call = inner.routine.call((k, *point))
        assert (call.result, call.status) == (0, 2 if 0 < k < order else 1)
        assert call.cycles == inner.sample.cycles


@pytest.mark.exhaustive
def test_the_special_cases_of_the_ladder_on_p256():
    curve = curve_of("p256_scalar_mul")
    y = int(gmpy2.powmod(curve.y_squared(0), (curve.p + 1) // 4, curve.p))
    require_agreement("p256_scalar_mul", 3**161, (0, y))
    assert load("p256_scalar_mul").run(3**161, (curve.p, y)).status == 2
    for step in (-1, 0):  # Where the padding changes.
        require_agreement("p256_scalar_mul", 2**256 - curve.order + step)


def clashes(k, curve):
    """The additions of the combs, counted from the last, that meet equal or opposite points."""
    steps = list(model.comb_additions(k, curve.bits))
    assert sum(steps[-1]) == k
    return [
        len(steps) - i
        for i, (total, term) in enumerate(steps[1:], 1)
        if any(x % curve.order == 0 for x in (total, total + term, total - term))
    ]


@pytest.mark.parametrize("name", ["p192_public_key", "p256_public_key"])
def test_only_the_last_addition_of_the_combs_can_meet_its_own_term(name):
    """Then k is twice the last term, which leaves 16 scalars to try."""
    curve = curve_of(name)
    entries = model.comb_entries(curve.bits, model.COMBS - 1)
    doubled = [2 * sign * entry % curve.order for entry in entries for sign in (1, -1)]
    found = {k: clashes(k, curve) for k in (*doubled, 1, curve.order - 2) if k % 2}
    assert [each for each in found.values() if each] == [[1]]
    for k in filter(found.get, found):
        require_agreement(name, k)


@pytest.mark.parametrize("name", LIMITS)
def test_the_model_of_the_inversion(name):
    p, bits, random = int(curve_of(name).p), curve_of(name).bits, Random(0)
    for a in (1, 2, p - 1, p + 1, 2 ** (bits - 2), *(random.getrandbits(bits) for _ in range(20))):
        assert model.invert(a, p, bits) == pow(a, -1, p)
    assert model.invert(0, p, bits) == model.invert(p, p, bits) == 0
