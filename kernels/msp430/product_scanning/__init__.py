"""Product scanning, with the multiplier's own accumulator."""

from avrkit.targets.msp430.kernel import Kernel

from .product_scanning import product_scanning

KERNELS = (
    Kernel(
        name="product_scanning",
        title="Product scanning: one column at a time, with MAC",
        reference="Comba (1990); Gouvêa and López (2009)",
        contract="mul",
        sizes=range(32, 257, 32),
        source=product_scanning,
    ),
)
