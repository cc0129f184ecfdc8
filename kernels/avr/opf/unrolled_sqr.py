"""z := a^2 / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1,  by Karatsuba and then reduction.

The square takes one level of Karatsuba, as in squaring/karatsuba.py. Split at V = 2^(4n), writing
A for a lower half and B for an upper one:

    L = a_A^2       H = a_B^2       M = |a_B - a_A|^2       G = H + L_B
    a^2 = L_A + (L_A + G_A - M_A) V + (G_A + G_B - M_B) V^2 + G_B V^3.

It is summed in the four quarters of a frame on the stack:

    after                the frame's quarters      registers
    square: L            L_A  -    -    -          L_B
    square: H            L_A  -    G_A  G_B        a_B
    square: difference   L_A  -    G_A  G_B        |a_B - a_A|
    square: M            a^2's lower half          its upper half, as far as it fits
    subtract q u         (a^2 - q p) / 2^(8n), for Montgomery's quotient q; C is its sign
    add p if negative    z

Y points at the frame, and one register holds zero. Z points at a until the difference is taken.
The T flag is not used. unrolled_reduction.py explains the last two phases, and `opf_sqr` in
model.py takes the same steps on plain integers.

Requires  a: any n-byte value, least significant byte first; n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z may be the same buffer as a, for z is written last.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014). They loop over 32-bit words, interleave the reduction
          with the square, and add q p where we subtract it.
"""

from avrkit.builder import Asm, point, square

from .unrolled_reduction import montgomery_reduce, open_product_frame


def opf_sqr_unrolled(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        a = point(asm, "Z", "a").cells(n)
    with asm.phase("set up"):
        frame = open_product_frame(asm, n)
        asm.keep_zero()
    with asm.phase("square"):
        _, upper = square(asm, frame.product, a, keep=n)
    montgomery_reduce(asm, frame, upper)
