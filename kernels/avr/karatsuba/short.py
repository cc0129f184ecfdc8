"""The last level of Karatsuba for halves of up to five bytes, which leave registers over.

The algebra is that of karatsuba_inner.py. Here a is loaded only once, G0 never leaves the
registers, and b0 and G1 leave them only so far as room is short.
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import subtract
from avrkit.targets.avr.builder.memory import Cell, load, seek, spill
from avrkit.targets.avr.builder.registers import Reg, named

from ..common.rows import PARKING_REGISTERS, WIDE_PARKING_REGISTERS, multiply
from .inner import add_g, correct_for_signs


def karatsuba_short(
    asm: Asm, a: Sequence[Cell], b: Sequence[Cell], low_to: Sequence[Cell], free_pointers: bool
) -> list[Reg]:
    """As `karatsuba_inner`. With `free_pointers`, those to a and b go on to hold numbers.

    Halves of five bytes fit only with those four more registers.
    """
    half = len(a) // 2
    with asm.phase("low product"):
        seek(asm, a[0])
        a0, b0 = load(asm, "a0", a[:half]), load(asm, "b0", b[:half])
        l1 = multiply(asm, a0, b0, low_to=low_to[:half])

    with asm.phase("differences"):
        d, a1 = named("d", a0), load(asm, "a1", a[half:])
        if free_pointers:
            asm.release(*a[0].pointer.registers)
        signs = asm.take_one("signs")
        subtract(asm, d, a1)
        asm.rol(signs)

    with asm.phase("high product"):
        kept = min(half, asm.pool.free_registers - WIDE_PARKING_REGISTERS)  # b1 needs room too.
        asm.release(*b0[kept:])
        b1 = load(asm, "b1", b[half:])
        g = multiply(asm, a1, b1, window=l1, keep_x=False)

    with asm.phase("differences"):
        e = named("e", b1)
        subtract(asm, e, [*b0[:kept], *b[kept:half]])
        asm.rol(signs)
        asm.release(*b0[:kept], *(b[0].pointer.registers if free_pointers else ()))

    with asm.phase("middle product"):
        room = half + (PARKING_REGISTERS if half == 5 else WIDE_PARKING_REGISTERS)
        saved_g = [*g[:half], *spill(asm, g[half:], room)]
        l0 = load(asm, "L0", low_to[:half])
        upper = multiply(asm, d, e, window=l0, plus=g[:half], low_to=low_to[half:])
        carry = correct_for_signs(asm, upper, d, e, signs)

    upper = add_g(asm, upper, carry, saved_g)
    asm.release(*g[:half])
    return upper
