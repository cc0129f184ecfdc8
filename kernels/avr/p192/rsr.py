"""The terms that RSR's multiplication and squaring share. p192/rsr_mul.py has the algebra."""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, subtract
from avrkit.targets.avr.builder.memory import Cell, load
from avrkit.targets.avr.builder.registers import R1, Reg, named


def merge(
    asm: Asm, t: list[Reg], g: list[Reg], l_a: list[Cell]
) -> tuple[list[Reg], dict[int, Reg]]:
    """S + M, in the registers of T and G: 24 bytes and a signed one. Changes C and r1.

    Also returns the signed carries that are still to be added, by their places.

    byte   0       4       8       12              20      24
           |    T[0..7]    |T[8..] |    T[0..7]    |T[8..] |T[12]     T + T V, but for
                           |           G           |                  T[12] at byte 12
         - |      L'       |                     - |   l   |
                 + |   l   |
    """
    t, g = named("T", t), named("G", g)
    s = [*t[:8], *g, *t[8:12], *load(asm, "S[24]", t[12:])]
    add(asm, s[8:], [*t[8:12], *t[:8]])  # Both reads of T come before its registers change.
    named("S", s)

    subtract(asm, s[20:], l_a[:4])
    subtract(asm, s[:8], l_a[4:])
    asm.sbc(R1, R1)
    add(asm, [*s[4:8], R1], l_a[:4])
    return s, {8: R1, 12: t[12]}
