"""z := a * b / 2^shift, a^2 / 2^shift, a + b or a - b  (mod p), with p built into the code.

A stored X stands for X / 2^shift, so sums and differences are the same at every shift. To bring x
into that form, multiply it by 2^(2 shift) mod p; to bring it out, multiply it by 1.

plan.py chooses the shift and the reduction from the shape of p. `avrkit plan` shows its reasons.

Requires  a, b: any n-byte values, least significant byte first; 8 <= n <= 32. p is odd.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z, a and b may be the same buffers. The exception is a product or a square whose fold is
          merged into Karatsuba, as for P-192 at a shift of 96: there z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Solinas (1999) for folds, Montgomery (1985), and Park et al. (2021) for shifted folds.
          The schedules are ours.
"""

from collections.abc import Callable
from functools import partial

from avrkit.builder import Asm

from ..opf.unrolled_add_sub import opf_add_unrolled, opf_sub_unrolled
from ..p192.add import p192_add
from ..p192.sub import p192_sub
from .plan import choose, count_cycles
from .sums import has_spare_bit, slack, sum_by_fold, sum_with_slack, sum_with_spare_bit
from .tuned import has_opf_shape, has_rsr_shape


def field_mul(asm: Asm, n: int) -> None:
    _product(asm, n)


def field_sqr(asm: Asm, n: int) -> None:
    _product(asm, n)


def field_add(asm: Asm, n: int) -> None:
    _sum(asm, n, 1)


def field_sub(asm: Asm, n: int) -> None:
    _sum(asm, n, -1)


def _product(asm: Asm, n: int) -> None:
    assert asm.contract.modulus
    method, job, _ = choose(n, asm.contract.modulus, asm.contract.shift)
    method.generate(asm, job)


def _sum(asm: Asm, n: int, sign: int) -> None:
    """By the fastest of the generators that suit p."""
    p = asm.contract.modulus
    assert p
    generators: list[Callable[[Asm, int], None]] = [partial(sum_by_fold, sign=sign, p=p)]
    if has_spare_bit(n, p):
        generators.append(partial(sum_with_spare_bit, sign=sign, p=p))
    if d := slack(n, p):
        generators.append(partial(sum_with_slack, sign=sign, d=d))
    if has_rsr_shape(n, p):
        generators.append(p192_add if sign > 0 else p192_sub)
    if has_opf_shape(n, p):
        generators.append(opf_add_unrolled if sign > 0 else opf_sub_unrolled)
    min(generators, key=lambda each: count_cycles(asm.contract, each, n))(asm, n)
