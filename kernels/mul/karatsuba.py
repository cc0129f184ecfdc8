"""z := a * b by subtractive Karatsuba: one level at 96 bits, two at 192.

At 192 bits, split at V = 2^96, writing A for a lower half and B for an upper one:

    L = a_A b_A       H = a_B b_B       M = (a_A - a_B)(b_A - b_B)
    a b = L + (L + H - M) V + H V^2
        = L_A + (L_A + G) V + (G + H_B) V^2 + H_B V^3 - M V,      where G = L_B + H_A.

Each of L, H and M is itself three 48-bit products (blocks/karatsuba_inner.py).

Requires  a, b: any n-byte values, least significant byte first; n = 12 or 24.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither, for it is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    Hutter and Schwabe (2014). The schedule is ours: M comes first, and the inner level
          keeps its differences signed.
"""

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add, add_signed_byte, carry_mask
from avrkit.asm.memory import Byte, Cell, load, point, push, store
from avrkit.asm.registers import Reg

from ..blocks.karatsuba_inner import karatsuba_inner
from ..blocks.karatsuba_outer import middle_product, subtract_middle


def karatsuba(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        z = point(asm, "Y", "z").cells(2 * n)
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    if n == 12:
        upper = karatsuba_inner(asm, a, b, z[:n])
        with asm.phase("combine"):
            store(asm, z[n:], upper)
    else:
        two_levels(asm, z, a, b)


def two_levels(asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell]) -> None:
    half = len(a) // 2
    z0, z1, z2, z3 = (z[start : start + half] for start in range(0, len(z), half))

    m_b = middle_product(asm, a, b, scratch=z0 + z1, low_to=z3)
    with asm.phase("M"):
        m: list[Byte] = [*z3, *push(asm, m_b)]
    with asm.phase("L"):
        store(asm, z1, karatsuba_inner(asm, a[:half], b[:half], low_to=z0))
    with asm.phase("H"):
        h_b = karatsuba_inner(asm, a[half:], b[half:], low_to=z2)
    asm.release(*a[0].pointer.registers, *b[0].pointer.registers)
    with asm.phase("combine"):
        combine(asm, (z0, z1, z2, z3), h_b, m)


def combine(asm: Asm, z: tuple[list[Cell], ...], h_b: list[Reg], m: list[Byte]) -> None:
    """Finish z. Its first three quarters hold L_A, L_B and H_A."""
    g = load(asm, "G", z[2])
    add(asm, g, z[1])
    store(asm, z[2], h_b, keep=True)  # H_B is needed twice, so a copy waits in z.

    # G is used twice, and so is its carry: at V^3 in this new byte, and at V^2 as the carry in.
    carry = carry_mask(asm, "carry")
    asm.neg(carry)  # Leaves C as it was.
    add(asm, [*h_b, carry], g, carry=True)
    middle = [*g, *h_b, carry]
    add(asm, middle, z[0])
    subtract_middle(asm, middle, m)
    store(asm, z[1], g)

    top = load(asm, "H_B", z[2])
    store(asm, z[2], h_b)
    add_signed_byte(asm, top, carry)  # The product fits, so nothing carries out.
    store(asm, z[3], top)
