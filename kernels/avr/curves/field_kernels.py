"""z := 121666 a + b, or a alone  (mod p): what curves need beside the generated field kernels.

The first is the step of X25519's doubling that has its constant. The second reduces a whole
product, so that any plain multiplication can serve a curve.

Requires  a, b: any values, least significant byte first. They have n bytes, but a product has 2n.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z overlaps no operand.
Timing    No branches. Addresses depend on the pointers only.
Source    Solinas (1999). The schedule is that of `fold`.
"""

from avrkit.builder import Asm, Term, fold, point


def multiple_and_sum(asm: Asm, n: int) -> None:
    assert asm.contract.modulus
    with asm.phase("entry"):
        z, a, b = (point(asm, letter, name).cells(n) for letter, name in ("Yz", "Za", "Xb"))
        asm.keep_zero()
    fold(asm, z, asm.contract.modulus, Term(a, times=asm.contract.factor), b)


def reduction(asm: Asm, n: int) -> None:
    assert asm.contract.modulus
    with asm.phase("entry"):
        z, a = point(asm, "Y", "z").cells(n), point(asm, "Z", "a").cells(2 * n)
        asm.keep_zero()
    fold(asm, z, asm.contract.modulus, a)
