"""Arithmetic modulo NIST's prime P-192."""

from avrkit.asm.kernel import Kernel

from .rsr_mul import p192_rsr_mul

KERNELS = (
    Kernel(
        name="p192_rsr_mul",
        title="P-192 in RSR: reduction merged into Karatsuba",
        reference="Park et al. (2021)",
        contract="rsr_mul",
        sizes=(192,),
        source=p192_rsr_mul,
    ),
)
