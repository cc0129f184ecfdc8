"""The middle product of the outer level of Karatsuba, M = (a0 - a1)(b0 - b1).

These differences are too long to keep in registers until their signs could be corrected for. So
they are made positive, |M| is computed, and its sign waits in the T flag.
"""

from collections.abc import Sequence

from avrkit.asm.builder import Asm
from avrkit.asm.chains import carry_mask, negate_if, subtract
from avrkit.asm.memory import Byte, Cell, load, load_byte, seek, store
from avrkit.asm.registers import R0, Reg

from .karatsuba_inner import karatsuba_inner


def middle_product(
    asm: Asm,
    a: Sequence[Cell],
    b: Sequence[Cell],
    scratch: Sequence[Cell],
    low_to: Sequence[Cell],
) -> list[Reg]:
    """|M|, as `karatsuba_inner` gives it. T says whether M > 0. `scratch` is as long as a."""
    half = len(a) // 2
    with asm.phase("differences"):
        is_positive = absolute_differences(asm, a, b, scratch)
        asm.bst(is_positive, 0)
        asm.release(is_positive)
    with asm.phase("M"):
        return karatsuba_inner(asm, scratch[:half], scratch[half:], low_to)


def absolute_differences(asm: Asm, a: Sequence[Cell], b: Sequence[Cell], to: Sequence[Cell]) -> Reg:
    """Store |a0 - a1| and then |b0 - b1|. Returns a mask: 0xff if M > 0, and 0 if M < 0."""
    half = len(a) // 2
    seek(asm, a[0])
    sign = absolute_difference(asm, a[:half], a[half:], to[:half])
    # Taking b's halves the other way round gives the sign of -M. If they are equal, M = 0.
    b_is_positive = absolute_difference(asm, b[half:], b[:half], to[half:])
    asm.eor(sign, b_is_positive)
    asm.release(b_is_positive)
    return sign


def absolute_difference(asm: Asm, x: Sequence[Cell], y: Sequence[Cell], to: Sequence[Cell]) -> Reg:
    """Store |x - y|. Returns a mask that is 0xff if x < y. Changes C."""
    difference = load(asm, "difference", x)
    subtract(asm, difference, y)
    is_negative = carry_mask(asm, "sign")
    negate_if(asm, difference, is_negative)
    store(asm, to, difference)
    return is_negative


def subtract_middle(asm: Asm, total: Sequence[Reg], magnitude: Sequence[Byte]) -> None:
    """total -= M, given |M| and T. The total has one more byte, which is signed. Changes C."""
    mask = asm.take_one("M > 0")
    asm.clr(mask)
    asm.bld(mask, 0)
    asm.neg(mask)  # Also sets C = T: the 1 in -x = (x ^ -1) + 1.
    add_flipped(asm, total[:-1], magnitude, mask)
    asm.adc(total[-1], mask)
    asm.release(mask)


def add_flipped(asm: Asm, total: Sequence[Reg], term: Sequence[Byte], mask: Reg) -> None:
    """total += (term ^ mask) + C. C is the carry out."""
    for register, byte in zip(total, term, strict=True):
        load_byte(asm, R0, byte)
        asm.eor(R0, mask)  # Keeps C.
        asm.adc(register, R0)
