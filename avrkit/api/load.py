"""The public functions that need the catalogue."""

from typing import TYPE_CHECKING, Any

from avrkit.api import catalogue
from avrkit.api.curves import load_curve
from avrkit.api.kernel import CompiledKernel, compile_kernel
from avrkit.api.run import Run
from avrkit.spec.numbers import Number

if TYPE_CHECKING:
    import ipywidgets

USUAL_BITS = 192


def load(name: str, bits: Number = USUAL_BITS, **parameters: Any) -> CompiledKernel:
    """Compile a kernel of the catalogue for operands of `bits` bits.

    The parameters set the modulus (`u` or `modulus`) and a method's options, such as a block
    width or a curve's field. `avrkit list` names each kernel's.
    """
    kernel = catalogue.find(name)
    if kernel.is_curve:
        return load_curve(kernel, bits, parameters, catalogue.find)
    return CompiledKernel(compile_kernel(kernel, *kernel.configure(bits, **parameters)))


def sizes() -> dict[str, tuple[int, ...]]:
    """The name of each kernel in the catalogue, with the sizes in bits that `load` accepts."""
    return {name: tuple(kernel.sizes) for name, kernel in catalogue.entries().items()}


def explore(
    kernel: CompiledKernel | Run | str = "product_scanning",
    other: CompiledKernel | Run | str | None = None,
    *,
    bits: Number | None = None,
) -> "ipywidgets.Widget":
    """Step through a kernel, a run or a named method; with `other`, through two side by side."""
    from avrkit.show.widgets.explorer import Explorer

    return Explorer(catalogue.entries(), load, kernel, other, bits)
