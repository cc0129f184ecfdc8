"""z := a * b, one column at a time, with MAC.

The multiplier sums column k, all a[i] * b[j] with i + j = k, so each word of z is stored once and
never loaded. Each product writes both factors. Those of a come through `@r+`, and seven words of b
wait in registers. common/columns.py says how a column ends.

Requires  a, b: any n-byte values at even addresses, least significant byte first; n is even.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Comba (1990), with MAC as in Gouvêa and López (2009). We start each column with the
          digit of a on which the last one ended, which saves writing it.
"""

from avrkit.targets.msp430.builder.asm import Asm

from ..common.columns import Columns, column
from ..common.rows import cache


def product_scanning(asm: Asm, n: int) -> None:
    z, a, b = map(asm.buffer, "zab")
    with asm.phase("set up"):
        total = Columns(asm)
        w = total.unit.width
        # A digit's low word comes first, for its high word is written while the multiplier works.
        order = [cell for half in range(w) for cell in b[half::w]]
        copies = dict(zip(order, cache(asm, order, asm.free_registers - 1), strict=True))
    x, y = total.unit.digits(a), total.unit.digits([copies[cell] for cell in b])
    last = 2 * len(x) - 2
    with b[0].pointer.stopping_at(b[0].pointer.offset):
        for k in range(last + 1):
            with asm.phase("column", k):
                total.add(column(k, len(x)), x, y)
                if k < last:
                    total.shift(z[w * k : w * (k + 1)])
                else:
                    total.finish(z[w * k :])
