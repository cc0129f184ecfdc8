"""z := a * b by rows, in strips of at most d digits of b.

Each row writes a digit of a to MPY once, and each of its products then costs one write and the
reading of its result. common/rows.py draws a row. The first strip stores its sum in z, and each
later one adds to that. If b is just one digit too long for a single strip, that digit is held in
the multiplier, and makes one last row with all of a.

Requires  a, b: any n-byte values at even addresses, least significant byte first.
          1 <= d <= 7, or d <= 3 with multiplier=32.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    The schoolbook method, as in Seo and Kim (2014), Figure 1(a), which has one strip and
          keeps its sum in memory. The strips and the two carry chains are ours.
"""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.builder.words import Cell

from ..common.rows import add_rows, cache, digit_count, rewind, room_beside, strips

SUM_REGISTERS = 8  # Of twelve, the pointers to z, a, b and the multiplier take four.
# By the words in a digit: the digits in the fastest strip, and in the widest that can add onto z.
FASTEST_STRIP = {1: 5, 2: 3}
WIDEST_STRIP = {1: 7, 2: 3}


def operand_scanning(asm: Asm, n: int, *, d: int | None = None) -> None:
    with asm.phase("set up"):
        unit = Multiplier(asm)
    multiply_by_rows(unit, asm.buffer("z"), asm.buffer("a"), asm.buffer("b"), d)


def multiply_by_rows(
    unit: Multiplier, z: Sequence[Cell], a: Sequence[Cell], b: Sequence[Cell], d: int | None = None
) -> None:
    """z := a b. Gives back the pointers to a and b. Changes C."""
    asm, w = unit.asm, unit.width
    if d is None and w == 2 and len(b) == SUM_REGISTERS + w:
        _last_row(_strip(unit, z, a, b, range(SUM_REGISTERS)), unit, z, a, b[-w:])
    else:
        usual = len(b) if len(b) <= SUM_REGISTERS else FASTEST_STRIP[w]
        for words in strips(unit, len(b), digit_count("d", d, usual, WIDEST_STRIP[w])):
            total = _strip(unit, z, a, b, words)
            with asm.phase("store"):
                total.store(len(a) + words.start, z[len(a) + words.start : total.end])
    asm.drop(a[0].pointer)
    asm.drop(b[0].pointer)


def _strip(
    unit: Multiplier, z: Sequence[Cell], a: Sequence[Cell], b: Sequence[Cell], words: range
) -> Sum:
    """Add a times these words of b to z. Returns the top words, which are still to be stored."""
    asm, start, part = unit.asm, words.start, b[words.start : words.stop]
    # The new z is a times the words of b below `words.stop`, so no carry leaves it.
    total = Sum(asm, end=len(a) + words.stop)
    with asm.phase("strip from word", start):
        room = room_beside(total, unit, part, onto_z=start > 0)
        y = cache(asm, part, room if len(unit.digits(a)) > 2 else 0)  # Two rows would not repay it.
        add_rows(total, unit, start, a, y, z[start:], onto_z=start > 0)
        asm.release(*y)
    return total


def _last_row(
    total: Sum, unit: Multiplier, z: Sequence[Cell], a: Sequence[Cell], x: Sequence[Cell]
) -> None:
    """z := the strip's sum + x a, for b's top digit x. Only the row's lowest digit is in z."""
    asm, w, y = unit.asm, unit.width, unit.digits(a)
    k = len(a) - w
    total.extend(len(z))  # The product fits z.
    total.adopt(k, z[k : k + w])
    with asm.phase("last row"):
        unit.hold(x)
        asm.drop(x[0].pointer)
        rewind(asm, a[w])
        for j in range(1, len(y), 2):  # The odd chain comes first, for it adds only one word.
            total.add_product(k + w * j, unit, x, y[j])
        for j in range(0, len(y), 2):
            at = k + w * j
            total.add_product(at, unit, x, y[j])
            total.store(at, z[at : at + 2 * w])
