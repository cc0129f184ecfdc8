"""The hybrid method: columns of words, and rows within a word."""

from avrkit.targets.avr.kernel import Kernel

from .hybrid import hybrid

KERNELS = (
    Kernel(
        name="hybrid",
        title="Hybrid: columns of words, rows within a word",
        reference="Gura et al. (2004); Scott and Szczechowiak (2007)",
        contract="mul",
        sizes=range(16, 257, 8),
        source=hybrid,
    ),
)
