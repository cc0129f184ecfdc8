"""A product by subtractive Karatsuba: choosing the depth and the schedule, and the last sums.

kernels/avr/karatsuba/karatsuba.py derives the method and its symbols, and model.py beside it takes
the same steps on integers.
"""

from collections.abc import Sequence

from avrkit.errors import InputError
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_carries, add_signed_byte, subtract
from avrkit.targets.avr.builder.memory import Cell, gather, load, split, store, store_byte
from avrkit.targets.avr.builder.registers import R0, R1, Reg, named

from .many_levels import many_levels
from .one_level import LONGEST_HALF_BYTES, one_level
from .signs import add_flipped, each_with_mask
from .two_levels import (
    LONGEST_WORD_BYTES,
    Middle,
    Words,
    carry_of_middle,
    nine_products,
    sign_of_middle,
)

KARATSUBA_SIZES = (*range(32, 161, 16), 192, 224, 256)  # All that halve into short enough pieces.


def choose_depth(n: int, depth: int | None) -> int:
    """The depth asked for, if it is possible. By default the fastest."""
    halvings = [levels for levels in range(1, n.bit_length()) if n % 2**levels == 0]
    possible = [levels for levels in halvings if n >> levels <= LONGEST_HALF_BYTES]
    if depth is None:
        # The fewest levels are fastest, except that two beat one with the longest halves.
        return possible[1] if n == 2 * LONGEST_HALF_BYTES else possible[0]
    if depth in possible:
        return depth
    if depth < 1:
        reason = "Karatsuba needs at least one level"
    elif depth in halvings:
        reason = (
            f"the registers run out, for they hold pieces of at most {LONGEST_HALF_BYTES} bytes "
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
        return one_level(asm, a, b, z[:n], scratch=z[n:], free_pointers=True)
    if depth == 2 and n <= 4 * LONGEST_WORD_BYTES:
        middle, words = nine_products(asm, z, a, b)
        with asm.phase("combine"):
            return combine_nine_products(asm, z, middle, words)
    upper = many_levels(asm, z, a, b, depth)
    asm.release(*a[0].pointer.registers, *b[0].pointer.registers)
    return upper


def combine_nine_products(
    asm: Asm, z: list[Cell], middle: Middle, words: Words
) -> list[Reg | Cell]:
    """a b = L_A + F V + (F + G_B - L_A) V^2 + G_B V^3 - M V. Returns its upper half.

    word of that half   0        1        2            3
                        |  F + G_B - L_A  |        G_B        |
    deferred carry of   F        M, G_B   the above    G_B
    """
    word = len(words.l2)
    half = 2 * word
    l_a, second_quarter, _, _ = split(z, half)
    f, g_b, g_carry = sum_f(asm, words, scratch=z[6 * word :])
    (f_carry,) = load(asm, "carry of F", f[half:])  # F is used twice, and so is its carry.
    is_positive = R1  # No other register is free.
    asm.clr(is_positive)
    sign_of_middle(asm, is_positive)
    m_a = each_with_mask(asm, asm.eor, middle.magnitude[:half], is_positive)
    for cell, m_byte, f_byte in zip(second_quarter, m_a, f[:half], strict=True):
        asm.adc(m_byte, f_byte)  # As `add_flipped`, but F is kept.
        store_byte(asm, cell, m_byte)
    add_flipped(asm, f[:half], middle.magnitude[half:], is_positive)
    asm.adc(f[half], is_positive)
    subtract(asm, f, l_a)
    m_carry = carry_of_middle(asm, middle, is_positive)
    asm.add(m_carry, g_carry)

    add(asm, f[:word], g_b[:word])
    asm.adc(m_carry, asm.zero)
    add_signed_byte(asm, f[:word], f_carry)
    asm.adc(m_carry, R0)
    n_stored = max(0, sum(isinstance(byte, Cell) for byte in g_b) - asm.pool.free_registers)
    stored = z[2 * half :][:n_stored]
    store(asm, stored, f[:n_stored])
    top = gather(asm, g_b)
    add(asm, f[word:], top[word:])
    upper = [*f[word:half], *top]
    add_carries(asm, upper, {0: m_carry, word: f[half], 2 * word: g_carry})
    return [*stored, *f[n_stored:word], *upper]  # The product fits, so nothing carried out.


def sum_f(asm: Asm, words: Words, scratch: list[Cell]) -> tuple[list[Reg], list[Reg | Cell], Reg]:
    """F, with a signed byte on top; G_B; and the deferred carry into G_B's upper word."""
    beta, delta, saved_l2, l3, h3, borrow = words
    add(asm, delta, l3)
    add(asm, l3, h3)
    asm.sbc(borrow, asm.zero)
    asm.neg(borrow)
    n_stored = max(0, len(h3) + 1 - asm.pool.free_registers)
    store(asm, scratch[:n_stored], h3[:n_stored])
    l2 = named("l2", gather(asm, saved_l2[::-1])[::-1])
    add(asm, delta, l2)

    asm.clr(R1)
    add(asm, [*l2, R1], beta[:-1])
    subtract(asm, [R1], beta[-1:])
    add_signed_byte(asm, delta, R1)  # -4 V < F < 4 V, so its signed top byte holds it.
    return [*l2, *delta], [*l3, *scratch[:n_stored], *h3[n_stored:]], borrow
