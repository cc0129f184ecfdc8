"""The last step of reduction modulo p = 2^192 - D, where D = 2^64 + 1.

A fold replaces c * 2^192 + r by r + c * D, which is congruent to it. That can overflow, though
hardly ever for random inputs, so a second, shorter fold follows.
"""

from collections.abc import Mapping, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_carries, cleared
from avrkit.targets.avr.builder.registers import R0, R1, Reg


def fold_twice(asm: Asm, r: Sequence[Reg], c: Reg) -> None:
    """Bring c * 2^192 + r below 2^192, in place, and free c. Requires 0 <= c <= 4. Changes C."""
    zeros = [asm.zero] * 7
    add(asm, r, [c, *zeros, c])
    overflow, c.name = c, "overflow"
    asm.sbc(overflow, overflow)
    asm.neg(overflow)
    # After an overflow r < 4 D, so r + D < 2^67 and the carry stops within byte 8.
    add(asm, r[:9], [overflow, *zeros, overflow])
    asm.release(overflow)


def fold_with_carries(asm: Asm, r: Sequence[Reg], c: Reg, carries: Mapping[int, Reg]) -> None:
    """As `fold_twice`, for a signed c. The first fold also adds signed carries at their places.

    One of them is at byte 8. They and c lie within -16 to 16. Changes C and r1.
    """
    with asm.phase("first fold"):
        asm.add(carries[8], c)
        add_carries(asm, r, {0: c, **carries})
        (overflow,) = cleared(asm, "overflow")
        asm.adc(overflow, R0)

    # That pass moved r by less than 64 in the byte of its highest carry. So if it overflowed,
    # either way, that byte is far from overflowing again, and the second fold stops there.
    reach = max(carries) + 1
    with asm.phase("second fold"):
        sign = R1
        asm.mov(sign, overflow)
        asm.asr(sign)
        asm.mov(R0, overflow)
        asm.add(R0, sign)  # A -1 at byte 0 also borrows one from byte 8.
        add(asm, r[:reach], [overflow, *[sign] * 7, R0, *[sign] * (reach - 9)])
        asm.release(overflow)
