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
        includes=(BLOCKS / "words.inc", BLOCKS / "opf_montgomery.inc"),
    ),
    Kernel(
        name="opf_sqr",
        title="Montgomery squaring over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_sqr",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_sqr.S",
        includes=(BLOCKS / "words.inc", BLOCKS / "word_squares.inc", BLOCKS / "opf_montgomery.inc"),
    ),
    Kernel(
        name="opf_add",
        title="Incomplete addition over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_add",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_add.S",
        includes=(BLOCKS / "opf_sum.inc", BLOCKS / "ripple.inc"),
    ),
    Kernel(
        name="opf_sub",
        title="Incomplete subtraction over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_sub",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_sub.S",
        includes=(BLOCKS / "opf_sum.inc", BLOCKS / "ripple.inc"),
    ),
    Kernel(
        name="opf_mul16",
        title="Multiplication by a 16-bit constant over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_mul16",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_mul16.S",
        includes=(BLOCKS / "ripple.inc",),
    ),
    Kernel(
        name="opf_inv",
        title="Binary inversion over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_inv",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_inv.S",
        constant_time=False,
    ),
)
