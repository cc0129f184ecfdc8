"""z := a + b  (mod p),  p = u * 2^(8n-16) + 1,  in one pass.

The top bytes of a and b settle whether to subtract p twice, once or not at all.

Requires  a, b: any n-byte values, least significant byte first; n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z, a and b may be the same buffers.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014). They decide by the carry out of all n bytes, so their
          result and ours may differ by p.
"""

from avrkit.targets.avr.builder.asm import Asm

from .sums import corrected_sum, minus, plus


def opf_add_unrolled(asm: Asm, n: int) -> None:
    corrected_sum(asm, n, join=plus, correct=minus)
