"""Karatsuba to any depth, with no scratch space but the product's own bytes and the stack.

In the notation of mul/karatsuba.py, the four quarters of a b are

    L_A      G + L_A - M_A      G + H_B - M_B      H_B,      where G = L_B + H_A,

each with the carry from the one before. Only one quarter at a time need fit the registers.
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_signed_byte, carry_mask
from avrkit.targets.avr.builder.memory import Cell, Pushed, gather, load, push, split, store
from avrkit.targets.avr.builder.registers import Reg

from .inner import INNER_HALF_BYTES, karatsuba_inner
from .long import karatsuba_long
from .outer import absolute_differences, add_flipped
from .short import karatsuba_short


def last_level(
    asm: Asm,
    a: Sequence[Cell],
    b: Sequence[Cell],
    low_to: Sequence[Cell],
    scratch: Sequence[Cell],
    free_pointers: bool = False,
) -> list[Reg]:
    """As `karatsuba_inner`, by the schedule that suits the size. `scratch` is as long as a."""
    half = len(a) // 2
    if half <= (5 if free_pointers else 4):
        return karatsuba_short(asm, a, b, low_to, free_pointers)
    if half > INNER_HALF_BYTES:
        return karatsuba_long(asm, a, b, low_to, scratch, free_pointers)
    upper = karatsuba_inner(asm, a, b, low_to)
    if free_pointers:
        asm.release(*a[0].pointer.registers, *b[0].pointer.registers)
    return upper


def level_in_memory(
    asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell], depth: int
) -> list[Reg | Cell]:
    """a * b, by two or more levels, as the bytes of its upper half. Changes C.

    The top quarter is left in registers, and the rest in z, behind Y. Only a may be behind X.
    """
    half = len(a) // 2
    z0, z1, z2, z3 = split(z, half)

    def product(x: list[Cell], y: list[Cell], low_to: list[Cell], scratch: list[Cell]) -> list[Reg]:
        if depth == 2:
            return last_level(asm, x, y, low_to, scratch)
        return gather(asm, level_in_memory(asm, low_to + scratch, x, y, depth - 1))

    with asm.phase("differences"):
        sign = push(asm, [absolute_differences(asm, a, b, to=z2 + z3)])
    with asm.phase("M"):
        m_b = product(z2, z3, low_to=z1, scratch=z0)
        is_positive = load(asm, "M > 0", sign)  # It is needed before M_B, so it goes on top.
        saved = push(asm, [*is_positive, *m_b])
    with asm.phase("L"):
        l_b = push(asm, product(a[:half], b[:half], low_to=z0, scratch=z2))
    with asm.phase("H"):
        store(asm, z3, product(a[half:], b[half:], low_to=z2, scratch=z3))
    with asm.phase("combine"):
        return [*z2, *combine_by_quarters(asm, (z0, z1, z2, z3), [*l_b, *saved])]


def combine_by_quarters(asm: Asm, z: tuple[list[Cell], ...], stack: list[Pushed]) -> list[Reg]:
    """Finish z, but for its top quarter, which is returned.

    z holds L_A, |M|_A, H_A and H_B. The stack has L_B, M's sign and |M|_B.
    """
    half = len(z[0])
    l_b, sign, m_b = stack[:half], stack[half : half + 1], stack[half + 1 :]
    g = load(asm, "G", z[2])
    add(asm, g, l_b)
    store(asm, z[2], g, keep=True)
    low_carry = carry_mask(asm, "carry")  # G is used twice, and so is its carry.
    asm.neg(low_carry)
    (high_carry,) = load(asm, "carry", [low_carry])
    add(asm, [*g, low_carry], z[0])

    (is_positive,) = load(asm, "M > 0", sign)
    asm.asr(is_positive)  # Sets C to the 1 in -x = (x ^ -1) + 1, and leaves a mask as it was.
    add_flipped(asm, g, z[1], is_positive)
    store(asm, z[1], g)
    g = load(asm, "G", z[2])
    add_flipped(asm, g, m_b, is_positive)  # The same carry chain goes on.
    asm.adc(high_carry, is_positive)
    add(asm, [*g, high_carry], z[3])
    add(asm, [*g, high_carry], [low_carry])
    store(asm, z[2], g)
    asm.release(low_carry, is_positive)

    top = load(asm, "H_B", z[3])
    add_signed_byte(asm, top, high_carry)  # -1 to 4. The product fits, so nothing carries out.
    return top
