"""The catalogue of our own kernels, and the public functions that take one by its name."""

import importlib
from functools import cache
from typing import TYPE_CHECKING, Any

from avrkit.api.curves import CompiledCurve
from avrkit.api.kernel import CompiledKernel, compile_kernel
from avrkit.api.linking import link_curve
from avrkit.api.run import Run
from avrkit.errors import unknown
from avrkit.spec.numbers import Number
from avrkit.targets.avr.chips import find_chip
from avrkit.targets.avr.curve_kernel import CurveKernel
from avrkit.targets.avr.kernel import Kernel

if TYPE_CHECKING:
    import ipywidgets

USUAL_BITS = 192


@cache
def catalogue() -> dict[str, Kernel]:
    # The top-level kernels/ folder is installed as avrkit.kernels, which static tools cannot see.
    return {kernel.name: kernel for kernel in importlib.import_module("avrkit.kernels").KERNELS}


def find_kernel(name: str) -> Kernel:
    if not isinstance(name, str) or name not in catalogue():
        raise unknown("kernel", name, catalogue())
    return catalogue()[name]


def load(
    name: str, bits: Number = USUAL_BITS, *, chip: str | None = None, **parameters: Any
) -> CompiledKernel:
    """Compile a kernel of the catalogue for operands of `bits` bits.

    The parameters set the modulus (`u` or `modulus`) and a method's options, such as a block
    width or a curve's field. `avrkit list` names each kernel's.
    """
    kernel, target = find_kernel(name), find_chip(chip)
    if isinstance(kernel, CurveKernel):
        return CompiledCurve(link_curve(kernel, bits, parameters, find_kernel, target))
    return CompiledKernel(compile_kernel(kernel, *kernel.configure(bits, **parameters), target))


def sizes() -> dict[str, tuple[int, ...]]:
    """The name of each kernel in the catalogue, with the sizes in bits that `load` accepts."""
    return {name: tuple(kernel.sizes) for name, kernel in catalogue().items()}


def explore(
    kernel: CompiledKernel | Run | str = "product_scanning",
    other: CompiledKernel | Run | str | None = None,
    *,
    bits: Number | None = None,
) -> "ipywidgets.Widget":
    """Step through a kernel, a run or a named method; with `other`, through two side by side."""
    from avrkit.api.explorer.explorer import Explorer

    return Explorer(catalogue(), load, kernel, other, bits)
