"""z := a * b / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1,  by Karatsuba and then reduction.

    phase                what it leaves
    set up               a frame on the stack, with z's address; Y points at it, X at a and Z at b
    product              a b, in the frame; but its upper half (n > 24: top quarter) is in registers
    subtract q u         (a b - q p) / 2^(8n), for Montgomery's quotient q; C is its sign
    add p if negative    z

One register holds zero throughout. Only Karatsuba uses the T flag. unrolled_reduction.py draws the
frame, and `opf_mul` in model.py takes the same steps on plain integers.

Requires  a, b: any n-byte values, least significant byte first; n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z, a and b may be the same buffers, for z is written last.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014), Algorithm 1. They loop over 32-bit words, interleave
          the reduction with the product, and add q p where we subtract it.
"""

from avrkit.builder import Asm, karatsuba, point

from .unrolled_reduction import montgomery_reduce, open_product_frame


def opf_mul_unrolled(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        frame = open_product_frame(asm, n)
        asm.keep_zero()

    with asm.phase("product"):
        _, upper = karatsuba(asm, frame.product, a, b, keep=n)
    montgomery_reduce(asm, frame, upper)
