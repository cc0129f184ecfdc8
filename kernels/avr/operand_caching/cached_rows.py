"""Product scanning over bands of the rhombus, with the factors cached in registers.

A *row* is a band in which no column has more than e products. It is summed by columns, onto
whatever earlier rows left in z. A byte of a or b is loaded when the row first needs it and given
up after its last product, so at most e bytes of each are held. The two caching methods differ
only in how they cut the rhombus into rows, and in what they keep from one row to the next.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product

from avrkit.errors import InputError
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, cleared
from avrkit.targets.avr.builder.memory import Byte, Cell, load, seek, store
from avrkit.targets.avr.builder.registers import R0, R1, Reg, named

LARGEST_CACHE = 10  # Of r2-r31, the pointers take six, the column's sum three and zero one.
LARGEST_PRODUCT = 0xFF * 0xFF

Row = list[tuple[Cell, Cell]]  # The factors of each product, in order.


def cache_size(e: int | None) -> int:
    """The option e, checked. A larger cache saves more traffic than its registers cost to save."""
    if e is None:
        return LARGEST_CACHE
    if not 1 <= e <= LARGEST_CACHE:
        reason = (
            f"e = {e} needs {2 * e} registers for the cache, but the pointers, the sum and zero "
            f"leave {2 * LARGEST_CACHE}"
            if e
            else "e = 0 leaves no register for the factors"
        )
        raise InputError(f"{reason}. Choose e from 1 to {LARGEST_CACHE}.")
    return e


def cut_into_rows(
    a: Sequence[Cell], b: Sequence[Cell], row_of: Callable[[int, int], int]
) -> list[Row]:
    """Put each a[i] * b[j] in row `row_of(i, j)`: by columns, each from the top down."""
    rows: dict[int, Row] = {}
    places = product(reversed(range(len(a))), range(len(b)))
    for i, j in sorted(places, key=sum):
        rows.setdefault(row_of(i, j), []).append((a[i], b[j]))
    return [rows[number] for number in sorted(rows)]


@dataclass
class ColumnSum:
    """A sum that has only the bytes that its largest possible value needs: three at most."""

    column: int
    end: int  # The caller knows that the sum stays below this column.
    registers: list[Reg] = field(default_factory=list)
    bound: int = 0

    def add_product(self, asm: Asm, x: Reg, y: Reg) -> None:
        """Add x * y. A row's first product is moved into place instead. Changes C."""
        asm.mul(x, y)
        if self.registers:
            self.add(asm, [R0, R1], LARGEST_PRODUCT)
        else:
            low, high = self.registers = asm.take_pair("sum")
            named("sum", [low, high], start=self.column)
            asm.movw(low, R0)
            self.bound = LARGEST_PRODUCT

    def add(self, asm: Asm, term: Sequence[Byte], bound: int) -> None:
        """Add a term that is at most `bound`. Changes C."""
        self.bound += bound
        width = min((self.bound.bit_length() + 7) // 8, self.end - self.column)
        while len(self.registers) < width:
            self.registers += cleared(asm, f"sum[{self.column + len(self.registers)}]")
        add(asm, self.registers, term)  # No carry out, by the bound or by `end`.

    def shift_out(self, asm: Asm, z: Sequence[Cell]) -> None:
        """Store the finished byte. The rest is the carry into the next column."""
        store(asm, [z[self.column]], [self.registers.pop(0)])
        self.column += 1
        self.bound >>= 8


@dataclass
class CachedRows:
    """z := the sum of the rows that are added. Only b may be behind X."""

    z: Sequence[Cell]
    written: set[int] = field(default_factory=set)  # The bytes of z that hold a partial sum.
    cache: dict[Cell, Reg] = field(default_factory=dict)

    def add_row(self, asm: Asm, row: Row, keep: Sequence[Cell] = ()) -> None:
        """z += the row's products. The factors in `keep` stay in the cache. Changes C.

        Requires that the new z ends one byte above the row's last column, and the old z lower.
        """
        uses = Counter([*(factor for pair in row for factor in pair), *keep])
        total = ColumnSum(_column(row[0]), end=_column(row[-1]) + 2)
        for k, pairs in groupby(row, _column):
            with asm.phase("column", k):
                for x, y in pairs:
                    total.add_product(asm, self.fetch(asm, x), self.fetch(asm, y))
                    uses.subtract((x, y))
                    asm.release(*(self.cache.pop(done) for done in (x, y) if not uses[done]))
                self.add_earlier_rows(asm, total)
                total.shift_out(asm, self.z)
                if total.column == total.end - 1:
                    total.shift_out(asm, self.z)
        self.written.update(range(_column(row[0]), total.end))

    def fetch(self, asm: Asm, factor: Cell) -> Reg:
        """The register that holds a factor, after a load if the cache lacks it. May change C."""
        if factor not in self.cache:
            seek(asm, factor)
            (self.cache[factor],) = load(asm, factor.name, [factor])
        return self.cache[factor]

    def add_earlier_rows(self, asm: Asm, total: ColumnSum) -> None:
        """Take what z holds in this column, and in the next: two bytes share one carry chain."""
        k = total.column
        if k in self.written:
            columns = [k, k + 1] if k + 1 in self.written else [k]
            total.add(asm, [self.z[column] for column in columns], 256 ** len(columns) - 1)
            self.written.difference_update(columns)


def _column(pair: tuple[Cell, Cell]) -> int:
    return pair[0].offset + pair[1].offset
