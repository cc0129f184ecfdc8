"""z := a^2: the cross products one row at a time, and then a pass that doubles their sum.

Row i adds a[i] * a[i+1..] to the result so far, which lives in memory. The last pass loads that
result again, doubles it, and adds the squares a[i]^2.

Requires  a: any n-byte value, least significant byte first; 2 <= n <= 32.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a.
Timing    No branches. Addresses depend on the pointers only.
Source    Yang et al., as described by Seo and Kim (2014), Figure 3(a). That is a method for
          hardware, so the schedule is inferred: we double once, after the last row.
"""

from avrkit.builder import Asm, load_byte, point, seek
from avrkit.targets.avr.builder.memory import move_to
from avrkit.targets.avr.builder.operand_cache import OperandCache
from avrkit.targets.avr.builder.products.triangle import diagonal, double_in_place

from ..schoolbook.operand_scanning import add_row, first_row


def sqr_operand_scanning(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        z = point(asm, "Z", "z").cells(2 * n)
        a = point(asm, "Y", "a").cells(n)

    a_i = asm.take_one("a[i]")
    for i in range(n - 1):
        with asm.phase("row", i):
            # Rows start two bytes apart. A row's first store moves Z by one, and this by the other.
            move_to(asm, z[2 * i + 1])
            load_byte(asm, a_i, a[i])
            (add_row if i else first_row)(asm, z[2 * i + 1 : n + i + 1], a_i, a[i + 1 :])
    asm.release(a_i)

    with asm.phase("last pass"):
        seek(asm, z[0])
        asm.keep_zero()
    cache = OperandCache(asm, a, a)
    cache.plan(diagonal(n))
    double_in_place(asm, z, cache)
