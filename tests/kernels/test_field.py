"""The field generator: its limits, primes that it has not seen, its plan and its conversions."""

import json
from random import Random

import pytest
from avrkit.kernels.avr.field import plan
from field_table import KERNELS, NAMED
from prime_shapes import SHAPES, SPARSE, random_prime
from refresh import FIELD_PAGE, fresh_field_page
from support import CHECKOUT, case, contract_breaches, is_ever_wrong, load

import avrkit
from avrkit.cli.main import main
from avrkit.spec.primes import default_modulus

P25519, P256 = NAMED["2^255 - 19"], NAMED["P-256"]
GOLDILOCKS = 2**64 - 2**32 + 1


def cycles(kernel):
    return kernel.internals.cycles


def assert_right(kernel, rounds=10):
    assert contract_breaches(kernel.internals.routine, rounds) == [], kernel


def assert_proved(kernel):
    proof = kernel.prove(seconds=300)
    assert proof, f"{kernel}: {proof}"


@pytest.mark.parametrize(
    ("name", "prime", "limit"),
    [
        ("field_mul", "2^255 - 19", 5200),
        ("field_sqr", "2^255 - 19", 3450),
        ("field_mul", "P-256", 5600),
        ("field_sqr", "P-256", 3850),
        case("field_mul", "secp256k1", 5600, is_quick=False),
        case("field_mul", "P-224", 4600, is_quick=False),
        case("field_mul", "P-192", 2776, is_quick=False),
        ("field_mul", "no shape, 160 bits", 4900),
        case("field_mul", "no shape, 256 bits", 11_500, is_quick=False),
    ],
)
def test_cycle_limits(name, prime, limit):
    assert cycles(load(name, modulus=NAMED[prime])) <= limit


@pytest.mark.exhaustive
def test_the_manuals_table_is_fresh():
    assert (CHECKOUT / FIELD_PAGE).read_text("utf-8") == fresh_field_page(), "run ./run refresh"


@pytest.mark.parametrize("shape", SHAPES)
def test_a_short_prime_of_each_shape(shape):
    p = random_prime(shape, 0, most_bits=80)
    kernels = [avrkit.load(name, modulus=p) for name in KERNELS]
    assert {kernel.shift for kernel in kernels} == {avrkit.field_plan(p).shift}
    assert not any(is_ever_wrong(kernel.internals.routine, 4) for kernel in kernels)


@pytest.mark.exhaustive
@pytest.mark.parametrize("shape", SHAPES)
def test_primes_of_any_length_are_right_and_short_ones_proved(shape):
    seed = list(SHAPES).index(shape)
    for name in KERNELS:
        assert_right(avrkit.load(name, modulus=random_prime(shape, seed)), rounds=4)
        assert_proved(avrkit.load(name, modulus=random_prime(shape, seed + 1, most_bits=88)))


@pytest.mark.parametrize("low", [case(low, is_quick=low == 0xAB) for low in range(1, 256, 2)])
def test_montgomerys_quotient_is_proved_for_any_low_byte(low):
    """With 0xab it is a byte times 3, which the prover must not take for a sum that wraps."""
    assert_proved(avrkit.load("field_sqr", modulus=0xFFFFFFFF_ECA86400 + low, shift=64))


def test_a_fold_that_repeats_a_byte_product_is_proved():
    assert_proved(avrkit.load("field_mul", modulus="2^91 - 0xd2c4251"))


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "p", ["28267 * 2^80 + 1", "2^71 - 2^56 - 2^16 + 1", "2^88 - 2^43 - 1", "2^88 - 0xf4accb35"]
)
def test_wide_signed_carries_are_proved(p):
    assert_proved(avrkit.load("field_sqr", modulus=p))


@pytest.mark.exhaustive
@pytest.mark.parametrize("shift", [0, 128])
def test_p256_is_proved_in_plain_form_and_in_rsr(shift):
    assert_proved(avrkit.load("field_sqr", modulus=P256, shift=shift))


@pytest.mark.exhaustive
@pytest.mark.parametrize("shape", SPARSE)
def test_a_sparse_prime_costs_at_most_three_tenths_more_than_a_plain_product(shape):
    for seed in range(3):
        found = avrkit.field_plan(random_prime(shape, seed, least_bits=121))
        name = "karatsuba" if found.bits in avrkit.sizes()["karatsuba"] else "operand_caching"
        assert found.cycles <= 1.3 * cycles(load(name, found.bits)), found


@pytest.mark.parametrize("seed", [case(seed, is_quick=seed in (1, 2)) for seed in range(24)])
def test_any_shift_and_any_odd_modulus_that_fits(seed):
    random = Random(seed)
    bits = 8 * random.randint(8, 10 if seed < 4 else 20)
    p = random.choice([random.getrandbits(random.randint(2, bits)) | 3, 2**bits - 1, 2**61 - 1])
    shift = random.choice([0, bits // 2, bits, random.randrange(3 * bits)])
    kernel = avrkit.load(KERNELS[seed % 2], bits, modulus=p, shift=shift)
    assert kernel.shift == shift
    assert_right(kernel, rounds=4)


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize(
    "p",
    [
        GOLDILOCKS,
        2**63 - 25,
        default_modulus(64),
        *(case(p, is_quick=False) for p in (P25519, P256, 52542 * 2**144 + 1, 2**199 - 49)),
    ],
)
def test_z_may_be_an_operand(name, p):
    kernel = load(name, modulus=p)
    copy_a = f"movw r26, r22\nmovw r30, r24\n.rept {kernel.bits // 8}\nld r0, X+\nst Z+, r0\n.endr"
    source = f".global in_place\nin_place: {copy_a}\nmovw r22, r24\njmp {name}\n{kernel.assembly}"
    given = {"entry": "in_place", "modulus": p, "shift": kernel.shift}
    assert not is_ever_wrong(avrkit.build(source, name, **given).internals.routine, 2)


def test_conversions_in_python_and_on_the_chip(tmp_path):
    p = default_modulus(64)
    mul, add = load("field_mul", modulus=p), load("field_add", modulus=p)
    assert add.to_stored(6) == mul.to_stored(6) == 6 * 2**64 % p
    six, seven = (mul.run(x, avrkit.field_plan(p).conversion_factor).result for x in (6, 7))
    assert (mul.from_stored(six), mul.from_stored(seven)) == (6, 7)
    total = add.run(mul.run(six, seven).result, six).result
    assert mul.run(total, 1).result % p == add.from_stored(total) == 48
    mul.export(tmp_path)
    assert hex(avrkit.field_plan(p).conversion_factor) in (tmp_path / "field_mul.h").read_text()
    with pytest.raises(avrkit.InputError, match="has no modulus"):
        load("karatsuba", 64).to_stored(1)


@pytest.mark.parametrize(
    ("p", "shape", "method"),
    [
        (2**64 - 59, "pseudo-Mersenne: 2^64 - c, where c has 6 bits", "fold"),
        (GOLDILOCKS, "sparse: 3 signed powers of two; Montgomery-friendly: 1 modulo 2^32", "fold"),
        (0xD3A5 * 2**48 - 1, "Montgomery-friendly: -1 modulo 2^48", "Montgomery by digits"),
        (default_modulus(64) // 2 | 1, "none; 1 spare bit", "Montgomery by blocks"),
    ],
)
def test_the_plan_is_that_of_the_kernel(p, shape, method):
    found, kernel = avrkit.field_plan(p), load("field_mul", modulus=p)
    assert (found.shape, found.method) == (shape, method)
    assert (found.shift, found.cycles) == (kernel.shift, cycles(kernel))
    assert {0, 32, 64} <= {each.shift for each in (found, *found.rejected)}
    for option in found.rejected:
        assert option.cycles is None or option.cycles >= found.cycles
        assert f"{option.method}, shift {option.shift}" in str(found)
        assert option.reason in str(found)


@pytest.mark.exhaustive
@pytest.mark.parametrize("shape", SHAPES)
def test_no_way_that_was_rejected_on_its_estimate_is_faster(shape):
    p = random_prime(shape, 1, most_bits=128)
    possible = [x for x in plan.ways(p.bit_length() // 8, p) if x.outlook.estimate is not None]
    assert min(map(plan.cycles, possible)) == plan.cycles(plan.choose(p.bit_length() // 8, p))


def test_the_command(capsys):
    assert main(["plan", "2^64", "-", "2^32", "+", "1", "--shift", "64", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert int(found["modulus"], 16) == GOLDILOCKS
    assert {each["shift"] for each in (found, *found["rejected"])} == {64}
    assert main(["run", "field_add", "--bits", "64", "1", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["shift"] == 64
    assert main(["plan", "13"]) == 0
    assert "64-bit products modulo 13" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((2**64,), "Give an odd one"),
        (("2^521 - 1",), "64 to 256"),
        ((P25519, 128), "Give 256 bits or more"),
        (("many",), "modulus"),
        ((None,), "modulus"),
    ],
)
def test_a_modulus_that_cannot_be_planned(arguments, complaint):
    with pytest.raises(avrkit.InputError, match=complaint):
        avrkit.field_plan(*arguments)
