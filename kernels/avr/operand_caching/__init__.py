"""Multiplication with part of each factor kept in registers."""

from avrkit.targets.avr.kernel import Kernel

from .consecutive_operand_caching import consecutive_operand_caching
from .operand_caching import operand_caching

KERNELS = (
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
)
