"""Karatsuba to any depth, with no scratch space but the product's own bytes and the stack.

Each level makes M, L and H by the levels below. Then it sums the quarters of a b one by one, so
that only one at a time need fit the registers. Between phases no register holds a number, and the
T flag is never used:

    after         the four quarters of z                          the stack, top first
    differences   .       .       |a_A - a_B|   |b_B - b_A|       a mask, set if M > 0
    M             .       |M|_A   .             .                 the mask; |M|_B
    L             L_A     |M|_A   .             .                 L_B; the mask; |M|_B
    H             L_A     |M|_A   H_A           H_B               L_B; the mask; |M|_B
"""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_signed_byte, carry_mask
from avrkit.targets.avr.builder.memory import Cell, Pushed, gather, load, push, split, store
from avrkit.targets.avr.builder.registers import Reg

from .one_level import one_level
from .signs import absolute_difference, add_flipped


def many_levels(
    asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell], depth: int
) -> list[Reg | Cell]:
    """a * b, by two or more levels. Returns the bytes of its upper half. Changes C.

    The top quarter is left in registers, and the rest in z, behind Y. Only a may be behind X.
    """
    half = len(a) // 2
    (a_a, a_b), (b_a, b_b), (z0, z1, z2, z3) = split(a, half), split(b, half), split(z, half)

    def product(x: list[Cell], y: list[Cell], low_to: list[Cell], scratch: list[Cell]) -> list[Reg]:
        if depth == 2:
            return one_level(asm, x, y, low_to, scratch)
        return gather(asm, many_levels(asm, low_to + scratch, x, y, depth - 1))

    with asm.phase("differences"):
        x, sign = absolute_difference(asm, a_a, a_b)
        store(asm, z2, x)
        y, b_sign = absolute_difference(asm, b_b, b_a)  # The other way round from a's halves,
        store(asm, z3, y)
        asm.eor(sign, b_sign)  # so the signs differ if M > 0.
        asm.release(b_sign)
        saved_sign = push(asm, [sign])
    with asm.phase("M"):
        upper = product(z2, z3, low_to=z1, scratch=z0)
        is_positive = load(
            asm, "M > 0", saved_sign
        )  # It is needed before |M|_B, so it goes on top.
        mask, *m_b = push(asm, [*is_positive, *upper])
    with asm.phase("L"):
        l_b = push(asm, product(a_a, b_a, low_to=z0, scratch=z2))
    with asm.phase("H"):
        store(asm, z3, product(a_b, b_b, low_to=z2, scratch=z3))
    with asm.phase("combine"):
        return [*z2, *combine_by_quarters(asm, z, l_b, mask, m_b)]


def combine_by_quarters(
    asm: Asm, z: list[Cell], l_b: list[Pushed], mask: Pushed, m_b: list[Pushed]
) -> list[Reg]:
    """Finish z, but for its top quarter, which is returned."""
    l_a, second, third, h_b = split(z, len(l_b))
    g_a = load(asm, "G_A", third)
    add(asm, g_a, l_b)
    store(asm, third, g_a, keep=True)
    low_carry = carry_mask(asm, "carry")  # H_A + L_B goes into two quarters, and so does its carry.
    asm.neg(low_carry)
    (high_carry,) = load(asm, "carry", [low_carry])
    add(asm, [*g_a, low_carry], l_a)

    (is_positive,) = load(asm, "M > 0", [mask])
    asm.asr(is_positive)  # Sets C as `add_flipped` needs, and leaves a mask as it was.
    add_flipped(asm, g_a, second, is_positive)
    store(asm, second, g_a)
    g_a = load(asm, "G_A", third)
    add_flipped(asm, g_a, m_b, is_positive)  # The same carry chain goes on.
    asm.adc(high_carry, is_positive)
    add(asm, [*g_a, high_carry], h_b)
    add(asm, [*g_a, high_carry], [low_carry])
    store(asm, third, g_a)
    asm.release(low_carry, is_positive)

    top = load(asm, "H_B", h_b)
    add_signed_byte(asm, top, high_carry)  # -1 to 4. The product fits, so nothing carries out.
    return top
