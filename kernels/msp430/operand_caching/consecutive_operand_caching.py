"""z := a * b by consecutive operand caching: each row starts on the digits that the last one kept.

Cut a and b into tiles of e digits, numbered up to t. (I, J) stands for the products of tile I of a
and tile J of b. Row k has the shape of a stair:

    (0, k-1) ... (t-k, k-1)                   a slides past tile k - 1 of b,
                 (t-k, k) ... (t, k)          b steps up one tile, and a slides on.

Tile k of b stays in the cache for row k + 1, so every word of b is loaded once.

Requires  a, b: any n-byte values at even addresses, least significant byte first.
          1 <= e <= 3, or e = 1 with multiplier=32.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Seo and Kim (2012); Seo and Kim (2014), Figure 1(e). The rows are those of our AVR kernel,
          and are inferred. The columns use MAC.
"""

from avrkit.targets.msp430.builder.asm import Asm

from .cached_rows import CachedRows


def consecutive_operand_caching(asm: Asm, n: int, *, e: int | None = None) -> None:
    z = CachedRows(asm, e)
    t, missing = (len(z.b) - 1) // z.e, -len(z.b) % z.e  # b's bottom tile may be short.
    tile = [(j + missing) // z.e for j in range(len(z.b))]
    for k, row in enumerate(z.cut(lambda i, j: tile[j] + (i // z.e < t - tile[j]))):
        with asm.phase("row", k):
            # The rows so far use b only up to tile k, so z ends where this row does.
            z.add(row, keep=[digit for j, digit in enumerate(z.b) if tile[j] == k < t])
