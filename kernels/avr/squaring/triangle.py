"""What the ways of squaring share.

    a^2 = 2 T + D       T = sum of a[i] a[j] 256^(i+j) over i < j       D = sum of a[i]^2 256^(2i)

T is the *triangle*, one half of the rhombus, and D is the *diagonal*. The methods differ in the
order in which they cross the triangle, and in when they double it.
"""

from collections.abc import Iterator, Mapping, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, cleared, double
from avrkit.targets.avr.builder.memory import Cell, load, store
from avrkit.targets.avr.builder.operand_cache import OperandCache, Pair
from avrkit.targets.avr.builder.registers import R0, R1, Reg

from ..common.accumulator import Accumulator
from ..common.rows import keep_product


def idle_registers(asm: Asm) -> int:
    """How many registers are free and have been used before, so cost no further push and pop."""
    return sum(map(asm.pool.is_free, asm.pool.ever_taken))


def diagonal(n: int) -> list[Pair]:
    return [(i, i) for i in range(n)]


def triangle_columns(start: int, stop: int) -> dict[int, list[Pair]]:
    """The products of bytes start <= i < j < stop, by column."""
    return {
        k: [(i, k - i) for i in range(start, stop) if i < k - i < stop]
        for k in range(2 * start + 1, 2 * stop - 2)
    }


def scan_columns(
    asm: Asm, cache: OperandCache, columns: Mapping[int, list[Pair]], stored: Mapping[int, Cell]
) -> Iterator[Reg]:
    """The bytes of a triangle as each is done: one for each column, and one more. Changes C.

    `stored` holds, by column, the sum of any of its products that `columns` leaves out.
    """
    last = max(columns)
    total = Accumulator(asm, last + 2)  # Row i of T is below 255 * 256^(n+i), so T < 256^(2n-1).
    for k, pairs in columns.items():
        with asm.phase("column", k):
            if k in stored:
                total.add(k, [stored[k]])
            for i, j in pairs:
                cache.multiply(i, j)
                total.add_product_catching(k)
            finished = total.pop(k)
        yield finished
    yield total.pop(last + 1)


class Doubler:
    """Turns T into 2 T + D, from the low end, an even number of bytes at a time."""

    def __init__(self, asm: Asm, cache: OperandCache, triangle: Iterator[Reg]) -> None:
        """`triangle` gives bytes 1 to 2n - 2 of T. The two outside them are zero."""
        self._asm, self._cache, self._triangle = asm, cache, triangle
        self._carry = asm.take_one("-carry")
        self.done = 0  # How many squares of D have been added.

    def next_bytes(self, n_squares: int, plus: Sequence[Reg] = ()) -> list[Reg]:
        """The next 2 * n_squares bytes, with `plus` added if the total still fits. Changes C."""
        asm, start, stop = self._asm, self.done, self.done + n_squares
        top = 2 * len(self._cache.a) - 1
        part = [
            next(self._triangle) if 0 < k < top else cleared(asm, f"sum[{k}]")[0]
            for k in range(2 * start, 2 * stop)
        ]
        self.done = stop
        is_last = stop == len(
            self._cache.a
        )  # The total fits 2n bytes, so then nothing carries out.
        with asm.phase("double and add diagonal"):
            parked = self._squares(start, stop)
            double(asm, part)
            if not is_last:
                asm.sbc(self._carry, self._carry)
            for term in filter(None, ([*parked, R0, R1], plus)):
                add(asm, part, term)
                if not is_last:
                    asm.sbc(self._carry, asm.zero)
        asm.release(*parked, *plus, *[self._carry] * is_last)
        return part

    def _squares(self, start: int, stop: int) -> list[Reg]:
        """Part of D, plus the carry. The last square stays in r1:r0; returns the bytes below it."""
        parked = []
        for i in range(start, stop):
            self._cache.multiply(i, i)
            if i == start and start > 0:
                # The carry is at most 3, and the low byte of a square at most 249: no overflow.
                self._asm.sub(R0, self._carry)
            if i < stop - 1:
                parked += keep_product(self._asm)
        return parked


def double_in_place(asm: Asm, z: Sequence[Cell], cache: OperandCache) -> None:
    """z := 2 z + D, where z holds T in all but its first and last bytes. Changes C."""
    with asm.phase("last pass"):
        doubler = Doubler(asm, cache, (load(asm, cell.name, [cell])[0] for cell in z[1:-1]))
        while (start := doubler.done) < len(cache.a):
            # Longer steps save fewer carries. m squares need 4m - 2 registers, and one for a.
            count = min(max(1, (idle_registers(asm) + 1) // 4), len(cache.a) - start)
            store(asm, z[2 * start : 2 * (start + count)], doubler.next_bytes(count))
