"""z := a^2 in hybrid order, doubling each column's cross products once, after summing them.

The cross products (a[i] * a[j] with i < j) of a column of d-byte words go into a sum of their own.
That is doubled. Only then are the column's squares added, and the carry from the column before.

Requires  a: any n-byte value, least significant byte first; 2 <= n <= 32.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a.
Timing    No branches. Addresses depend on the pointers only.
Source    Lee et al. (2013), as described by Seo and Kim (2014), Figure 3(c). Their count of loads
          shows that bytes of a stay in registers; which ones is inferred. Narrow words leave
          room for more of them.
"""

from itertools import chain

from avrkit.builder import Asm, point
from avrkit.targets.avr.builder.operand_cache import OperandCache
from avrkit.targets.avr.builder.products.accumulator import Accumulator

from .hybrid_order import store_word, word_columns
from .options import REGISTERS, check_width

WIDEST = 4  # The sums take 5d of them, and a row of products needs d + 1 bytes of a.
FASTEST = {3: 2, 5: 3}  # The best d for each n. Otherwise it is 1, which needs no carry catchers.


def sqr_lazy_doubling(asm: Asm, n: int, *, d: int | None = None) -> None:
    d = FASTEST.get(n, 1) if d is None else d
    check_width("d", d, WIDEST, "two sums, the catchers and the factors need 6d + 1 registers")
    columns = [
        ([(i, j) for i, j in pairs if i < j], [(i, j) for i, j in pairs if i == j])
        for pairs in word_columns(n, d)
    ]
    with asm.phase("entry"):
        z = point(asm, "X", "z").cells(2 * n)
        a = point(asm, "Z", "a").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    # The column's sum has 2d + 1 bytes and 2d - 2 catchers, and the carry has d + 1 bytes.
    cache = OperandCache(asm, a, a, capacity=REGISTERS - 5 * d)
    cache.plan(chain(*chain(*columns)))
    carry = Accumulator(asm, 2 * n)
    for k, (cross_products, squares) in enumerate(columns):
        with asm.phase("column", k):
            total = Accumulator(asm, 2 * n)
            for i, j in cross_products:
                cache.multiply(i, j)
                total.add_product_catching(i + j)
            total.double()
            for i, _ in squares:
                cache.multiply(i, i)
                total.add_product_catching(2 * i)
            total.absorb(carry)
            store_word(asm, z, total, k, d, is_last=k == len(columns) - 1)
            carry = total
