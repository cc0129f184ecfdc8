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
          keeps its differences signed. The default depth is the fastest here, which need not be
          theirs.
"""

from collections.abc import Sequence

from avrkit.errors import InputError
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_carries, add_signed_byte, subtract
from avrkit.targets.avr.builder.memory import Cell, load, load_byte, point, store, store_byte
from avrkit.targets.avr.builder.registers import R0, R1, Reg

from .levels import last_level, level_in_memory
from .long import LONG_HALF_BYTES
from .middle import carry_of_middle, sign_of_middle
from .nine import LONGEST_WORD_BYTES, nine_products
from .outer import add_flipped
from .sides import Sides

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
    """The depth asked for, if it is possible. By default the fastest."""
    halvings = [levels for levels in range(1, n.bit_length()) if n % 2**levels == 0]
    possible = [levels for levels in halvings if n >> levels <= LONG_HALF_BYTES]
    if depth is None:
        # That is the least, unless one level would have the longest pieces and two would not.
        return possible[1] if n == 2 * LONG_HALF_BYTES else possible[0]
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
    upper = karatsuba_upper_half(asm, z, a, b, depth)
    with asm.phase("combine"):
        for cell, byte in zip(z[len(a) :], upper, strict=True):
            if isinstance(byte, Reg):
                store(asm, [cell], [byte])


def karatsuba_upper_half(
    asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell], depth: int | None = None
) -> Sequence[Reg | Cell]:
    """As `karatsuba_product`, but returns the upper half of z, with some of it not yet stored."""
    n = len(a)
    depth = choose_depth(n, depth)
    if depth == 1:
        return last_level(asm, a, b, z[:n], scratch=z[n:], free_pointers=True)
    if depth == 2 and n <= 4 * LONGEST_WORD_BYTES:
        return two_levels(asm, z, a, b)
    upper = level_in_memory(asm, z, a, b, depth)
    asm.release(*a[0].pointer.registers, *b[0].pointer.registers)
    return upper


def two_levels(asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell]) -> list[Reg]:
    """For n <= 24, when the upper half of z can be summed in the registers. Frees X and Z.

    In the terms of blocks/karatsuba_sides.py, a b = L_A + F V + (F + G - L_A) V^2 + G V^3 - M V.
    """
    half, word = len(a) // 2, len(a) // 4
    l_a, second = z[:half], z[half : 2 * half]
    middle, sides = nine_products(
        asm, a, b, l_a, m_low=second[:word], addresses=z[half + word :][:4], m_debt=z[-1]
    )
    with asm.phase("combine"):
        f, g, g_carry = sum_f(asm, sides)
        (f_carry,) = load(asm, "carry of F", f[half:])  # F is used twice, and so is its carry.
        is_positive = R1  # No other register is free.
        asm.clr(is_positive)
        sign_of_middle(asm, is_positive)
        for cell, f_byte, m_byte in zip(second, f[:half], middle.magnitude[:half], strict=True):
            load_byte(asm, R0, m_byte)
            asm.eor(R0, is_positive)
            asm.adc(R0, f_byte)
            store_byte(asm, cell, R0)
        add_flipped(asm, f[:half], middle.magnitude[half:], is_positive)
        asm.adc(f[half], is_positive)
        add(asm, f, g)
        subtract(asm, f, l_a)

        m_carry = carry_of_middle(asm, middle, is_positive)
        asm.add(m_carry, g_carry)
        upper = [*f[:half], *g]
        carries = {0: f_carry, word: m_carry, half: f[half], half + word: g_carry}
        add_carries(asm, upper, carries)  # The product fits, so nothing carries out.
    return upper


def sum_f(asm: Asm, sides: Sides) -> tuple[list[Reg], list[Reg], Reg]:
    """F, with a signed byte on top; G; and the signed carry into G's upper word."""
    beta, q, delta, r, h, debt = sides
    add(asm, delta, r)
    add(asm, delta, q)
    add(asm, r, h)
    asm.sbc(debt, asm.zero)
    asm.neg(debt)

    asm.clr(R1)
    add(asm, [*q, R1], beta[:-1])
    subtract(asm, [R1], beta[-1:])
    add_signed_byte(asm, delta, R1)  # -4 W < F / W < 4 W, so its signed top byte holds it.
    return [*q, *delta], [*r, *h], debt
