"""Arithmetic in optimal prime fields, p = u * 2^k + 1."""

from pathlib import Path

from avrkit.asm.kernel import Kernel

from ..blocks import BLOCKS

_HERE = Path(__file__).parent

KERNELS = (
    Kernel(
        name="opf_mul",
        title="Montgomery multiplication over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_mul",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_mul.S",
        includes=(BLOCKS / "words.inc",),
    ),
)
