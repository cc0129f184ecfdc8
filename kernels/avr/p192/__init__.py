"""Arithmetic modulo NIST's prime P-192."""

from avrkit.targets.avr.kernel import Kernel

from .add import p192_add
from .mul import p192_mul
from .mul_coc import p192_mul_coc
from .reduce import p192_reduce
from .rsr_mul import p192_rsr_mul
from .rsr_sqr import p192_rsr_sqr
from .sub import p192_sub

KERNELS = (
    Kernel(
        name="p192_reduce",
        title="P-192: NIST's reduction alone",
        reference="NIST (1999)",
        contract="p192_reduce",
        sizes=(192,),
        source=p192_reduce,
    ),
    Kernel(
        name="p192_mul_coc",
        title="P-192: consecutive operand caching, then NIST's reduction",
        reference="Liu et al. (2016)",
        contract="p192_mul",
        sizes=(192,),
        source=p192_mul_coc,
    ),
    Kernel(
        name="p192_mul",
        title="P-192: Karatsuba, then NIST's reduction",
        reference="Liu et al. (2016)",
        contract="p192_mul",
        sizes=(192,),
        source=p192_mul,
    ),
    Kernel(
        name="p192_rsr_mul",
        title="P-192 in RSR: reduction merged into Karatsuba",
        reference="Park et al. (2021)",
        contract="rsr_mul",
        sizes=(192,),
        source=p192_rsr_mul,
    ),
    Kernel(
        name="p192_rsr_sqr",
        title="P-192 in RSR: reduction merged into Karatsuba squaring",
        reference="Park et al. (2021)",
        contract="rsr_sqr",
        sizes=(192,),
        source=p192_rsr_sqr,
    ),
    Kernel(
        name="p192_add",
        title="P-192: addition, with two folds",
        reference="NIST (1999)",
        contract="p192_add",
        sizes=(192,),
        source=p192_add,
    ),
    Kernel(
        name="p192_sub",
        title="P-192: subtraction, with two folds",
        reference="NIST (1999)",
        contract="p192_sub",
        sizes=(192,),
        source=p192_sub,
    ),
)
