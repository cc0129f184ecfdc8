"""z := a * b by subtractive Karatsuba, to a chosen `depth`.

A *level* splits at V = 2^(4n), writing A for a lower half and B for an upper one:

    L = a_A b_A       H = a_B b_B       M = (a_A - a_B)(b_A - b_B)       G = H + L_B
    a b = L + (L + H - M) V + H V^2
        = L_A + (L_A + G_A) V + (G_A + G_B) V^2 + G_B V^3 - M V.

So L_B + H_A is summed once, in G, and used twice. With more levels to go, each of L, H and M is
split in turn. The lowest level multiplies by rows, so there are 3^depth (n / 2^depth)^2 byte
products. model.py takes the same steps on integers.

Other kernels use this product too, so its code is in avrkit/targets/avr/builder/products/. Start
at karatsuba_product.py. The headers of one_level.py, two_levels.py and many_levels.py say
what the registers, the T flag and the stack hold between phases.

Requires  a, b: any n-byte values, least significant byte first; n <= 32.
          2^depth divides n, into pieces of at most 10 bytes.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither, for it is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    Hutter and Schwabe (2014). The schedule is ours: above the lowest level M comes first,
          and the lowest keeps its differences signed. The default depth is the fastest here,
          which need not be theirs.
"""

from avrkit.builder import Asm, point
from avrkit.targets.avr.builder.products.karatsuba_product import karatsuba_product


def karatsuba(asm: Asm, n: int, *, depth: int | None = None) -> None:
    with asm.phase("entry"):
        z = point(asm, "Y", "z").cells(2 * n)
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()
    karatsuba_product(asm, z, a, b, depth)
