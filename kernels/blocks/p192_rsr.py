"""The terms that RSR's multiplication and squaring share. p192/rsr_mul.py has the algebra."""

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add, subtract
from avrkit.asm.memory import Cell, load
from avrkit.asm.registers import Reg


def merge(asm: Asm, t: list[Reg], h_b: list[Reg], l_a: list[Cell]) -> list[Reg]:
    """S + M, in the registers of T and H_B: 24 bytes, and a signed one that takes every carry.

    byte   0       4       8       12              20      24
           |    T[0..7]    |T[8..] |    T[0..7]    |T[8..] |T[12]     T + T V, but for
                           |          H_B          |                  T[12] at byte 12
                 + |   l   |     + T[12]
         - |      L'       |                     - |   l   |
    """
    zero = asm.zero
    (t_carry,) = load(asm, "T[12]", [t[12]])
    s = [*t[:8], *h_b, *t[8:]]
    add(asm, s[8:], [*t[8:12], *t[:8]])  # Both reads of T come before its registers change.
    for i, register in enumerate(s):
        register.name = f"S[{i}]"

    add(asm, s[4:], [*l_a[:4], *[zero] * 4, t_carry])
    asm.release(t_carry)
    subtract(asm, s, [*l_a[4:], *[zero] * 12, *l_a[:4]])
    return s
