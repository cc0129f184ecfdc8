"""z := a * b / 2^96 (mod p), p = 2^192 - 2^64 - 1: the reduction merged into Karatsuba.

In the range shifted representation (RSR) the stored X stands for X / 2^96, so a product
overflows its range at both ends, by 96 bits each. Split at V = 2^96, writing A for a lower half
and B for an upper one:

    L = a_A b_A       H = a_B b_B       M = (a_A - a_B)(b_A - b_B)       G = H + L_B
    T = L_A + G_A + G_B                 L_A = l + 2^32 L'

Modulo p, V^2 = 2^64 + 1 and 1 / V = V - 2^-32, and 2^-32 = 2^160 - 2^32. These fold both ends in:

    a b / V  =  S  =  T + T V - M + G_B 2^64 - L' + l 2^32 - l 2^160    (mod p).

T is summed once and used twice, and the 384-bit product is never formed. Any G_A + G_B V = G will
do, so no carry need pass between the two. model.py takes the same steps on integers.

Up to the end of phase H, see products/two_levels.py. The T flag (not the sum T) says if M > 0.

    after    the registers hold           the stack holds       z holds
    sum T    T, G_B and G_B's carry       most of |M|           L_A, and the rest of |M|
    merge    S and four deferred carries  nothing
    fold     the result

Requires  a, b: any 24-byte values, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   a may equal b; z overlaps neither, for it is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    Park et al. (2021), Algorithm 3, in its order M, L, H. Departures: the two terms in l
          and the second fold, which the paper's derivation leaves out; G_B for its H_B; most of T
          is summed inside the products of L and H, in place of Algorithm 2; the lowest level's
          differences stay signed; and the carries between words are added by the first fold.
"""

from avrkit.builder import R1, Asm, add, load, point, store, subtract
from avrkit.targets.avr.builder.chains import add_signed_byte
from avrkit.targets.avr.builder.memory import gather
from avrkit.targets.avr.builder.products.signs import add_flipped
from avrkit.targets.avr.builder.products.two_levels import (
    Words,
    carry_of_middle,
    nine_products,
    sign_of_middle,
)
from avrkit.targets.avr.builder.registers import Reg, named

from .rsr_reduction import AT_2_64, fold_with_carries, merge


def p192_rsr_mul(asm: Asm, n: int) -> None:
    word = n // 4
    with asm.phase("entry"):
        z = point(asm, "Y", "z").cells(n)
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    middle, words = nine_products(asm, z, a, b)
    with asm.phase("sum T"):
        t, g_b, g_carry = sum_t(asm, words)
    with asm.phase("merge"):
        s, carries = merge(asm, t, g_b, l_a=z[: 2 * word])
        carries[AT_2_64 + word] = g_carry  # G_B starts at 2^64, and this goes into its upper word.
        asm.release(asm.zero)  # It is no longer needed, and no other register is free.
        is_positive = asm.pool.claim(asm.zero.number, "M > 0")
        sign_of_middle(asm, is_positive)
        add_flipped(asm, s[:n], middle.magnitude, is_positive)
        asm.adc(s[n], is_positive)
        carries[3 * word] = carry_of_middle(asm, middle, is_positive)  # At W^3.
    with asm.phase("fold"):
        result = fold_with_carries(asm, s, carries)  # Each sums at most 12 carries and borrows.
    with asm.phase("store"):
        store(asm, z, result)


def sum_t(asm: Asm, words: Words) -> tuple[list[Reg], list[Reg], Reg]:
    """T, with a signed 13th byte; G_B; and the deferred carry into its upper word. Changes C, r1.

    T = F + G_B = (beta + sigma) + (delta + sigma - borrow) W, where sigma = l2 + l3 + h3.
    """
    beta, delta, saved_l2, l3, h3, borrow = words
    l2 = gather(asm, saved_l2[::-1])[::-1]
    sigma = [*l2, R1]
    asm.clr(R1)
    add(asm, [*l3, R1], h3)
    (g_carry,) = load(asm, "carry of G_B", [R1])
    asm.sub(g_carry, borrow)
    add(asm, sigma, named("G_B", l3))
    named("sigma", l2)

    add(asm, delta, sigma)
    add(asm, sigma, beta[:-1])
    subtract(asm, [R1], beta[-1:])
    asm.sub(R1, borrow)
    asm.release(borrow)
    add_signed_byte(asm, delta, R1)  # -8 V < T < 8 V, so its signed top byte holds it.
    return [*l2, *delta], [*l3, *h3], g_carry
