"""Two shapes that have generators of their own, with registers placed for just that shape."""

from avrkit.builder import Asm
from avrkit.spec.primes import OPF_U

from ..opf import UNROLLED_BITS
from ..opf.unrolled_mul import opf_mul_unrolled
from ..opf.unrolled_sqr import opf_sqr_unrolled
from ..p192.rsr_mul import p192_rsr_mul
from ..p192.rsr_sqr import p192_rsr_sqr
from .job import Job, Outlook

_ALWAYS_TRIED = 0  # As an estimate.


def has_rsr_shape(n: int, p: int) -> bool:
    """Whether it has 24 bytes, and a carry out of them is worth 2^64 + 1."""
    return n == 24 and (256**n - 2**64 - 1) % p == 0


def merged_rsr(asm: Asm, job: Job) -> None:
    (p192_rsr_mul if "b" in asm.arguments else p192_rsr_sqr)(asm, job.n)


def merged_rsr_outlook(job: Job) -> Outlook:
    if not has_rsr_shape(job.n, job.p) or job.shift != 4 * job.n:
        return Outlook(None, "it needs 192 bits, a shift of 96, and 2^192 = 2^64 + 1 (mod p)")
    return Outlook(_ALWAYS_TRIED, "one sum serves twice, and the whole product is never formed")


def has_opf_shape(n: int, p: int) -> bool:
    u, low = divmod(p, 256 ** (n - 2))
    return 8 * n in UNROLLED_BITS and u in OPF_U and low == 1


def opf(asm: Asm, job: Job) -> None:
    (opf_mul_unrolled if "b" in asm.arguments else opf_sqr_unrolled)(asm, job.n)


def opf_outlook(job: Job) -> Outlook:
    if not has_opf_shape(job.n, job.p) or job.shift != 8 * job.n:
        sizes = ", ".join(map(str, UNROLLED_BITS))
        needs = f"p = u * 2^(bits - 16) + 1 in Montgomery form, and bits from {sizes}"
        return Outlook(None, f"it needs {needs}")
    return Outlook(_ALWAYS_TRIED, f"{2 * job.n} byte products, a free quotient, and a masked p")
