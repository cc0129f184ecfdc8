"""The last step of reduction modulo p = 2^192 - D, where D = 2^64 + 1.

A fold replaces c * 2^192 + r by r + c * D, which is congruent to it.
"""

from collections.abc import Sequence

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add, sign_mask
from avrkit.asm.registers import R0, Reg


def fold_twice(asm: Asm, r: Sequence[Reg], c: Reg) -> None:
    """Bring c * 2^192 + r below 2^192, in place, and free c. Changes C.

    Requires -100 <= c <= 100.
    """
    sign = sign_mask(asm, c)
    add_multiple(asm, r, c, sign)
    asm.release(c)
    # The sum's byte 24. It is 1 or -1 about once in 2^128 random inputs, and otherwise 0.
    overflow, sign.name = sign, "overflow"
    asm.adc(overflow, asm.zero)

    # Then r is within 100 D of 0 or of 2^192, so the second fold stops within byte 8.
    sign = asm.take_one("sign")
    asm.mov(sign, overflow)
    asm.asr(sign)
    add_multiple(asm, r[:9], overflow, sign)
    asm.release(overflow, sign)


def add_multiple(asm: Asm, r: Sequence[Reg], c: Reg, sign: Reg) -> None:
    """r += c * D, in two's complement. C is the carry out."""
    asm.mov(R0, c)
    asm.add(R0, sign)  # A negative c at byte 0 also borrows one from byte 8.
    add(asm, r, [c, *[sign] * 7, R0, *[sign] * (len(r) - 9)])
