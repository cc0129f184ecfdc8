"""z := a^2 by one level of subtractive Karatsuba: three squares of half the size.

Split at V = 2^(4n), writing A for a lower half and B for an upper one:

    L = a_A^2       H = a_B^2       M = |a_B - a_A|^2       G = H + L_B
    a^2 = L + (L + H - M) V + H V^2
        = L_A + (L_A + G_A - M_A) V + (G_A + G_B - M_B) V^2 + G_B V^3.

M is a square, so the sign of the difference does not matter, and none of the corrections in
signs.py is needed. A square's bytes are used as they appear, a *part* of two or four at a time
(triangle.py), so L_B and M are never stored. model.py takes the same steps on integers.

Other kernels share the three squares, so their code is in avrkit/targets/avr/builder/products/,
with those two files. Start at karatsuba_square.py.

    after         z's quarters, lowest first      registers
    L             L_A   -       -      -          L_B
    H             L_A   -       G_A    G_B        a_B
    difference    L_A   -       G_A    G_B        |a_B - a_A|
    half of M     L_A   second  G_A    G_B        the borrow and the carry out of `second`, and
                                                  what is still needed to finish M
    M             L_A   second  third  fourth

Z points at z, and one register holds zero. Y points at a until the difference is taken. The T flag
is not used, and the stack holds only the caller's registers.

Requires  a: any n-byte value, least significant byte first; n = 4, 8, ... 32.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a, and is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    The identity of Hutter and Schwabe (2014), with both operands equal. The schedule is ours.
"""

from avrkit.builder import Asm, load, point, store
from avrkit.targets.avr.builder.chains import add_signed_byte
from avrkit.targets.avr.builder.memory import Cell, split
from avrkit.targets.avr.builder.products.karatsuba_square import middle_part, three_squares
from avrkit.targets.avr.builder.products.triangle import idle_registers
from avrkit.targets.avr.builder.registers import Reg


def sqr_karatsuba(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        z = split(point(asm, "Z", "z").cells(2 * n), n // 2)
        a = point(asm, "Y", "a").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    m_b, borrow, carry = three_squares(asm, z, a)
    with asm.phase("M"):
        upper_quarters(asm, z, m_b, borrow, carry)


def upper_quarters(asm: Asm, z: list[list[Cell]], m_b: list[Reg], borrow: Reg, carry: Reg) -> None:
    """Replace G_A by G_A - M_B + G_B, and pass its borrow and carry on to G_B."""
    _, _, g_a, g_b = z
    with asm.phase("combine"):
        # G_B is needed twice, so as much of it as there is room for is loaded only once.
        room = idle_registers(asm) - 1
        top = load(asm, "G_B", g_b[:room])
        store(asm, g_a, middle_part(asm, g_a, m_b, [*top, *g_b[room:]], borrow, carry))
        asm.adc(borrow, asm.zero)  # The carry minus the borrow: -1 to 1.
        top += load(asm, "G_B", g_b[room:])
        add_signed_byte(asm, top, borrow)  # The square fits z, so nothing carries out.
        store(asm, g_b, top)
