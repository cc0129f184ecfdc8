"""z := a + b (mod p), p = 2^192 - 2^64 - 1, in plain form or in RSR alike.

A carry out of the top is worth 2^64 + 1, so a fold adds it at bytes 0 and 8. That can carry
out once more, so there are two folds (sums.py).

Requires  a, b: any 24-byte values, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   Any: nothing is stored until everything has been loaded.
Timing    No branches. Addresses depend on the pointers only.
Source    The prime is from NIST (1999). The schedule is ours.
"""

from avrkit.builder import Asm, add

from .sums import sum_and_fold


def p192_add(asm: Asm, n: int) -> None:
    sum_and_fold(asm, n, add)
