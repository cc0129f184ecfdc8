"""The two kernels of Blümel, Laue and Huss (2005) are really their methods."""

from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest
from support import breaches, load

import avrkit
from avrkit.spec.look_ahead import look_ahead_model
from avrkit.spec.primes import default_modulus

WIDTHS = {32: (1, 2), 48: (1, 2, 3), 96: (1, 2, 3, 4), 160: (2, 4), 192: (3, 4)}


def steps_of(trace, mnemonic):
    pcs = [pc for pc, instruction in trace.code.items() if instruction.mnemonic == mnemonic]
    return np.flatnonzero(np.isin(trace.pc, pcs))


@pytest.mark.parametrize(("bits", "d"), [(bits, d) for bits in WIDTHS for d in WIDTHS[bits]])
def test_pairwise_is_right_at_each_width_with_one_product_a_pair(bits, d):
    assert breaches("pairwise", bits, effort=0.02, d=d) == []
    n = bits // 8 // d
    run = load("pairwise", bits, d=d).run(3, 5)
    assert run.instructions["mul"] == n * (n + 1) // 2 * d * d
    assert run.loads("a") == run.loads("b") == n * n * d


@pytest.mark.parametrize("bits", WIDTHS)
def test_the_default_width_is_the_fastest(bits):
    cycles = [load("pairwise", bits, d=d).run(3, 5).cycles for d in WIDTHS[bits]]
    assert load("pairwise", bits).run(3, 5).cycles == min(cycles)


def test_pairwise_multiplies_the_diagonal_and_then_digit_sums_by_columns():
    random, n, d = Random(0), 5, 4
    a, b = random.getrandbits(160), random.getrandbits(160)

    def low_bytes(number, digits):
        total = sum(number >> (8 * d * i) for i in digits)
        return (total % 256**d).to_bytes(d, "little")

    pairs = sorted(((i, j) for i in range(n) for j in range(i)), key=sum)
    order = [*((i,) for i in reversed(range(n))), *pairs]
    trace = load("pairwise", 160).run(a, b).trace
    for digits, steps in zip(order, steps_of(trace, "mul").reshape(-1, d * d), strict=True):
        factors = zip(trace.d[steps].tolist(), trace.r[steps].tolist(), strict=True)
        assert Counter(factors) == Counter(product(low_bytes(a, digits), low_bytes(b, digits)))


@pytest.mark.parametrize(
    ("bits", "d", "message"),
    [
        (160, 3, "not a whole number of 3-byte digits. Choose d from: 1, 2, 4"),
        (160, 0, "not a whole number"),
        (160, 5, "registers run out"),
        (32, 4, "one digit makes no pair. Choose d from: 1, 2"),
    ],
)
def test_an_impossible_width_is_refused(bits, d, message):
    with pytest.raises(avrkit.InputError, match=message):
        avrkit.load("pairwise", bits, d=d)


def hard_cases(m, count):
    """(m - 1) y has the quotient y - 1, so y puts digits where an estimate is likely to miss."""
    random, n = Random(0), m.bit_length() // 32
    for _ in range(count):
        digits = (random.choice((0, 1, 2**32 - 1, random.getrandbits(32))) for _ in range(n))
        yield m - 1, sum(digit << (32 * i) for i, digit in enumerate(digits)) % m


def corrections(trace):
    """Each one is a call, so count the returns."""
    return sum(trace.phase(step) == ("correction",) for step in steps_of(trace, "ret"))


@pytest.mark.parametrize("bits", [64, 96, 160, 512])
def test_look_ahead_multiplies_and_corrects_just_as_the_model_does(bits):
    kernel = load("look_ahead", bits)
    corrected = 0
    for a, b in hard_cases(kernel.modulus, 25):
        run, model = kernel.run(a, b), look_ahead_model(a, b, kernel.modulus, 32)
        assert run.result == model.result
        assert run.instructions["mul"] == 16 * model.multiplications
        assert corrections(run.trace) == model.corrections
        corrected += model.corrections
    assert corrected


def test_hard_operands_reach_every_instruction_of_look_ahead():
    """That includes both signs of correction, an estimate of either sign, and A = P."""
    ran = set()
    u, v = default_modulus(64), 2**64 - 59
    multiples = [(u * (u // k), v * (u // (k + 1))) for k in range(1, 10)]
    for m in (u * v, 2**128 - 1, 2**127, 2**127 + 2**64 - 1):
        kernel = load("look_ahead", 128, modulus=m)
        for a, b in [*hard_cases(m, 40), *(multiples if m == u * v else ())]:
            run = kernel.run(a, b)
            assert run.result == a * b % m
            assert corrections(run.trace) == look_ahead_model(a, b, m, 32).corrections
            ran |= run.trace.code.keys()
    assert [run.trace.program.line(pc) for pc in range(min(ran), max(ran)) if pc not in ran] == []
