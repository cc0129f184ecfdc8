"""z := a * b by operand caching: product scanning in rows, with e bytes of each factor cached.

Row r has the products a[i] * b[j] with min(i, n - 1 - j) div e = r, which form an L. First b
slides past e fixed bytes of a; then a slides past the e bytes on which b stopped. So a column
loads one new factor for its e products. The price is that each row reloads and stores again the
bytes of z that the rows before it wrote. The shortest row, in the corner, comes first.

    stores = 2 (n + (n - e) + (n - 2e) + ...)        loads = 2 * stores - 2n

Requires  a, b: any n-byte values, least significant byte first; 2 <= n <= 32; 1 <= e <= 10.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Hutter and Wenger (2011); Seo and Kim (2014), Figure 1(d). The carry handling is ours:
          z is reloaded two bytes at a time, and a carry that cannot occur is not added.
"""

from avrkit.builder import Asm, point
from avrkit.targets.avr.builder.operand_cache import OperandCache

from .cached_rows import add_row, cache_size, cut_into_rows


def operand_caching(asm: Asm, n: int, *, e: int | None = None) -> None:
    size = cache_size(e)
    with asm.phase("entry"):
        z = point(asm, "Y", "z").cells(2 * n)
        a = point(asm, "Z", "a").cells(n)
        b = point(asm, "X", "b").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    rows = cut_into_rows(n, lambda i, j: min(i, n - 1 - j) // size)
    cache, written = OperandCache(asm, a, b), set[int]()
    for r in reversed(range(len(rows))):
        with asm.phase("row", r):
            # The rows so far use only b's low n - r e bytes, so z ends where this row does.
            add_row(asm, z, written, cache, rows[r])
