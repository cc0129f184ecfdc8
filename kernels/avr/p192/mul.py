"""z := a * b (mod p), p = 2^192 - 2^64 - 1: Karatsuba, and then NIST's reduction.

The whole 384-bit product goes to a frame on the stack (karatsuba/karatsuba.py), and is read back
to be reduced (reduction.py). p192_rsr_mul avoids those stores and loads. model.py takes the same
steps on integers.

Y points to the frame, and z's address waits on the stack beneath it. While Karatsuba runs, the
registers, the T flag and the rest of the stack are as in products/two_levels.py, with the frame
for its z. After that T is not used.

    after       the registers hold       the frame holds
    combine     nothing                  a b
    sum words   S, and its carry
    fold        the result

Requires  a, b: any 24-byte values, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu et al. (2016), with Karatsuba, as Park et al. (2021) describe it. Only the
          pairing of the two methods is theirs: the schedule of each is ours.
"""

from avrkit.builder import Asm, karatsuba, point

from .reduction import reduced_into_z


def p192_mul(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with reduced_into_z(asm) as product:
        karatsuba(asm, product, a, b, keep=0)
