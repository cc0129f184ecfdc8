"""Schoolbook multiplication, one row at a time."""

from pathlib import Path

from avrkit.targets.avr.kernel import Kernel

from .operand_scanning import operand_scanning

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
)
