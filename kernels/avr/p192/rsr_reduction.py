"""What RSR's multiplication and squaring share: the sum S of rsr_mul.py, and its two folds.

With p = 2^192 - D and D = 2^64 + 1, a *fold* replaces c 2^192 + r by the congruent r + c D.
"""

from collections.abc import Mapping

from avrkit.builder import R0, R1, Asm, add, load, subtract
from avrkit.targets.avr.builder.chains import add_carries, cleared
from avrkit.targets.avr.builder.memory import Byte, Cell, in_register
from avrkit.targets.avr.builder.registers import Reg, named

AT_2_32, AT_2_64, AT_V, AT_2_160 = 4, 8, 12, 20  # The byte of S that has each of these weights.


def merge(
    asm: Asm, t: list[Reg], g_b: list[Reg], l_a: list[Cell]
) -> tuple[list[Reg], dict[int, Reg]]:
    """S + M, in the registers of T and G_B: 24 bytes and a signed one. Changes C and r1.

    Also returns the deferred carries by their bytes: that of -L' + l 2^32, and T[12].

    byte   0       4       8       12              20      24
           |    T[0..7]    |T[8..] |    T[0..7]    |T[8..] |T[12]     T + T V, but for
                           |          G_B          |                  T[12] at byte 12
         - |      L'       |                     - |   l   |
                 + |   l   |
    """
    *t, t_top = named("T", t)
    t_low, t_high = t[:AT_2_64], t[AT_2_64:]
    low, l_prime = l_a[:AT_2_32], l_a[AT_2_32:]
    s = [*t_low, *named("G_B", g_b), *t_high, *load(asm, "S[24]", [t_top])]
    add(asm, s[AT_2_64:], [*t_high, *t_low])  # Both reads of T come before its registers change.
    named("S", s)

    # l is needed twice. Its first byte can wait in r0, if the next two chains load through r1.
    twice: list[Byte] = [in_register(asm, low[0], R0), *low[1:]]
    subtract(asm, s[AT_2_160:], (in_register(asm, byte, R1) for byte in twice))
    subtract(asm, s[:AT_2_64], (in_register(asm, byte, R1) for byte in l_prime))
    asm.sbc(R1, R1)
    add(asm, [*s[AT_2_32:AT_2_64], R1], twice)
    return s, {AT_2_64: R1, AT_V: t_top}


def fold_with_carries(asm: Asm, s: list[Reg], carries: Mapping[int, Reg]) -> list[Reg]:
    """Bring S below 2^192 by two folds. The first also adds the deferred carries at their bytes.

    They and S[24] lie within -16 to 16. Changes C and r1.
    """
    *r, c = s
    with asm.phase("first fold"):
        asm.add(carries[AT_2_64], c)
        add_carries(asm, r, {0: c, **carries})
        (overflow,) = cleared(asm, "overflow")
        asm.adc(overflow, R0)  # -1, 0 or 1.

    # Call the byte of the highest carry k. That pass changed r by less than 64 * 256^k. So after an
    # overflow r[k] < 64, after an underflow r[k] >= 192, and the second fold stops within r[k].
    k = max(carries)
    with asm.phase("second fold"):
        sign = R1
        asm.mov(sign, overflow)
        asm.asr(sign)
        asm.mov(R0, overflow)
        asm.add(R0, sign)  # A -1 at byte 0 also borrows one from byte 8.
        times_d = {0: overflow, AT_2_64: R0}
        add(asm, r[: k + 1], [times_d.get(i, sign) for i in range(k + 1)])
        asm.release(overflow)
    return r
