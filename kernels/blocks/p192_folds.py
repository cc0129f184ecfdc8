"""The last step of reduction modulo p = 2^192 - D, where D = 2^64 + 1.

A fold replaces c * 2^192 + r by r + c * D, which is congruent to it.
"""

from collections.abc import Sequence

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add, sign_mask
from avrkit.asm.registers import R0, Reg


def fold_twice(asm: Asm, r: Sequence[Reg], c: Reg) -> None:
    """Bring c * 2^192 + r below 2^192, in place, and free c. Changes C.

    Requires -1 <= c <= 4, and r >= D if c = -1, so that the first fold never borrows.
    """
    sign = sign_mask(asm, c)
    # c * D in two's complement. A negative c at byte 0 also borrows one from byte 8.
    asm.mov(R0, c)
    asm.add(R0, sign)
    add(asm, r, [c, *[sign] * 7, R0, *[sign] * 15])
    # The sum's byte 24. It is 1 about once in 2^128 random inputs, and otherwise 0.
    overflow, sign.name = sign, "overflow"
    asm.adc(overflow, asm.zero)

    # After an overflow r < 4 D, so r + D < 2^67 and the carry stops within byte 8.
    add(asm, r[:9], [overflow, *[asm.zero] * 7, overflow])
    asm.release(c, overflow)
