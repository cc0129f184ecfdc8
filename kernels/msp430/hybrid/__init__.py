"""The hybrid method: columns of blocks, and rows within a block."""

from avrkit.targets.msp430.kernel import Kernel

from .hybrid import hybrid

KERNELS = (
    Kernel(
        name="hybrid",
        title="Hybrid: columns of blocks, rows within a block",
        reference="Gura et al. (2004); Szczechowiak et al. (2009)",
        contract="mul",
        sizes=range(32, 257, 32),
        source=hybrid,
    ),
)
