"""The middle product of the outer level of Karatsuba, M = (a0 - a1)(b0 - b1).

These differences are too long to keep in registers until their signs could be corrected for. So
they are made positive, |M| is computed, and its sign decides whether that is added or subtracted.
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import carry_mask, negate_if, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, load, load_byte, seek, store
from avrkit.targets.avr.builder.registers import R0, Reg


def absolute_differences(asm: Asm, a: Sequence[Cell], b: Sequence[Cell], to: Sequence[Cell]) -> Reg:
    """Store |a0 - a1| and then |b0 - b1|. Returns a mask: 0xff if M > 0, and 0 if M < 0."""
    half = len(a) // 2
    difference, sign = absolute_difference(asm, a[:half], a[half:])
    store(asm, to[:half], difference)
    # Taking b's halves the other way round gives the sign of -M. If they are equal, M = 0.
    difference, b_is_positive = absolute_difference(asm, b[half:], b[:half])
    store(asm, to[half:], difference)
    asm.eor(sign, b_is_positive)
    asm.release(b_is_positive)
    return sign


def absolute_difference(
    asm: Asm, x: Sequence[Cell], y: Sequence[Cell], free_pointer: bool = False
) -> tuple[list[Reg], Reg]:
    """|x - y|, and a mask that is 0xff if x < y. Changes C."""
    seek(asm, x[0])
    difference = load(asm, "difference", x)
    subtract(asm, difference, y)
    if free_pointer:
        asm.release(*x[0].pointer.registers)
    is_negative = carry_mask(asm, "sign")
    negate_if(asm, difference, is_negative)
    return difference, is_negative


def add_flipped(asm: Asm, total: Sequence[Reg], term: Sequence[Byte], mask: Reg) -> None:
    """total += (term ^ mask) + C. C is the carry out."""
    for register, byte in zip(total, term, strict=True):
        load_byte(asm, R0, byte)
        asm.eor(R0, mask)  # Keeps C.
        asm.adc(register, R0)
