"""z := a * b (mod p), p = 2^192 - 2^64 - 1: consecutive operand caching, then NIST's reduction.

The whole 384-bit product goes to the stack (operand_caching/consecutive_operand_caching.py, with
the largest cache) and is read back to be reduced, as in mul.py.

Requires  a, b: any 24-byte values, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu et al. (2016), with caching, as Park et al. (2021) describe it. Only the
          pairing of the two methods is theirs: the rows are inferred, and the reduction's
          schedule is ours.
"""

from avrkit.builder import Asm, point

from ..operand_caching.cached_rows import LARGEST_CACHE
from ..operand_caching.consecutive_operand_caching import consecutive_rows
from .reduction import reduced_into_z


def p192_mul_coc(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        a, b = point(asm, "Z", "a"), point(asm, "X", "b")
    with reduced_into_z(asm) as product:
        consecutive_rows(asm, product, a.cells(n), b.cells(n), LARGEST_CACHE)
        asm.release(*a.registers, *b.registers)
