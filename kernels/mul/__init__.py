"""Multiplication of whole numbers."""

from pathlib import Path

from avrkit.asm.kernel import Kernel

from .consecutive_operand_caching import consecutive_operand_caching
from .hybrid import hybrid
from .karatsuba import KARATSUBA_SIZES, karatsuba
from .operand_caching import operand_caching
from .operand_scanning import operand_scanning
from .product_scanning import product_scanning

_HERE = Path(__file__).parent

KERNELS = (
    Kernel(
        name="c_schoolbook",
        title="Schoolbook in plain C: the compiler's baseline",
        reference="the schoolbook method, as in Seo and Kim (2014)",
        contract="mul",
        sizes=range(32, 513, 32),
        source=_HERE / "c_schoolbook.c",
    ),
    Kernel(
        name="operand_scanning",
        title="Schoolbook: one row at a time",
        reference="the schoolbook method, as in Seo and Kim (2014)",
        contract="mul",
        sizes=range(16, 513, 8),
        source=operand_scanning,
    ),
    Kernel(
        name="product_scanning",
        title="Product scanning: one column at a time",
        reference="Comba (1990)",
        contract="mul",
        sizes=range(16, 513, 8),
        source=product_scanning,
    ),
    Kernel(
        name="hybrid",
        title="Hybrid: columns of words, rows within a word",
        reference="Gura et al. (2004); Scott and Szczechowiak (2007)",
        contract="mul",
        sizes=range(16, 257, 8),
        source=hybrid,
    ),
    Kernel(
        name="operand_caching",
        title="Operand caching: columns within L-shaped rows",
        reference="Hutter and Wenger (2011)",
        contract="mul",
        sizes=range(16, 257, 8),
        source=operand_caching,
    ),
    Kernel(
        name="consecutive_operand_caching",
        title="Consecutive operand caching: the cache outlives its row",
        reference="Seo and Kim (2012)",
        contract="mul",
        sizes=range(16, 257, 8),
        source=consecutive_operand_caching,
    ),
    Kernel(
        name="karatsuba",
        title="Subtractive Karatsuba: three half-size products, not four",
        reference="Hutter and Schwabe (2014)",
        contract="mul",
        sizes=KARATSUBA_SIZES,
        source=karatsuba,
    ),
)
