"""z := a^2 / 2^96 (mod p), p = 2^192 - 2^64 - 1: the reduction merged into Karatsuba squaring.

The sum S is that of rsr_mul.py, with L = a_A^2, H = a_B^2 and M = |a_A - a_B|^2, which needs no
sign, so the T flag is not used. The three squares are those of squaring/karatsuba.py. model.py
takes the same steps on integers. Z points to z, and Y to a until the end of phase H.

    after        the registers hold           the stack holds, top first   z holds
    difference   |a_A - a_B|                  nothing
    M            nothing                      M_B                          M_A
    L            L_B                          M_B                          M_A, L_A
    H            G_B                          G_A; M_B                     M_A, L_A
    sum T        T and G_B                    M_B                          M_A, L_A
    merge        S and two deferred carries   nothing
    fold         the result

Requires  a: any 24-byte value, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   z does not overlap a, and is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    The multiplication of Park et al. (2021), with both operands equal. The schedule is ours.
"""

from itertools import chain

from avrkit.builder import Asm, add, load, point, push, store, subtract
from avrkit.targets.avr.builder.chains import cleared
from avrkit.targets.avr.builder.memory import split
from avrkit.targets.avr.builder.products.signs import absolute_difference
from avrkit.targets.avr.builder.products.squares import Square, store_parts

from .rsr_reduction import fold_with_carries, merge


def p192_rsr_sqr(asm: Asm, n: int) -> None:
    half = n // 2
    with asm.phase("entry"):
        z = point(asm, "Z", "z").cells(n)
        a = point(asm, "Y", "a").cells(n)
        m_a, l_a = split(z, half)
    with asm.phase("set up"):
        asm.keep_zero()

    with asm.phase("difference"):
        difference, is_negative = absolute_difference(asm, a[:half], a[half:])
        asm.release(is_negative)
    with asm.phase("M"):
        middle = Square(asm, difference)
        store_parts(asm, m_a, middle.next_half())
        m_b = push(asm, list(chain(*middle.next_half())))
    with asm.phase("L"):
        low = Square(asm, a[:half])
        store_parts(asm, l_a, low.next_half())
        l_b = list(chain(*low.next_half()))
    with asm.phase("H"):
        high = Square(asm, a[half:])  # G = H + L_B <= (V - 1)^2 + V - 1 fits.
        # G_A is pushed as its bytes appear, so its high byte ends up on top.
        g_a = [byte for part in high.next_half(plus=l_b) for byte in push(asm, part[::-1])[::-1]]
        g_b = list(chain(*high.next_half()))
        asm.release(*a[0].pointer.registers)

    with asm.phase("sum T"):
        t = load(asm, "T", g_a[::-1])[::-1] + cleared(asm, f"T[{half}]")
        for term in (g_b, l_a):
            add(asm, t, term)
    with asm.phase("merge"):
        s, carries = merge(asm, t, g_b, l_a)
        subtract(asm, s, [*m_a, *m_b])
    with asm.phase("fold"):
        result = fold_with_carries(asm, s, carries)  # -2 <= S[24] <= 3.
    with asm.phase("store"):
        store(asm, z, result)
