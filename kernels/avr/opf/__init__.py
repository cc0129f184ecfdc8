"""Arithmetic in optimal prime fields (OPFs), whose prime is p = u 2^k + 1 for a 16-bit u.

A rolled_* kernel is a loop in assembly, which takes the size and u as arguments. An unrolled_*
kernel is generated for one size and one u. model.py has the unrolled products on plain integers.
"""

from collections.abc import Callable
from pathlib import Path

from avrkit.targets.avr.kernel import Kernel

from .unrolled_add_sub import opf_add_unrolled, opf_sub_unrolled
from .unrolled_mul import opf_mul_unrolled
from .unrolled_mul16 import opf_mul16_unrolled
from .unrolled_sqr import opf_sqr_unrolled

UNROLLED_BITS = (160, 192, 224, 256)  # Those that the paper times.
_REFERENCE = "Liu, Großschädl and Wong (2014)"
_OPERATIONS = {
    "mul": "Montgomery multiplication",
    "sqr": "Montgomery squaring",
    "add": "Incomplete addition",
    "sub": "Incomplete subtraction",
    "mul16": "Multiplication by a 16-bit constant",
    "inv": "Binary inversion",
}


def _rolled(operation: str) -> Kernel:
    return Kernel(
        name=f"opf_{operation}",
        title=f"{_OPERATIONS[operation]} over an optimal prime field, rolled",
        reference=_REFERENCE,
        contract=f"opf_{operation}",
        sizes=range(64, 2049, 32),
        source=Path(__file__).with_name(f"rolled_{operation}.S"),
        constant_time=operation != "inv",
    )


def _unrolled(operation: str, generator: Callable[..., None]) -> Kernel:
    return Kernel(
        name=f"opf_{operation}_unrolled",
        title=f"{_OPERATIONS[operation]} over an optimal prime field, unrolled",
        reference=_REFERENCE,
        contract=f"opf_{operation}",
        sizes=UNROLLED_BITS,
        source=generator,
    )


KERNELS = (
    *map(_rolled, _OPERATIONS),
    _unrolled("mul", opf_mul_unrolled),
    _unrolled("sqr", opf_sqr_unrolled),
    _unrolled("add", opf_add_unrolled),
    _unrolled("sub", opf_sub_unrolled),
    _unrolled("mul16", opf_mul16_unrolled),
)
