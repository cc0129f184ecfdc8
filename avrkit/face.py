"""The public functions that need the catalogue."""

from typing import TYPE_CHECKING

from avrkit import catalogue
from avrkit.arith.numbers import Number
from avrkit.runs.compiled import CompiledKernel, compile_kernel

if TYPE_CHECKING:
    import ipywidgets

USUAL_BITS = 192


def load(name: str, bits: Number = USUAL_BITS, **parameters: Number) -> CompiledKernel:
    """Compile a kernel of the catalogue for operands of `bits` bits.

    The parameters set the modulus (`u` or `modulus`) and a method's options, such as a block
    width. `avrkit list` names each kernel's.
    """
    kernel = catalogue.find(name)
    return compile_kernel(kernel, *kernel.configure(bits, **parameters))


def sizes() -> dict[str, tuple[int, ...]]:
    """The name of each kernel in the catalogue, with the sizes in bits that `load` accepts."""
    return {name: tuple(kernel.sizes) for name, kernel in catalogue.entries().items()}


def picker(name: str = "product_scanning", bits: Number = USUAL_BITS) -> "ipywidgets.Widget":
    """A widget that draws any method at any size, starting with the one given."""
    from avrkit.widgets.picker import Picker

    return Picker(sizes(), load, load(name, bits))
