"""The schoolbook method, by rows."""

from avrkit.targets.msp430.kernel import Kernel

from .operand_scanning import operand_scanning

KERNELS = (
    Kernel(
        name="operand_scanning",
        title="Schoolbook: one row at a time, with MPY",
        reference="Seo and Kim (2014)",
        contract="mul",
        sizes=range(32, 257, 32),
        source=operand_scanning,
    ),
)
