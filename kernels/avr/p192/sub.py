"""z := a - b (mod p), p = 2^192 - 2^64 - 1, in plain form or in RSR alike.

A borrow out of the top is worth 2^64 + 1, so a fold subtracts it at bytes 0 and 8. That can borrow
out once more, so there are two folds (sums.py).

Requires  a, b: any 24-byte values, least significant byte first.
Ensures   z < 2^192. z is congruent, but may be p or more.
Overlap   Any: nothing is stored until everything has been loaded.
Timing    No branches. Addresses depend on the pointers only.
Source    The prime is from NIST (1999). The schedule is ours.
"""

from avrkit.builder import Asm, subtract

from .sums import sum_and_fold


def p192_sub(asm: Asm, n: int) -> None:
    sum_and_fold(asm, n, subtract)
