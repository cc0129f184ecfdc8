"""z := a^2: all cross products by columns, and then one pass that doubles their sum.

The cross products, a[i] * a[j] with i < j, form a triangle. The registers hold two blocks of e
bytes of a. Up to the middle column, the lowest e bytes stay and the other block slides up past
them. From there the highest e stay, and the lower block slides. Such a pass is a *row*. If n > 2e,
it misses the products among the bytes in between. They form a smaller triangle, which is done
first, in the same way. The last pass doubles z and adds the squares a[i]^2.

Requires  a: any n-byte value, least significant byte first; 2 <= n <= 32.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a.
Timing    No branches. Addresses depend on the pointers only.
Source    Seo et al. (2013), as described by Seo and Kim (2014), Figure 3(d). The rows for n > 2e
          are inferred: they are those of operand caching, cut off at the diagonal.
"""

from itertools import chain

from avrkit.builder import Asm, point, store
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.operand_cache import OperandCache, Pair
from avrkit.targets.avr.builder.products.triangle import (
    diagonal,
    double_in_place,
    scan_columns,
    triangle_columns,
)

from .options import check_width

WIDEST = 11  # 2e bytes of a and three of sum, out of 25 registers.
# The best e for each n, where it is not the widest: one more load beats one more saved register.
FASTEST = {7: 3, 13: 6, 19: 9}


def sqr_sliding_block(asm: Asm, n: int, *, e: int | None = None) -> None:
    with asm.phase("entry"):
        z = point(asm, "Z", "z").cells(2 * n)
        a = point(asm, "Y", "a").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()
    sliding_block_square(asm, z, a, e)


def sliding_block_square(asm: Asm, z: list[Cell], a: list[Cell], e: int | None = None) -> None:
    """z := a^2, with one behind Y and the other behind Z. Needs `asm.zero`. Changes C."""
    n = len(a)
    e = FASTEST.get(n, WIDEST) if e is None else e
    check_width("e", e, WIDEST, "the two blocks and the sum need 2e + 3 registers")
    rows = [row(start, n - start, e) for start in reversed(range(0, n // 2, e))]
    cache = OperandCache(asm, a, a, capacity=2 * e)
    cache.plan([pair for columns in rows for pair in chain(*columns.values())] + diagonal(n))
    written: list[Cell] = []
    for number, columns in enumerate(rows):
        stored = {cell.offset: cell for cell in written}
        written = z[min(columns) : max(columns) + 2]
        with asm.phase("row", number):
            for cell, byte in zip(written, scan_columns(asm, cache, columns, stored), strict=True):
                store(asm, [cell], [byte])
    double_in_place(asm, z, cache)


def row(start: int, stop: int, e: int) -> dict[int, list[Pair]]:
    """The products of a[start:stop] with a factor among its first or last e bytes, by column."""
    return {k: pairs[:e] for k, pairs in triangle_columns(start, stop).items()}
