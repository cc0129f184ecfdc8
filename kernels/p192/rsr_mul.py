"""z := a * b / 2^96 (mod p), p = 2^192 - 2^64 - 1: the reduction merged into Karatsuba.

In the range shifted representation (RSR) the stored X stands for X / 2^96, so a product
overflows its range at both ends, by 96 bits each. Split at V = 2^96, writing A for a lower half
and B for an upper one:

    L = a_A b_A       H = a_B b_B       M = (a_A - a_B)(b_A - b_B)
    T = L_A + L_B + H_A + H_B           L_A = l + 2^32 L'

Folding both ends inwards leaves

    a b / V  =  S  =  T + T V - M + H_B 2^64 - L' + l 2^32 - l 2^160    (mod p),

in which T is summed once and used twice. The 384-bit product is never formed.

Requires  a, b: any 24-byte values, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Park et al. (2021), Algorithm 3, in its order M, L, H. Departures: the two terms in l
          and the second final fold, which every input needs to be right and the paper's
          derivation leaves out; T is summed after H, not partly during L (Algorithm 2); and
          the inner Karatsuba keeps its differences signed.
"""

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add
from avrkit.asm.memory import close_frame, load, open_frame, point, push, split, store

from ..blocks.karatsuba_inner import karatsuba_inner
from ..blocks.karatsuba_outer import middle_product, subtract_middle
from ..blocks.p192_folds import fold_twice
from ..blocks.p192_rsr import merge


def p192_rsr_mul(asm: Asm, n: int) -> None:
    half = n // 2
    with asm.phase("entry"):
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        z_address = push(asm, asm.arguments["z"])
        frame = open_frame(asm, "Y", 5 * half)
        m_a, m_b, l_a, l_b, h_a = split(frame, half)
        asm.keep_zero()

    upper = middle_product(asm, a, b, scratch=l_a + l_b, low_to=m_a)
    with asm.phase("M"):
        store(asm, m_b, upper)
    with asm.phase("L"):
        store(asm, l_b, karatsuba_inner(asm, a[:half], b[:half], low_to=l_a))
    with asm.phase("H"):
        h_b = karatsuba_inner(asm, a[half:], b[half:], low_to=h_a)
    asm.release(*a[0].pointer.registers, *b[0].pointer.registers)

    with asm.phase("sum T"):
        t = load(asm, "T", [*h_a, asm.zero])  # Four 12-byte terms: the 13th byte is at most 3.
        for term in (h_b, l_a, l_b):
            add(asm, t, term)
    with asm.phase("merge"):
        s = merge(asm, t, h_b, l_a)
        subtract_middle(asm, s, m_a + m_b)
    with asm.phase("fold"):
        # -2^192 + 2^160 <= S < 4 * 2^192 + 2^161, because L + H - M lies in [0, 2 V^2).
        fold_twice(asm, s[:n], s[n])
    with asm.phase("store"):
        close_frame(asm, frame)
        store(asm, point(asm, "Y", "z", z_address).cells(n), s[:n])
