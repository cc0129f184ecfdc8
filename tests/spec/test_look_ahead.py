"""The digit-level model of Blümel, Laue and Huss (2005)."""

from itertools import product
from random import Random

import pytest

from avrkit.errors import InputError
from avrkit.spec.look_ahead import Multiplier, look_ahead_model, montgomery
from avrkit.spec.primes import P192


def random_case(random, bits):
    p = random.getrandbits(bits) | 1 << (bits - 1)
    return random.randrange(p), random.randrange(p), p


@pytest.mark.parametrize("digit_bits", [1, 2, 3, 8, 13, 16, 32, 64])
@pytest.mark.parametrize("bits", [65, 112, 128])
def test_the_result_and_the_counts_at_any_width(bits, digit_bits):
    random = Random(bits)
    edges = [(p - 1, y, p) for p in (2**bits - 1, 2 ** (bits - 1)) for y in (0, 1, p - 1)]
    n = -(-bits // digit_bits)
    for x, y, p in [*edges, random_case(random, bits), random_case(random, bits)]:
        run = look_ahead_model(x, y, p, digit_bits)
        assert (run.result, run.digits) == (x * y % p, n)
        assert run.multiplications == n * n + 7 * n - 3
        assert run.montgomery_multiplications == 2 * n * n + n


@pytest.mark.parametrize("digit_bits", [1, 2, 3])
def test_every_small_case(digit_bits):
    for p in range(2**digit_bits, 20):
        for x, y in product(range(p), repeat=2):
            assert look_ahead_model(x, y, p, digit_bits).result == x * y % p


def test_the_montgomery_model_really_multiplies():
    random = Random(0)
    for _ in range(50):
        x, y = random.randrange(P192), random.randrange(P192)
        assert montgomery(x, y, P192, 6, 2**32, Multiplier()) * 2**192 % P192 == x * y % P192


def test_byte_digits_need_a_correction_about_once_in_seven_multiplications():
    random, trials = Random(0), 1000
    runs = [look_ahead_model(*random_case(random, 160), 8) for _ in range(trials)]
    corrections = sum(run.corrections for run in runs)
    # The tolerance is three standard deviations.
    assert corrections / (20 * trials) == pytest.approx(7.5e-3, rel=0.25)
    assert sum(run.corrections > 0 for run in runs) / trials == pytest.approx(0.14, rel=0.25)


def test_wide_digits_need_none_on_random_operands():
    random = Random(0)
    assert not any(look_ahead_model(*random_case(random, 160), 32).corrections for _ in range(300))


def test_numbers_may_be_text():
    assert look_ahead_model("0x10", "20", "0x101", "4").result == 16 * 20 % 257


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, 0, 1, 8), "Give one of 2 or more"),
        ((1, 1, 251, 8), "Choose digit_bits from 1 to 7"),
        ((1, 1, 251, 0), "Choose digit_bits from 1 to 7"),
        ((251, 1, 251, 4), "Reduce them"),
        ((1, 300, 251, 4), "Reduce them"),
        ((-1, 1, 251, 4), "x is negative"),
        ((1, 1, 251, 2.5), "digit_bits is a float"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(arguments, message):
    with pytest.raises(InputError, match=message):
        look_ahead_model(*arguments)
