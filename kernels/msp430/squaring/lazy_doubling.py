"""z := a^2 by lazy doubling: MAC sums a column's cross products, and the sum is doubled once.

Column k is 2 (the sum of a[i] * a[j] for i < j, i + j = k) + a[k/2]^2 + the carry of the column
before. Only the first part may be doubled, so it alone is summed in the multiplier, from zero. It
then moves to registers, where the other two join it.

Requires  a: any n-byte value at an even address, least significant byte first.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a.
Timing    No branches. Addresses depend on the pointers only.
Source    Lee et al. (2013), as in Seo and Kim (2014), with MAC as in Gouvêa et al. (2012).
"""

from avrkit.targets.msp430.builder.asm import Asm
from avrkit.targets.msp430.builder.words import WORD_BITS, Word

from ..common.columns import Columns, column
from ..common.rows import cache


def sqr_lazy_doubling(asm: Asm, n: int) -> None:
    z, a = asm.buffer("z"), asm.buffer("a")
    with asm.phase("set up"):
        cross = Columns(asm)
        unit, w = cross.unit, cross.unit.width
        # A column has 2w + 1 words, and its carry w + 1. The top of a gives the second factors.
        kept = min(asm.free_registers - (3 * w + 2), len(a) // 2)
        first = len(a) - kept - w * (len(a) > 2 * kept + w)
        middle = cache(asm, a[first : first + kept], kept)
    x = unit.digits([*a[:first], *middle, *a[first + kept :]])

    carry: list[Word] = []
    most = 0  # Of the carry.
    for k in range(2 * len(x) - 1):
        with asm.phase("column", k):
            cross.add([(i, j) for i, j in column(k, len(x)) if i < j], x, x)
            total = cross.take(end=len(z) - w * k)  # The square fits z.
            total.add(0, list(total.words.values()), total.bound)
            total.add(0, carry, most)
            asm.release(*carry)
            if k % 2 == 0:
                unit.hold(x[k // 2])
                total.add_product(0, unit, x[k // 2], x[k // 2])
            total.settle()
            total.store(0, z[w * k : w * (k + 1)])
            carry, most = list(total.words.values()), total.bound >> WORD_BITS * w
    with asm.phase("store"):
        total.store(w, z[w * (2 * len(x) - 1) :])
