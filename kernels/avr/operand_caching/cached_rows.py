"""Product scanning over bands of the rhombus, with the factors cached in registers.

The *rhombus* is the usual drawing of all a[i] * b[j], with column i + j. Here a *row* is a band of
it in which no column has more than e products. A row is summed by columns, onto whatever earlier
rows left in z. A byte of a or b is loaded when the row first needs it and given up after its last
product, so at most e bytes of each are held. The two caching methods differ only in how they cut
the rhombus into rows, and in what they keep from one row to the next.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby

from avrkit.builder import Asm, store
from avrkit.errors import InputError
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.operand_cache import OperandCache, Pair
from avrkit.targets.avr.builder.products.accumulator import Accumulator

from ..product_scanning.product_scanning import column

LARGEST_CACHE = 10  # Of r2-r31, the pointers take six, the column's sum three and zero one.


def cache_size(e: int | None) -> int:
    """The option e, checked. The largest is fastest, even with the pushes and pops it costs."""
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


def cut_into_rows(n: int, row_of: Callable[[int, int], int]) -> list[list[Pair]]:
    """Put each a[i] * b[j] in row `row_of(i, j)`, in the order of product scanning."""
    rows: dict[int, list[Pair]] = {}
    for k in range(2 * n - 1):
        for i, j in column(k, n):
            rows.setdefault(row_of(i, j), []).append((i, j))
    return [rows[number] for number in sorted(rows)]


def add_row(
    asm: Asm,
    z: Sequence[Cell],
    written: set[int],
    cache: OperandCache,
    row: Sequence[Pair],
    keep: Collection[Cell] = (),
) -> None:
    """z += the row's products. The factors in `keep` stay in the cache. Changes C.

    `written` has the bytes of z that earlier rows stored, and is brought up to date. The new z must
    end one byte above the row's last column, and the old z below that.
    """
    first, last = sum(row[0]), sum(row[-1])
    total = Accumulator(asm, n_columns=last + 2)
    cache.plan(row, keep)
    for k, products in groupby(row, sum):
        with asm.phase("column", k):
            for i, j in products:
                asm.mul(cache.fetch(cache.a[i]), cache.fetch(cache.b[j]))
                total.add_product(k)
                cache.finish(i, j)
            if k in written:  # Two bytes of z at a time, so that they share one carry chain.
                earlier = z[k : k + 2] if k + 1 in written else z[k : k + 1]
                total.add(k, earlier)
                written -= {k, k + 1}
            store(asm, [z[k]], [total.pop(k)])
            if k == last:
                store(asm, [z[k + 1]], [total.pop(k + 1)])
    written.update(range(first, last + 2))
