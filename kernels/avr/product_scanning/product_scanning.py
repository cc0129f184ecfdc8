"""z := a * b, one column at a time.

Column k sums every a[i] * b[j] with i + j = k in three registers, so each byte of z is stored
once and never loaded. This is the plain method: both factors of every product are loaded afresh.

Requires  a, b: any n-byte values, least significant byte first; 2 <= n <= 64.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Comba (1990); Seo and Kim (2014), Figure 1(b).
"""

from avrkit.builder import R0, R1, Asm, load_byte, point, store_byte
from avrkit.targets.avr.builder.registers import named


def product_scanning(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        z = point(asm, "X", "z").cells(2 * n)
        a = point(asm, "Y", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)

    low, mid = asm.take_pair("sum")
    top, a_i, b_j = asm.take_one("sum[2]"), asm.take_one("a[i]"), asm.take_one("b[j]")
    last = 2 * n - 2
    for k in range(last + 1):
        with asm.phase("column", k):
            named("sum", [low, mid, top], start=k)
            if k == 0:
                asm.keep_zero()
            if k < last:
                asm.clr(top)
            for i, j in column(k, n):
                load_byte(asm, a_i, a[i])
                load_byte(asm, b_j, b[j])
                asm.mul(a_i, b_j)
                if k == 0:
                    asm.movw(low, R0)  # There is nothing to add to yet.
                    continue
                asm.add(low, R0)
                asm.adc(mid, R1)
                if k < last:  # The product fits 2n bytes, so the last column needs only two.
                    asm.adc(top, asm.zero)  # 64 products and a carry stay below 2^24.
            store_byte(asm, z[k], low)
            if k == last:
                store_byte(asm, z[k + 1], mid)
            low, mid, top = mid, top, low  # Renaming shifts the sum for free.


def column(k: int, n: int) -> list[tuple[int, int]]:
    """The products (i, j) with i + j = k, from the highest i down."""
    return [(i, k - i) for i in reversed(range(n)) if 0 <= k - i < n]
