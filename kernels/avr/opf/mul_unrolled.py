"""z := a * b / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1,  by Karatsuba and then reduction.

The product T = a b goes to a frame on the stack, but for as much of its upper half as
Karatsuba leaves in registers. Reducing it takes 2n more byte products, all with u.

Requires  a, b: any n-byte values, least significant byte first; n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z, a and b may be the same buffers, for z is written last.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014), Algorithm 1. They loop over 32-bit words, interleave
          the reduction with the product, and add q p where we subtract it.
"""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Byte, point

from ..karatsuba.karatsuba import karatsuba_upper_half
from .reduction import montgomery_reduce, open_product


def opf_mul_unrolled(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        frame = open_product(asm, n)
        asm.keep_zero()

    with asm.phase("product"):
        upper: list[Byte] = [*karatsuba_upper_half(asm, frame.product, a, b)]
    montgomery_reduce(asm, frame, upper)
