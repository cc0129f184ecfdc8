"""z := a * b by subtractive Karatsuba, to a chosen `depth`.

Split at V = 2^(4n), writing A for a lower half and B for an upper one:

    L = a_A b_A       H = a_B b_B       M = (a_A - a_B)(b_A - b_B)
    a b = L + (L + H - M) V + H V^2
        = L_A + (L_A + G) V + (G + H_B) V^2 + H_B V^3 - M V,      where G = L_B + H_A.

With more levels to go, each of L, H and M is split in turn. The last level multiplies its halves
by rows, inside the registers, so the whole takes 3^depth (n / 2^depth)^2 byte products.

Requires  a, b: any n-byte values, least significant byte first; n <= 32.
          2^depth divides n, into pieces of at most 10 bytes.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither, for it is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    Hutter and Schwabe (2014). The schedule is ours: M comes first, and the last level
          keeps its differences signed. The default depth is the least that the registers allow,
          which need not be theirs.
"""

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add, add_signed_byte, carry_mask
from avrkit.asm.memory import Byte, Cell, load, point, push, split, store
from avrkit.asm.registers import Reg
from avrkit.errors import InputError

from ..blocks.karatsuba_inner import INNER_HALF_BYTES, karatsuba_inner
from ..blocks.karatsuba_levels import last_level, level_in_memory
from ..blocks.karatsuba_long import LONG_HALF_BYTES
from ..blocks.karatsuba_outer import middle_product, subtract_middle

KARATSUBA_SIZES = (*range(32, 161, 16), 192, 224, 256)  # All that halve into short enough pieces.


def karatsuba(asm: Asm, n: int, *, depth: int | None = None) -> None:
    with asm.phase("entry"):
        z = point(asm, "Y", "z").cells(2 * n)
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()
    karatsuba_product(asm, z, a, b, depth)


def choose_depth(n: int, depth: int | None) -> int:
    """The depth asked for, if it is possible. By default the least, which is the fastest."""
    halvings = [levels for levels in range(1, n.bit_length()) if n % 2**levels == 0]
    possible = [levels for levels in halvings if n >> levels <= LONG_HALF_BYTES]
    if depth is None:
        return possible[0]
    if depth in possible:
        return depth
    if depth < 1:
        reason = "Karatsuba needs at least one level"
    elif depth in halvings:
        reason = (
            f"the registers run out, for they hold pieces of at most {LONG_HALF_BYTES} bytes "
            f"and these have {n >> depth}"
        )
    else:
        reason = f"{n} bytes do not halve {depth} times"
    choices = ", ".join(map(str, possible))
    raise InputError(f"No depth {depth} at {8 * n} bits: {reason}. Choose depth from: {choices}.")


def karatsuba_product(
    asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell], depth: int | None = None
) -> None:
    """z := a * b, with z behind Y, a behind X and b behind Z. Frees X and Z.

    Needs r2-r25, with `asm.zero` among them. Changes C and T.
    """
    n = len(a)
    depth = choose_depth(n, depth)
    if depth == 1:
        upper = last_level(asm, a, b, z[:n], scratch=z[n:], free_pointers=True)
        with asm.phase("combine"):
            store(asm, z[n:], upper)
    elif depth == 2 and n <= 4 * INNER_HALF_BYTES:
        two_levels(asm, z, a, b)
    else:
        level_in_memory(asm, z, a, b, depth)
        asm.release(*a[0].pointer.registers, *b[0].pointer.registers)


def two_levels(asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell]) -> None:
    """For n <= 24, when the middle half of z can be summed in the registers. Frees X and Z."""
    half = len(a) // 2
    z0, z1, z2, z3 = split(z, half)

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
