"""Multiplication of whole numbers."""

from avrkit.asm.kernel import Kernel

from .karatsuba import karatsuba
from .operand_scanning import operand_scanning
from .product_scanning import product_scanning

KERNELS = (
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
        name="karatsuba",
        title="Subtractive Karatsuba: three half-size products, not four",
        reference="Hutter and Schwabe (2014)",
        contract="mul",
        sizes=(32, 48, 64, 80, 96, 112, 128, 144, 160, 192, 224, 256),
        source=karatsuba,
    ),
)
