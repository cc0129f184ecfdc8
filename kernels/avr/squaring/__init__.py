"""Squaring of whole numbers."""

from avrkit.targets.avr.kernel import Kernel

from .carry_catcher import sqr_carry_catcher
from .karatsuba import sqr_karatsuba
from .lazy_doubling import sqr_lazy_doubling
from .operand_scanning import sqr_operand_scanning
from .sliding_block import sqr_sliding_block

KERNELS = (
    Kernel(
        name="sqr_operand_scanning",
        title="Squaring by rows, doubled afterwards",
        reference="Yang et al., as in Seo and Kim (2014)",
        contract="sqr",
        sizes=range(16, 257, 8),
        source=sqr_operand_scanning,
    ),
    Kernel(
        name="sqr_carry_catcher",
        title="Carry-catcher squaring: double every cross product",
        reference="Scott and Szczechowiak (2007)",
        contract="sqr",
        sizes=range(16, 257, 8),
        source=sqr_carry_catcher,
    ),
    Kernel(
        name="sqr_lazy_doubling",
        title="Lazy doubling: double once in each column",
        reference="Lee et al. (2013)",
        contract="sqr",
        sizes=range(16, 257, 8),
        source=sqr_lazy_doubling,
    ),
    Kernel(
        name="sqr_sliding_block",
        title="Sliding block doubling: double once, at the end",
        reference="Seo et al. (2013)",
        contract="sqr",
        sizes=range(16, 257, 8),
        source=sqr_sliding_block,
    ),
    Kernel(
        name="sqr_karatsuba",
        title="Karatsuba squaring: three half-size squares",
        reference="Hutter and Schwabe (2014)",
        contract="sqr",
        sizes=range(32, 257, 32),
        source=sqr_karatsuba,
    ),
)
