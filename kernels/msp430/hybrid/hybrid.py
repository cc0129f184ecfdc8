"""z := a * b by the hybrid method: product scanning on blocks of d digits, and rows inside.

A column of block products is summed in 2d digits of registers and one more word, so each word of z
is stored once. A block product holds its digits of b, and makes a row with each digit of a. A row
ends in the middle of that long sum, so its carries must travel on to the top.

Requires  a, b: any n-byte values at even addresses, least significant byte first; n is even.
          1 <= d <= 3, or d = 1 with multiplier=32.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Gura et al. (2004); on this chip, Szczechowiak et al. (2009). Our rows use MPY, as in
          common/rows.py. If d does not divide the digits, the top block is short.
"""

from avrkit.targets.msp430.builder.asm import Asm
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum

from ..common.columns import column
from ..common.rows import add_row, cache, digit_count, rewind

WIDEST = {1: 3, 2: 1}  # By the words in a digit. Four pointers leave eight registers for the sum.


def hybrid(asm: Asm, n: int, *, d: int | None = None) -> None:
    z, a, b = map(asm.buffer, "zab")
    with asm.phase("set up"):
        unit = Multiplier(asm)
    w = unit.width
    size = w * digit_count("d", d, WIDEST[w], WIDEST[w])  # Of a block, in words.
    blocks = -(-len(a) // size)
    room = asm.free_registers - (2 * size + 1)

    total = Sum(asm, end=len(z))  # The product fits z, so no carry leaves it.
    for k in range(2 * blocks):
        with asm.phase("column", k):
            for i, j in column(k, blocks):
                if (i, j) == column(k, blocks)[0]:
                    rewind(asm, a[size * i])
                y = cache(asm, b[size * j : size * (j + 1)], room * (size > w))
                for row, x in enumerate(unit.digits(a[size * i : size * (i + 1)])):
                    add_row(total, unit, size * k + w * row, x, unit.digits(y))
                asm.release(*y)
            total.store(size * k, z[size * k : size * (k + 1)])
