"""z := a^2 by sliding block doubling: store the cross products' sum, and double it afterwards.

    triangle        z := the sum of a[i] * a[j] for i < j, by rows
    doubling        z := 2 z + the squares a[i]^2, one block of words at a time

The squares do not overlap, so a block of them needs no addition. It goes to registers, z is added
to those, and they are added to z. Each of the two chains saves its carry for the next block.

Requires  a: any n-byte value at an even address, least significant byte first.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a.
Timing    No branches. Addresses depend on the pointers only.
Source    Seo et al. (2013), as in Seo and Kim (2014). They sum the triangle by columns.
"""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm, load
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import SavedCarry, Sum
from avrkit.targets.msp430.builder.words import Cell, Reg

from ..common.rows import add_row, add_rows, cache, rewind, room_beside, strips

WIDEST_STRIP = {1: 5, 2: 3}  # In digits, by the words in a digit.


def sqr_sliding_block(asm: Asm, n: int) -> None:
    with asm.phase("set up"):
        unit = Multiplier(asm)
    square_by_rows(unit, asm.buffer("z"), asm.buffer("a"))


def square_by_rows(unit: Multiplier, z: Sequence[Cell], a: Sequence[Cell]) -> None:
    """z := a^2. Gives back the pointer to a. Changes C."""
    asm, w = unit.asm, unit.width
    with asm.phase("triangle"):
        for words in strips(unit, len(a), WIDEST_STRIP[w]):
            with asm.phase("strip from word", words.start):
                _add_strip(unit, z, a[: words.stop], words.start)
    with asm.phase("doubling"):
        _double_and_add_squares(unit, z, a)
    asm.drop(a[0].pointer)


def _add_strip(unit: Multiplier, z: Sequence[Cell], a: Sequence[Cell], start: int) -> None:
    """z := the triangle of a, given that of its words below `start`."""
    asm, w = unit.asm, unit.width
    total = Sum(asm, end=2 * len(a) - 1)  # The triangle is below a^2 / 2^16.
    y = cache(asm, a[start:], room_beside(total, unit, a[start + w * (start == 0) :], start > 0))
    add_rows(total, unit, start, a[:start], y, z[start:], onto_z=True)
    for i in range(start, len(a), w):  # Now the strip meets itself, in ever shorter rows.
        with asm.phase("row", i // w):
            x, y = y[:w], y[w:]
            total.store(2 * i, z[2 * i : 2 * i + w])
            if y:
                rewind(asm, x[0])
                add_row(total, unit, 2 * i + w, x, unit.digits(y), z[2 * i + w : 2 * (i + w)])
            else:
                total.store(2 * i + w, z[2 * i + w : 2 * (i + w)])
            asm.release(*x)


def _double_and_add_squares(unit: Multiplier, z: Sequence[Cell], a: Sequence[Cell]) -> None:
    """z := 2 z + the squares of a's digits. That fits z, so the last carries are zero."""
    asm, w = unit.asm, unit.width
    first, second = SavedCarry(asm, "first carry"), SavedCarry(asm, "second carry")
    rewind(asm, a[0])
    rewind(asm, z[0])
    for number, block in enumerate(strips(unit, len(a), asm.free_registers // (2 * w))):
        with asm.phase("block", number):
            squares: list[Reg] = []
            for digit in unit.digits(a[block.start : block.stop]):
                x = load(asm, digit)
                unit.hold(x)
                product = unit.product(x)
                asm.release(*x)
                squares += load(asm, product)
            cells, is_last = z[2 * block.start : 2 * block.stop], block.stop == len(a)
            first.add(cells, squares[: len(cells)], is_last)
            second.add(squares, cells, is_last)
            asm.release(*squares)
