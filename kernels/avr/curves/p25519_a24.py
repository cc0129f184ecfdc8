"""z := 121666 a + b  (mod p), p = 2^255 - 19: the step of X25519's doubling that has its constant.

Requires  a, b: any 32-byte values, least significant byte first.
Ensures   z < 2^256. z is congruent, but may be p or more.
Overlap   z overlaps neither operand.
Timing    No branches. Addresses depend on the pointers only.
Source    Bernstein (2006) for the curve. The schedule is that of `fold`.
"""

from avrkit.builder import Asm, Term, fold, point


def p25519_a24(asm: Asm, n: int) -> None:
    assert asm.contract.modulus
    with asm.phase("entry"):
        z, a, b = (point(asm, letter, name).cells(n) for letter, name in ("Yz", "Za", "Xb"))
        asm.keep_zero()
    fold(asm, z, asm.contract.modulus, Term(a, times=asm.contract.factor), b)
