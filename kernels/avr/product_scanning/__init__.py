"""Multiplication one column at a time."""

from avrkit.targets.avr.kernel import Kernel

from .product_scanning import product_scanning

KERNELS = (
    Kernel(
        name="product_scanning",
        title="Product scanning: one column at a time",
        reference="Comba (1990)",
        contract="mul",
        sizes=range(16, 513, 8),
        source=product_scanning,
    ),
)
