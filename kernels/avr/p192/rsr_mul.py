"""z := a * b / 2^96 (mod p), p = 2^192 - 2^64 - 1: the reduction merged into Karatsuba.

In the range shifted representation (RSR) the stored X stands for X / 2^96, so a product
overflows its range at both ends, by 96 bits each. Split at V = 2^96, writing A for a lower half
and B for an upper one:

    L = a_A b_A       H = a_B b_B       M = (a_A - a_B)(b_A - b_B)
    T = L_A + L_B + H_A + H_B           L_A = l + 2^32 L'           G = H_B

Folding both ends inwards leaves

    a b / V  =  S  =  T + T V - M + G 2^64 - L' + l 2^32 - l 2^160    (mod p),

in which T is summed once and used twice. The 384-bit product is never formed. This holds however
the carries fall between the parts of L + V H = L_A + (T - L_A - G) V + G V^2.

Requires  a, b: any 24-byte values, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   a may equal b; z overlaps neither, for it is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    Park et al. (2021), Algorithm 3, in its order M, L, H. Departures: the two terms in l
          and the second final fold, which every input needs to be right and the paper's
          derivation leaves out; most of T is summed inside the products of L and H, which are
          never formed (blocks/karatsuba_sides.py, in place of Algorithm 2); the inner
          differences stay signed; and the carries between words are added by the first fold.
"""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_signed_byte, subtract
from avrkit.targets.avr.builder.memory import load, point, store
from avrkit.targets.avr.builder.registers import R1, Reg, named

from ..karatsuba.middle import carry_of_middle, sign_of_middle
from ..karatsuba.nine import nine_products
from ..karatsuba.outer import add_flipped
from ..karatsuba.sides import Sides
from .folds import fold_with_carries
from .rsr import merge


def p192_rsr_mul(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        z = point(asm, "Y", "z").cells(n)
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    l_a = z[:12]
    middle, sides = nine_products(asm, a, b, l_a, m_low=z[12:18], addresses=z[18:22], m_debt=z[22])
    with asm.phase("sum T"):
        t, g, g_carry = sum_t(asm, sides)
    with asm.phase("merge"):
        s, carries = merge(asm, t, g, l_a)
        asm.release(asm.zero)  # It is no longer needed, and no other register is free.
        is_positive = asm.pool.claim(asm.zero.number, "M > 0")
        sign_of_middle(asm, is_positive)
        add_flipped(asm, s[:n], middle.magnitude, is_positive)
        asm.adc(s[n], is_positive)
        carries |= {8 + 6: g_carry, 18: carry_of_middle(asm, middle, is_positive)}
    with asm.phase("fold"):
        # Each carry, and S[24], is the sum of at most 12 carries and borrows.
        fold_with_carries(asm, s[:n], s[n], carries)
    with asm.phase("store"):
        store(asm, z, s[:n])


def sum_t(asm: Asm, sides: Sides) -> tuple[list[Reg], list[Reg], Reg]:
    """T, with a signed 13th byte; G; and the signed carry into G's upper word. Changes C and r1.

    T = F + G = (beta + sigma, delta + sigma), where sigma = q + r + h is summed only once.
    """
    beta, q, delta, r, h, debt = sides
    sigma = [*q, R1]
    asm.clr(R1)
    add(asm, [*r, R1], h)
    (g_carry,) = load(asm, "carry of G", [R1])
    asm.sub(g_carry, debt)
    add(asm, sigma, named("G", r))
    named("sigma", q)

    add(asm, delta, sigma)
    add(asm, sigma, beta[:-1])
    subtract(asm, [R1], beta[-1:])
    asm.sub(R1, debt)
    asm.release(debt)
    add_signed_byte(asm, delta, R1)  # -8 W < T / W < 8 W, so its signed top byte holds it.
    return [*q, *delta], [*r, *h], g_carry
