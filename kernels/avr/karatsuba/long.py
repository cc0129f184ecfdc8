"""The last level of Karatsuba for halves of seven to ten bytes.

The algebra is that of karatsuba_inner.py. Here one factor and the window fill the registers, so
G0 and the difference d wait in memory.
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import subtract
from avrkit.targets.avr.builder.memory import (
    Cell,
    Pushed,
    load,
    load_byte,
    push,
    restore,
    seek,
    store,
)
from avrkit.targets.avr.builder.registers import R0, Reg

from ..common.rows import multiply
from .inner import add_g, sign_masks, sign_product, signed_differences

LONG_HALF_BYTES = 10  # Twice that, x[i], zero and a parked product are all of r2-r25.


def karatsuba_long(
    asm: Asm,
    a: Sequence[Cell],
    b: Sequence[Cell],
    low_to: Sequence[Cell],
    scratch: Sequence[Cell],
    free_pointers: bool,
) -> list[Reg]:
    """As `karatsuba_short`. `scratch` is as long as a."""
    half = len(a) // 2
    g0, saved_d = scratch[:half], scratch[half:]
    with asm.phase("low product"):
        seek(asm, a[0])
        b0, l1 = half_product(asm, a[:half], b[:half], [], low_to[:half])
        asm.release(*b0)
    with asm.phase("high product"):
        b1, upper = half_product(asm, a[half:], b[half:], l1, g0)
        g1 = push(asm, upper)

    d, e, signs = signed_differences(asm, a, b[:half], b1)
    if free_pointers:
        asm.release(*a[0].pointer.registers, *b[0].pointer.registers)

    with asm.phase("middle product"):
        store(asm, saved_d, d)
        saved_signs = push(asm, [signs])
        window = load(asm, "G0", g0)
        upper = multiply(asm, saved_d, e, window, plus=low_to[:half], low_to=low_to[half:])
        carry = correct_from_memory(asm, upper, saved_d, e, saved_signs)
    return add_g(asm, upper, carry, [*g0, *g1])


def half_product(
    asm: Asm, x: Sequence[Cell], y: Sequence[Cell], window: list[Reg], low_to: Sequence[Cell]
) -> tuple[list[Reg], list[Reg]]:
    """x * y + window, as `multiply`. Returns y, now in registers, and the upper half."""
    factor, pointer = load(asm, "b", y), y[0].pointer
    if len(y) < LONG_HALF_BYTES or pointer is low_to[0].pointer:
        return factor, multiply(asm, x, factor, window, low_to=low_to)
    # The longest rows would leave no aligned pair for `movw`, so y's pointer lends its own.
    address = push(asm, pointer.registers)
    upper = multiply(asm, x, factor, window, low_to=low_to)
    return factor, restore(asm, pointer, address, upper)


def correct_from_memory(
    asm: Asm, upper: list[Reg], d: Sequence[Cell], e: list[Reg], saved_signs: list[Pushed]
) -> Reg:
    """As `correct_for_signs`, when d and the signs are not in registers."""
    (signs,) = load(asm, "signs", saved_signs)
    s, t = sign_masks(asm, signs)
    for register in e:
        asm.and_(register, s)

    carry = sign_product(asm, s, t)
    subtract(asm, [*upper, carry], e)
    for i, (register, byte) in enumerate(zip(upper, d, strict=True)):
        load_byte(asm, R0, byte)
        asm.and_(R0, t)  # Keeps C.
        (asm.sbc if i else asm.sub)(register, R0)
    asm.sbc(carry, asm.zero)
    asm.release(*e, t, signs)
    return carry
