"""The inner level of Karatsuba: halves that are short enough to multiply inside the registers.

Split a = a0 + a1 W and b = b0 + b1 W, with W = 2^48 for 96-bit operands. Then

    L = a0 b0       H = a1 b1       N = (a0 - a1)(b1 - b0)
    a b = L + (L + H + N) W + H W^2.

The upper half of L and the lower half of H meet twice there, so they are summed once, as in
Hutter and Schwabe (2014). With L = L0 + L1 W and H + L1 = G0 + G1 W,

    a b = L0 + (L0 + G0) W + (G0 + G1) W^2 + G1 W^3 + N W.

They take absolute differences and then negate N or not. We leave both differences in two's
complement and correct the product afterwards: that is shorter, and it lets N be summed straight
onto L0 + G0.

This schedule suits halves of six bytes. karatsuba_short.py and karatsuba_long.py arrange the same
steps for halves that leave registers over, and for halves that leave too few.
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_signed_byte, carry_mask, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, gather, load, push, seek
from avrkit.targets.avr.builder.registers import Reg

from ..common.rows import multiply

INNER_HALF_BYTES = 6  # The most for which both differences and a window fit the registers.


def karatsuba_inner(
    asm: Asm, a: Sequence[Cell], b: Sequence[Cell], low_to: Sequence[Cell]
) -> list[Reg]:
    """a * b: the lower half goes to `low_to`, and the upper half is returned in registers.

    Needs r2-r25, with `asm.zero` among them. Only a may be behind X. Changes C, and keeps T.
    """
    half = len(a) // 2
    with asm.phase("low product"):
        seek(asm, a[0])
        b0 = load(asm, "b0", b[:half])
        l1 = multiply(asm, a[:half], b0, low_to=low_to[:half])
        asm.release(*b0)

    with asm.phase("high product"):
        b1 = load(asm, "b1", b[half:])
        g = multiply(asm, a[half:], b1, window=l1)
        saved_g = push(asm, g, keep=True)
        asm.release(*g[half:])

    d, e, signs = signed_differences(asm, a, b[:half], b1)
    with asm.phase("middle product"):
        upper = multiply(asm, d, e, window=g[:half], plus=low_to[:half], low_to=low_to[half:])
        carry = correct_for_signs(asm, upper, d, e, signs)
    return add_g(asm, upper, carry, saved_g)


def signed_differences(
    asm: Asm, a: Sequence[Cell], b0: Sequence[Cell], b1: list[Reg]
) -> tuple[list[Reg], list[Reg], Reg]:
    """d = a0 - a1; e = b1 - b0, in the registers of b1; and their borrows, as bits 1 and 0."""
    half = len(a) // 2
    with asm.phase("differences"):
        signs = asm.take_one("signs")  # Both borrows share the one register that is left.
        seek(asm, a[0])
        d, e = load(asm, "a0-a1", a[:half]), b1
        for difference, subtrahend in ((d, a[half:]), (e, b0)):
            subtract(asm, difference, subtrahend)
            asm.rol(signs)
    return d, e, signs


def sign_masks(asm: Asm, signs: Reg) -> tuple[Reg, Reg]:
    """The borrows of d and e, as masks s and t. Changes C."""
    asm.lsr(signs)
    t = carry_mask(asm, "t")
    asm.lsr(signs)
    return carry_mask(asm, "s"), t


def sign_product(asm: Asm, s: Reg, t: Reg) -> Reg:
    """s t, which is 0 or 1, in the register of the mask s. Changes C."""
    s.name = "carry"
    asm.and_(s, t)
    asm.neg(s)
    return s


def correct_for_signs(asm: Asm, upper: list[Reg], d: list[Reg], e: list[Reg], signs: Reg) -> Reg:
    """Turn the upper half of the unsigned d * e into that of the signed product.

    With borrows s and t, (d - s W)(e - t W) = d e - (s e + t d) W + s t W^2. Uses up d, e and
    the signs. Returns the signed byte above `upper`.
    """
    s, t = sign_masks(asm, signs)
    for number, mask in ((d, t), (e, s)):
        for register in number:
            asm.and_(register, mask)

    carry = sign_product(asm, s, t)
    subtract(asm, [*upper, carry], d)
    subtract(asm, [*upper, carry], e)
    asm.release(*d, *e, t, signs)
    return carry


def add_g(asm: Asm, upper: list[Reg], carry: Reg, g: Sequence[Byte]) -> list[Reg]:
    """The upper half of a b: `upper` and its signed carry, plus (G0 + G1) + G1 W. Keeps G0."""
    half = len(upper)
    with asm.phase("combine"):
        add(asm, [*upper, carry], g[:half])
        g1 = gather(asm, g[half:])
        add(asm, [*upper, carry], g1)
        add_signed_byte(asm, g1, carry)  # -1 to 2. The product fits, so nothing carries out.
    return [*upper, *g1]
