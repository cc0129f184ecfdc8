"""What the ways of squaring share.

    a^2 = 2 T + D       T = sum of a[i] a[j] 256^(i+j) over i < j       D = sum of a[i]^2 256^(2i)

T is the *triangle*, one half of the rhombus, and D is the *diagonal*. The methods differ in the
order in which they cross the triangle, and in when they double it.
"""

from collections.abc import Iterator, Mapping, Sequence

from avrkit.errors import InputError
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, cleared
from avrkit.targets.avr.builder.memory import Cell, load, store
from avrkit.targets.avr.builder.operand import Operand as Operand
from avrkit.targets.avr.builder.operand import Pair
from avrkit.targets.avr.builder.registers import R0, R1, Reg

from ..common.rows import keep_product
from .squaring_sum import Sum, double


def check_width(name: str, value: int, widest: int, need: str) -> None:
    """Refuse a block width or cache size. `need` says which registers it asks for."""
    if not 1 <= value <= widest:
        reason = "a block has at least one byte" if value < 1 else f"{need}, and 25 are free"
        raise InputError(
            f"{name}={value} is impossible: {reason}. Choose {name} from 1 to {widest}."
        )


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


def word_columns(n: int, d: int) -> list[list[Pair]]:
    """The products with i <= j in hybrid order: columns of d-byte words, and rows inside them."""
    words = [range(start, min(start + d, n)) for start in range(0, n, d)]
    columns: list[list[Pair]] = [[] for _ in range(2 * len(words) - 1)]
    for low, rows in enumerate(words):
        for high in range(low, len(words)):
            columns[low + high] += [(i, j) for i in rows for j in words[high] if i <= j]
    return columns


def store_word(asm: Asm, z: Sequence[Cell], total: Sum, column: int, d: int, is_last: bool) -> None:
    """Store the d bytes that a column of words has finished. The last finishes all that remain."""
    for cell in z[column * d :] if is_last else z[column * d : (column + 1) * d]:
        store(asm, [cell], [total.pop(cell.offset)])


def scan_columns(
    asm: Asm, a: Operand, columns: Mapping[int, list[Pair]], stored: Mapping[int, Cell]
) -> Iterator[Reg]:
    """The bytes of a triangle as each is done: one for each column, and one more. Changes C.

    `stored` holds, by column, the sum of any of its products that `columns` leaves out.
    """
    last = max(columns)
    total = Sum(asm, last + 2)  # Row i of T is below 255 * 256^(n+i), so T < 256^(2n-1).
    for k, pairs in columns.items():
        with asm.phase("column", k):
            if k in stored:
                total.add_byte(k, stored[k])
            for i, j in pairs:
                a.multiply(i, j)
                total.add_product(k)
            finished = total.pop(k)
        yield finished
    yield total.pop(last + 1)


class Doubler:
    """Turns T into 2 T + D, from the low end, an even number of bytes at a time."""

    def __init__(self, asm: Asm, a: Operand, triangle: Iterator[Reg]) -> None:
        """`triangle` gives bytes 1 to 2n - 2 of T. The two outside them are zero."""
        self._asm, self._a, self._triangle = asm, a, triangle
        self._carry = asm.take_one("-carry")
        self.done = 0  # How many squares of D have been added.

    def next_bytes(self, n_squares: int, plus: Sequence[Reg] = ()) -> list[Reg]:
        """The next 2 * n_squares bytes, with `plus` added if the total still fits. Changes C."""
        asm, start, stop = self._asm, self.done, self.done + n_squares
        top = 2 * self._a.n_bytes - 1
        part = [
            next(self._triangle) if 0 < k < top else cleared(asm, f"sum[{k}]")[0]
            for k in range(2 * start, 2 * stop)
        ]
        self.done = stop
        is_last = stop == self._a.n_bytes  # The total fits 2n bytes, so then nothing carries out.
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
            self._a.multiply(i, i)
            if i == start and start > 0:
                # The carry is at most 3, and the low byte of a square at most 249: no overflow.
                self._asm.sub(R0, self._carry)
            if i < stop - 1:
                parked += keep_product(self._asm)
        return parked


def double_in_place(asm: Asm, z: Sequence[Cell], a: Operand) -> None:
    """z := 2 z + D, where z holds T in all but its first and last bytes. Changes C."""
    with asm.phase("last pass"):
        doubler = Doubler(asm, a, (load(asm, cell.name, [cell])[0] for cell in z[1:-1]))
        while (start := doubler.done) < a.n_bytes:
            # Longer steps save fewer carries. m squares need 4m - 2 registers, and one for a.
            count = min(max(1, (idle_registers(asm) + 1) // 4), a.n_bytes - start)
            store(asm, z[2 * start : 2 * (start + count)], doubler.next_bytes(count))
