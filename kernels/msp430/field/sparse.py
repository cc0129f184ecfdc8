"""Montgomery's multiple q m, for a modulus that has few non-zero digits.

The digits are signed, so a run of ones costs no more than a run of zeros, and a digit of 1 or -1
needs no multiplier. For example, 2^160 - 2^31 - 1 is 2^160 - 0x8001 2^16 + 0xFFFF: three digits.

    by digits    Each digit of q is found, and multiplied by the non-zero digits of m.
    by blocks    If m = +-1 (mod 2^(16 g)), then g words of q are those of t as they stand. Each
                 other term of m makes a row with them. An optimal prime field has g = n - 1.
"""

from collections.abc import Sequence
from itertools import product

from avrkit.targets.msp430.builder.asm import load
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.builder.words import ONES, WORD_BITS, Cell, Place, Reg, words_of

from ..common.rows import add_row
from .dense import open_window, quotient_digit


def signed_digits(number: int, width: int) -> dict[int, int]:
    """Its non-zero digits of `width` words, by the word at which each starts.

    A run of two or more digits that are all ones becomes zeros, with a negative digit below it.
    """
    radix, digits, k = 1 << WORD_BITS * width, {}, 0
    while number:
        number, digit = divmod(number, radix)
        starts_run = digit == radix - 1 and (number + 1) % radix == 0
        if starts_run or (digit and (number + 1) % radix**2 == 0):
            number, digit = number + 1, digit - radix
        if digit:
            digits[k] = digit
        k += width
    return digits


def clear_by_digits(unit: Multiplier, low: Sequence[Cell], m: int) -> list[Place]:
    """(low + q m) / R, which is at most m. `low` is on the stack, and is overwritten."""
    asm, w, n = unit.asm, unit.width, len(low)
    total = open_window(asm, low, asm.free_registers - 2 * w)  # A row needs q, and a top digit.
    for k in range(0, n, w):
        with asm.phase("row", k // w):
            total.extend(k + w + n)  # The sum so far is below 2^(16 (k + w)) R.
            q = load(asm, quotient_digit(total, unit, k, m))
            _add_multiple(total, unit, k, q, signed_digits(m, w))
            asm.release(*q)
    return [total.place(k) for k in range(n, 2 * n)]


def _add_multiple(
    total: Sum, unit: Multiplier, k: int, q: Sequence[Reg], terms: dict[int, int]
) -> None:
    """total += q m at word k, whose digit that clears."""
    w = unit.width
    if any(abs(digit) > 1 for digit in terms.values()):
        unit.hold(q)
    # Additions come first, so that the sum is never negative. Each kind is in two chains.
    for sign, parity in product((1, -1), (0, 1)):
        for j, digit in terms.items():
            if digit * sign < 0 or j // w % 2 != parity:
                continue
            if digit == sign:
                total.add(k + j, q, sign=sign)
            else:
                total.add_product(k + j, unit, q, words_of(abs(digit), w), sign)
            if j == 0:
                total.discard(k, w)
    total.settle()


def reduce_by_blocks(
    unit: Multiplier, t: Sequence[Cell], terms: dict[int, int], sign: int
) -> tuple[list[Place], Reg]:
    """(t + sign q m) / R, and 0xFFFF if that fits n words. `terms` are the words of m + sign."""
    asm, n, g = unit.asm, len(t) // 2, min(terms)
    with asm.phase("load"):
        (top,) = load(asm, [0])
        first = max(n, len(t) - asm.free_registers)  # The highest words are added to most often.
        total = Sum(asm, end=len(t) + 1)
        total.adopt(0, [*t[:first], *load(asm, t[first:]), top])
    for k in range(0, n, g):
        with asm.phase("block", k // g):
            q = [total.pop(j) for j in range(k, min(k + g, n))]  # m's lowest term clears these.
            for j, digit in terms.items():
                direction = sign if digit > 0 else -sign
                if abs(digit) == 1:
                    total.add(k + j, q, sign=direction)
                else:
                    add_row(total, unit, k + j, [abs(digit)], unit.digits(q), sign=direction)
            total.settle()
    unit.release()
    if sign > 0:  # The top word is 0 or `sign`.
        asm.sub(1, top)
    else:
        asm.xor(ONES, top)
    return [total.place(k) for k in range(n, 2 * n)], top
