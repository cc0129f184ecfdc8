"""The square of a number that fits the registers, whose bytes are used as they appear."""

from collections.abc import Iterator, Sequence
from itertools import chain

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Cell, load, store
from avrkit.targets.avr.builder.operand_cache import OperandCache
from avrkit.targets.avr.builder.registers import Reg

from .rows import multiply
from .triangle import Doubler, diagonal, scan_columns, triangle_columns

ROOMY_BYTES = 12  # Numbers up to this long leave registers enough for parts of four bytes.
BY_ROWS_BYTES = 10  # Numbers of this length leave registers enough to sum by rows.
# Then how many squares of the diagonal go into each part of the result's lower and upper half. Each
# part must save its carry, so these are as long as the registers allow.
SQUARES_PER_PART = ((2, 3), (5,))


class Square:
    """The square of a number that fits the registers. Code is emitted as parts are asked for."""

    def __init__(self, asm: Asm, x: Sequence[Cell] | Sequence[Reg], keep: bool = False) -> None:
        columns = triangle_columns(0, len(x))
        self._cache = cache = OperandCache(asm, x, x)
        cache.plan(chain(*columns.values(), diagonal(len(x))), keep=x if keep else ())
        self._doubler = Doubler(asm, cache, scan_columns(asm, cache, columns, {}))

    def kept(self) -> list[Reg]:
        """The registers that still hold x afterwards, if `keep` was asked for."""
        return [self._cache.held[byte] for byte in self._cache.a]

    def next_half(self, plus: Sequence[Reg] = ()) -> Iterator[list[Reg]]:
        """The parts of the lower half; if called again, of the upper. Adds and frees `plus`."""
        size = len(self._cache.a)
        step = 4 if size <= ROOMY_BYTES else 2
        for start in range(0, size, step):
            yield self._doubler.next_bytes(min(step, size - start) // 2, plus[start : start + step])


class SquareByRows:
    """As `Square`, but the cross products are summed by rows, not columns.

    That takes more registers and fewer cycles: there are no column sums to clear, and the first
    row's products are moved into place, not added.
    """

    def __init__(self, asm: Asm, x: Sequence[Reg]) -> None:
        self._parts = iter(SQUARES_PER_PART)
        cache = OperandCache(asm, x, x)
        cache.plan(diagonal(len(x)))
        self._doubler = Doubler(asm, cache, triangle_rows(asm, x))

    def next_half(self) -> Iterator[list[Reg]]:
        """The parts of the lower half; if called again, of the upper."""
        return map(self._doubler.next_bytes, next(self._parts))


def triangle_rows(asm: Asm, x: Sequence[Reg]) -> Iterator[Reg]:
    """The bytes of the sum of x[i] x[j] 256^(i+j) over i < j, from byte 1. A row finishes two."""
    window: list[Reg] = []
    for i in range(len(x) - 1):
        with asm.phase("row", i):
            low, high, *window = multiply(asm, [x[i]], x[i + 1 :], window)
        yield from (low, high)


def quickest_square(asm: Asm, x: Sequence[Cell] | Sequence[Reg]) -> Square | SquareByRows:
    if len(x) != BY_ROWS_BYTES:
        return Square(asm, x)
    return SquareByRows(
        asm, [byte if isinstance(byte, Reg) else load(asm, byte.name, [byte])[0] for byte in x]
    )


def store_parts(asm: Asm, cells: list[Cell], parts: Iterator[list[Reg]]) -> None:
    for part in parts:
        store(asm, cells[: len(part)], part)
        cells = cells[len(part) :]
