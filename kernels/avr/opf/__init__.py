"""Arithmetic in optimal prime fields, p = u * 2^k + 1."""

from pathlib import Path

from avrkit.targets.avr.kernel import Kernel

from ..common import COMMON
from .add_unrolled import opf_add_unrolled
from .mul16_unrolled import opf_mul16_unrolled
from .mul_unrolled import opf_mul_unrolled
from .prime import OPF_UNROLLED_SIZES
from .sqr_unrolled import opf_sqr_unrolled
from .sub_unrolled import opf_sub_unrolled

_HERE = Path(__file__).parent

KERNELS = (
    Kernel(
        name="opf_mul",
        title="Montgomery multiplication over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_mul",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_mul.S",
        includes=(COMMON / "words.inc", _HERE / "opf_montgomery.inc"),
    ),
    Kernel(
        name="opf_sqr",
        title="Montgomery squaring over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_sqr",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_sqr.S",
        includes=(COMMON / "words.inc", COMMON / "word_squares.inc", _HERE / "opf_montgomery.inc"),
    ),
    Kernel(
        name="opf_add",
        title="Incomplete addition over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_add",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_add.S",
        includes=(_HERE / "opf_sum.inc", _HERE / "ripple.inc"),
    ),
    Kernel(
        name="opf_sub",
        title="Incomplete subtraction over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_sub",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_sub.S",
        includes=(_HERE / "opf_sum.inc", _HERE / "ripple.inc"),
    ),
    Kernel(
        name="opf_mul16",
        title="Multiplication by a 16-bit constant over an optimal prime field, rolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_mul16",
        sizes=range(64, 2049, 32),
        source=_HERE / "opf_mul16.S",
        includes=(_HERE / "ripple.inc",),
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
    Kernel(
        name="opf_mul_unrolled",
        title="Montgomery multiplication over an optimal prime field, unrolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_mul",
        sizes=OPF_UNROLLED_SIZES,
        source=opf_mul_unrolled,
    ),
    Kernel(
        name="opf_sqr_unrolled",
        title="Montgomery squaring over an optimal prime field, unrolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_sqr",
        sizes=OPF_UNROLLED_SIZES,
        source=opf_sqr_unrolled,
    ),
    Kernel(
        name="opf_add_unrolled",
        title="Incomplete addition over an optimal prime field, unrolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_add",
        sizes=OPF_UNROLLED_SIZES,
        source=opf_add_unrolled,
    ),
    Kernel(
        name="opf_sub_unrolled",
        title="Incomplete subtraction over an optimal prime field, unrolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_sub",
        sizes=OPF_UNROLLED_SIZES,
        source=opf_sub_unrolled,
    ),
    Kernel(
        name="opf_mul16_unrolled",
        title="Multiplication by a 16-bit constant over an optimal prime field, unrolled",
        reference="Liu, Großschädl and Wong (2014)",
        contract="opf_mul16",
        sizes=OPF_UNROLLED_SIZES,
        source=opf_mul16_unrolled,
    ),
)
