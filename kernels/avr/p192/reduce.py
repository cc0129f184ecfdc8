"""z := a (mod p), p = 2^192 - 2^64 - 1: NIST's reduction alone.

The upper three 64-bit words of a are added back into the lower three, with no multiplication
(reduction.py). That leaves a carry of up to 3, which is folded in, and then the carry
out of that fold.

Requires  a: any 48-byte value, least significant byte first. It need not be a product.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   z does not overlap a.
Timing    No branches. Addresses depend on the pointers only.
Source    NIST (1999). Departures: the sum of words 3 and 5 is computed once and used twice, and
          two folds take the place of subtracting p until the result fits.
"""

from avrkit.builder import Asm, point, store

from .reduction import fold_twice, sum_words


def p192_reduce(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        z = point(asm, "X", "z").cells(n)
        a = point(asm, "Z", "a")
    with asm.phase("set up"):
        asm.keep_zero()

    with asm.phase("sum words"):
        s, carry = sum_words(asm, a.cells(2 * n))
        asm.release(*a.registers)
    with asm.phase("fold"):
        fold_twice(asm, s, carry)
    with asm.phase("store"):
        store(asm, z, s)
