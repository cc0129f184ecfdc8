"""z := a^2 / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1,  by Karatsuba and then reduction.

The square T = a^2 goes to a frame on the stack, but for as much of its upper half as fits the
registers. Reducing it takes 2n more byte products, all with u.

Requires  a: any n-byte value, least significant byte first; n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z may be the same buffer as a, for z is written last.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014). They loop over 32-bit words, interleave the reduction
          with the square, and add q p where we subtract it.
"""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import point

from .reduction import montgomery_reduce, open_product
from .square import square


def opf_sqr_unrolled(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        a = point(asm, "Z", "a").cells(n)
    with asm.phase("set up"):
        frame = open_product(asm, n)
        asm.keep_zero()
    with asm.phase("square"):
        upper = square(asm, frame.product, a)
    montgomery_reduce(asm, frame, upper)
