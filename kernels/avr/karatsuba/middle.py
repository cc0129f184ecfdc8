"""The first three of karatsuba_nine.py's products: M = (a_A - a_B)(b_A - b_B).

These differences are too long to keep until their signs could be corrected for. So they are made
positive, as d = d0 + d1 W and e = e0 + e1 W, and the sign of M waits in the T flag. Then

    d0 e0 + d1 e1 W = p + G0 W + G1 W^2             N = (d1 - d0)(e0 - e1)
    |M| = p + (p + G0) W + (G0 + G1) W^2 + G1 W^3 + N W,

as in karatsuba_inner.py, which also explains the correction for the signs of N's factors.
"""

from collections.abc import Sequence
from typing import NamedTuple

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, masked, subtract
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    gather,
    load_byte,
    push,
    release,
    spill,
    store,
)
from avrkit.targets.avr.builder.registers import R0, Reg

from ..common.rows import PARKING_REGISTERS, multiply
from .outer import absolute_difference


class Middle(NamedTuple):
    """|M| = magnitude - debt W^3. The upper three words are on the stack. T says if M > 0."""

    magnitude: list[Byte]
    debt: Cell


def middle_product(
    asm: Asm,
    a: Sequence[Cell],
    b: Sequence[Cell],
    p: Sequence[Cell],
    debt: Cell,
    scratch: Sequence[Cell],
) -> Middle:
    """`p` and `scratch` are a word each. Frees X and Z. Changes C and T."""
    word = len(p)
    with asm.phase("differences"):
        d, sign = absolute_difference(asm, a[: 2 * word], a[2 * word :], free_pointer=True)
        d0, d1 = d[:word], d[word:]
        store(asm, scratch, d1, keep=True)
        subtract(asm, d1, d0)
        left = push(asm, [*d1, carry_mask(asm, "s")])
        # Taking b's halves the other way round gives the sign of -M. If they are equal, M = 0.
        e, b_sign = absolute_difference(asm, b[2 * word :], b[: 2 * word], free_pointer=True)
        asm.eor(sign, b_sign)
        asm.bst(sign, 0)
        asm.release(sign, b_sign)

    with asm.phase("M"):
        with asm.phase("low product"):
            e0, waiting = e[:word], spill(asm, e[word:], word + PARKING_REGISTERS)
            window = multiply(asm, d0, e0, low_to=p, keep_x=False)
        with asm.phase("high product"):
            e1 = gather(asm, waiting)
            subtract(asm, e0, e1)
            right = spill(asm, [*e0, carry_mask(asm, "t")], word + PARKING_REGISTERS + 1)
            g = multiply(asm, scratch, e1, window)
            asm.release(*e1)
        with asm.phase("middle product"):
            y, x = gather(asm, right), gather(asm, left)
            return Middle([*p, *add_cross_product(asm, p, g[:word], g[word:], x, y, debt)], debt)


def add_cross_product(
    asm: Asm,
    p: Sequence[Cell],
    g0: list[Reg],
    g1: list[Reg],
    x: list[Reg],
    y: list[Reg],
    debt_to: Cell,
) -> Sequence[Byte]:
    """Push the upper three words of |M|. N's factors x and y end in their signs, as masks."""
    (*x, s), (*y, t) = x, y
    top = push(asm, g1, keep=True)

    # The correction comes first, so that x can give its registers to the product, row by row.
    third = g1
    add(asm, third, g0)
    debt = carry_mask(asm, "debt")
    subtract(asm, third, masked(asm, x, t))
    asm.adc(debt, asm.zero)
    subtract(asm, third, masked(asm, y, s))
    asm.and_(s, t)
    asm.adc(debt, s)
    asm.release(s, t)
    waiting = spill(asm, [*third, debt], PARKING_REGISTERS + 1)

    middle = multiply(asm, x, y, window=g0, plus=p, keep_x=False)
    add(asm, middle[len(p) :], waiting[:-1])
    (debt,) = gather(asm, waiting[-1:])
    asm.sbc(debt, asm.zero)  # -2 to 2.
    release(asm, [*y, *waiting[:-1]])
    store(asm, [debt_to], [debt])
    return [*push(asm, middle), *top]


def sign_of_middle(asm: Asm, mask: Reg) -> None:
    """Turn a register that holds zero into a mask that is 0xff if M > 0.

    Sets C likewise, so that `add_flipped` subtracts M: -x = (x ^ -1) + 1.
    """
    asm.bld(mask, 0)
    asm.neg(mask)


def carry_of_middle(asm: Asm, middle: Middle, mask: Reg) -> Reg:
    """What -M still has to add at W^3, as a signed byte in the mask's register. Changes C."""
    load_byte(asm, R0, middle.debt)
    asm.eor(R0, mask)
    asm.sub(mask, R0)  # -debt if the mask is 0, and -1 - (-1 - debt) = debt if not.
    return mask
