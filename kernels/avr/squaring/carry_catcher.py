"""z := a^2 in hybrid order, doubling every cross product as it is made.

Columns of d-byte words are summed one at a time, and inside a word product the bytes go by rows.
Each a[i] * a[j] with i < j is added twice. Its carries do not ripple: spare registers, the
*carry catchers*, count them, and are added in once, at the end of the column.

Requires  a: any n-byte value, least significant byte first; 2 <= n <= 32.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a.
Timing    No branches. Addresses depend on the pointers only.
Source    Scott and Szczechowiak (2007), as described by Seo and Kim (2014), Figures 3(b) and 4.
          The order inside a column is inferred. The top word may be short, and a byte that is
          still in a register is not loaded again.
"""

from itertools import chain

from avrkit.builder import Asm, point
from avrkit.targets.avr.builder.operand_cache import OperandCache
from avrkit.targets.avr.builder.products.accumulator import Accumulator

from .hybrid_order import store_word, word_columns
from .options import check_width

WIDEST = 5  # 2d + 1 registers of sum, 2d - 2 catchers and d + 1 bytes of a, out of 25.
# The best d for each n, where it is not the widest: more registers cost more pushes and pops.
FASTEST = {4: 2, 5: 3, 6: 2, 7: 2, 8: 2, 9: 3, 10: 4, 11: 4, 12: 4, 16: 4}


def sqr_carry_catcher(asm: Asm, n: int, *, d: int | None = None) -> None:
    d = FASTEST.get(n, WIDEST) if d is None else d
    check_width("d", d, WIDEST, "the sum, its catchers and the factors need 5d registers")
    columns = word_columns(n, d)
    with asm.phase("entry"):
        z = point(asm, "X", "z").cells(2 * n)
        a = point(asm, "Z", "a").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    cache = OperandCache(asm, a, a, capacity=d + 1)
    cache.plan(chain(*columns))
    total = Accumulator(asm, 2 * n)
    for k, pairs in enumerate(columns):
        with asm.phase("column", k):
            for i, j in pairs:
                cache.multiply(i, j)
                total.add_product_catching(i + j)
                if i < j:
                    total.add_product_catching(i + j)
            store_word(asm, z, total, k, d, is_last=k == len(columns) - 1)
