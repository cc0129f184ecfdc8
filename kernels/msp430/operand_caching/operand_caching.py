"""z := a * b by operand caching: product scanning in rows, with e digits of each factor cached.

Row r has the products a[i] * b[j] with min(i, last - j) div e = r, which form an L. First b slides
past e fixed digits of a; then a slides past the e digits on which b stopped. The shortest row, in
the corner, comes first. A cached word saves a cycle or two, since `mov` takes a factor straight
from memory to the multiplier, while each row must end its columns again.

Requires  a, b: any n-byte values at even addresses, least significant byte first.
          1 <= e <= 3, or e = 1 with multiplier=32.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Hutter and Wenger (2011); Seo and Kim (2014), Figure 1(d). The columns use MAC.
"""

from avrkit.targets.msp430.builder.asm import Asm

from .cached_rows import CachedRows


def operand_caching(asm: Asm, n: int, *, e: int | None = None) -> None:
    z = CachedRows(asm, e)
    last = len(z.b) - 1
    rows = z.cut(lambda i, j: min(i, last - j) // z.e)
    for r in reversed(range(len(rows))):
        with asm.phase("row", r):
            # The rows so far leave out b's top r e digits, so z ends where this row does.
            z.add(rows[r])
