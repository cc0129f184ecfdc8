"""z := a * b by consecutive operand caching: each row starts on the bytes that the last one kept.

Tile I of a is its bytes from I e to I e + e - 1, and likewise for b, so each has r = n / e tiles.
(I, J) stands for the products of tile I of a and tile J of b. Row k has the shape of a stair:

    (0, k-1) ... (r-1-k, k-1)                     a slides past tile k - 1 of b,
                 (r-1-k, k) ... (r-1, k)          b steps up one tile, and a slides on.

Tile k of b stays in the cache for row k + 1, so every byte of b is loaded once. If e divides n,

    stores = n^2 / e + n        loads = 2 n^2 / e - n + e.

Requires  a, b: any n-byte values, least significant byte first; 2 <= n <= 32; 1 <= e <= 10.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Seo and Kim (2012); Seo and Kim (2014), Figure 1(e). The rows are inferred from their
          counts of loads and stores, and may not be theirs. If e does not divide n, we make the
          top tile of a and the bottom tile of b short, which shrinks row 0. The carry handling
          is ours, as in operand_caching.
"""

from collections.abc import Sequence

from avrkit.builder import Asm, point
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.operand_cache import OperandCache

from .cached_rows import add_row, cache_size, cut_into_rows


def consecutive_operand_caching(asm: Asm, n: int, *, e: int | None = None) -> None:
    size = cache_size(e)
    with asm.phase("entry"):
        a = point(asm, "Z", "a").cells(n)
        b = point(asm, "X", "b").cells(n)  # It is read once and in order, which is all X can do.
        z = point(asm, "Y", "z").cells(2 * n)
    with asm.phase("set up"):
        asm.keep_zero()
    consecutive_rows(asm, z, a, b, size)


def consecutive_rows(
    asm: Asm, z: Sequence[Cell], a: Sequence[Cell], b: Sequence[Cell], e: int
) -> None:
    """z := a * b. Needs `asm.zero` and 2e + 3 more registers. Changes C."""
    n = len(a)
    last = (n - 1) // e
    missing = -n % e  # The bytes that b's bottom tile lacks.
    tile_of_b = [(j + missing) // e for j in range(n)]

    def row_of(i: int, j: int) -> int:
        """Row J takes the upper part of a past tile J of b, and row J + 1 the lower part."""
        return tile_of_b[j] + (i // e < last - tile_of_b[j])

    cache, written = OperandCache(asm, a, b), set[int]()
    for k, row in enumerate(cut_into_rows(n, row_of)):
        with asm.phase("row", k):
            kept = [b[j] for j in range(n) if tile_of_b[j] == k and k < last]
            # The rows so far use b only up to tile k, so z ends where this row does.
            add_row(asm, z, written, cache, row, keep=kept)
