"""The identity behind every way of squaring, and its two steps: summing and doubling.

    a^2 = 2 triangle + diagonal

    triangle = the sum of a[i] a[j] 256^(i+j) over i < j
    diagonal = the sum of a[i]^2 256^(2i)

The triangle's *cross products* are those that a multiplication would make twice. The methods differ
in the order in which they make them, and in when they double them.
"""

from collections.abc import Iterator, Mapping, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, cleared, double
from avrkit.targets.avr.builder.memory import Cell, load, store
from avrkit.targets.avr.builder.operand_cache import OperandCache, Pair
from avrkit.targets.avr.builder.registers import R0, R1, Reg

from .accumulator import Accumulator
from .rows import keep_product


def idle_registers(asm: Asm) -> int:
    """How many free registers have been used before. Taking those costs no new push and pop."""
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
    """Sum a triangle by product scanning, and yield each byte as it is finished. Changes C.

    There is a byte for each column, and one more. If earlier rows summed some of the triangle's
    products, `stored` has that sum's bytes, by column.
    """
    last = max(columns)
    # Row i is below 255 * 256^(n+i), so the triangle is below 256^(2n-1).
    total = Accumulator(asm, n_columns=last + 2)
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
    """Works out 2 triangle + diagonal from the low end, an even number of bytes at a time."""

    def __init__(self, asm: Asm, cache: OperandCache, triangle: Iterator[Reg]) -> None:
        """`triangle` gives bytes 1 to 2n - 2 of the triangle. Its first and last are zero."""
        self._asm, self._cache, self._triangle = asm, cache, triangle
        self._carry = asm.take_one("-carry")  # Minus the carry from one part into the next.
        self.done = 0  # How many squares of the diagonal have been added.

    def next_bytes(self, n_squares: int, plus: Sequence[Reg] = ()) -> list[Reg]:
        """The next 2 * n_squares bytes, plus `plus`, which is freed. Changes C.

        The caller must know that the whole total still fits 2n bytes.
        """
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
        asm.release(*parked, *plus)
        if is_last:
            asm.release(self._carry)
        return part

    def _squares(self, start: int, stop: int) -> list[Reg]:
        """Part of the diagonal, plus the carry. Returns all but its last square, left in r1:r0."""
        parked = []
        for i in range(start, stop):
            self._cache.multiply(i, i)
            if i == start and start > 0:
                # Doubling, the diagonal and `plus` each carried at most 1, and the low byte of a
                # square is at most 249: no overflow.
                self._asm.sub(R0, self._carry)
            if i < stop - 1:
                parked += keep_product(self._asm)
        return parked


def double_in_place(asm: Asm, z: Sequence[Cell], cache: OperandCache) -> None:
    """z := 2 triangle + diagonal. z holds the triangle, but for its two end bytes. Changes C."""
    with asm.phase("last pass"):
        doubler = Doubler(asm, cache, (load(asm, cell.name, [cell])[0] for cell in z[1:-1]))
        while (start := doubler.done) < len(cache.a):
            # Each part must save its carry, so long parts are quicker. One of m squares needs
            # 4m - 2 registers, and one more for a byte of a.
            count = min(max(1, (idle_registers(asm) + 1) // 4), len(cache.a) - start)
            store(asm, z[2 * start : 2 * (start + count)], doubler.next_bytes(count))
