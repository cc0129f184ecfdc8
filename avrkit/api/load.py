"""The catalogue of our own kernels, and the public functions that take one by its name."""

import importlib
import json
from bisect import bisect_left
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from avrkit.api.circuits.catalogue import circuits, find_circuit
from avrkit.api.circuits.circuit import CompiledCircuit
from avrkit.api.curves import CompiledCurve
from avrkit.api.kernel import CompiledKernel, compile_kernel
from avrkit.api.linking import link_curve
from avrkit.api.run import Run
from avrkit.errors import DoesNotFit, InputError, unknown
from avrkit.host import toolchain
from avrkit.host.cache import SEAL_BYTES, cached, identity
from avrkit.machine.chip import Chip
from avrkit.spec.named_contracts import USUAL_BITS, default_bits
from avrkit.spec.numbers import Number
from avrkit.targets.avr.curve_kernel import CurveKernel
from avrkit.targets.chips import CHIPS, DEFAULT_CHIP, family, find_chip, is_circuit, target_of
from avrkit.targets.kernel import Kernel

if TYPE_CHECKING:
    import ipywidgets


def catalogue(chip: Chip = DEFAULT_CHIP) -> dict[str, Kernel]:
    """The kernels for a chip, by name. A method has the same name on every chip."""
    return _catalogue(chip)


@cache
def _catalogue(chip: Chip) -> dict[str, Kernel]:
    # The top-level kernels/ folder is installed as avrkit.kernels, which static tools cannot see.
    listed = importlib.import_module(f"avrkit.kernels.{family(chip)}").KERNELS
    return {each.name: entry for each in listed if (entry := each.on(chip))}


def find_kernel(name: str, chip: Chip = DEFAULT_CHIP) -> Kernel:
    if isinstance(name, str) and name in catalogue(chip):
        return catalogue(chip)[name]
    if others := chips_with(name):
        raise InputError(
            f"The {chip.label} has no {name}. Choose a chip that has it ({', '.join(others)}), or "
            f"a kernel from `avrkit list --chip {chip.name}`."
        )
    raise unknown("kernel", name, catalogue(chip))


def chips_with(name: object) -> list[str]:
    """The names of those whose catalogue has that kernel."""
    return [key for key, chip in CHIPS.items() if isinstance(name, str) and name in catalogue(chip)]


@overload
def load(
    name: str, bits: Number | None = None, *, chip: Literal["ice40"], **parameters: Any
) -> CompiledCircuit: ...
@overload
def load(
    name: str, bits: Number | None = None, *, chip: str | None = None, **parameters: Any
) -> CompiledKernel: ...
def load(
    name: str, bits: Number | None = None, *, chip: str | None = None, **parameters: Any
) -> CompiledKernel | CompiledCircuit:
    """Compile a kernel of the catalogue for operands of `bits` bits.

    That is by default its only size, or 192, or for a `field_*` kernel the length of its modulus.
    The parameters set the modulus (`u` or `modulus`) and a method's options, such as a block
    width or a curve's field. `avrkit list` names each kernel's. A kernel that does not fit
    the `chip` is refused. For the chip "ice40" it is a circuit.
    """
    if is_circuit(chip):
        size = USUAL_BITS if bits is None else bits
        return CompiledCircuit(find_circuit(name).configure(size, **parameters))
    target = find_chip(chip)
    kernel = find_kernel(name, target)
    bits = default_bits(kernel.contract, parameters, kernel.sizes) if bits is None else bits
    if isinstance(kernel, CurveKernel):
        return CompiledCurve(link_curve(kernel, bits, parameters, find_kernel, target))
    return CompiledKernel(compile_kernel(kernel, *kernel.configure(bits, **parameters), target))


def sizes(*, chip: str | None = None) -> dict[str, tuple[int, ...]]:
    """The name of each kernel in the catalogue, with the sizes in bits that `load` accepts.

    On another `chip` than the default, those are the ones that fit it with default parameters.
    """
    if is_circuit(chip):
        return {name: tuple(circuit.sizes) for name, circuit in circuits().items()}
    target = find_chip(chip)
    every = {name: tuple(kernel.sizes) for name, kernel in catalogue(target).items()}
    if not target_of(target).is_small:
        return every
    counts = _fitting_counts(target)
    return {name: each[: counts[name]] for name, each in every.items() if counts[name]}


def _fitting_counts(chip: Chip) -> dict[str, int]:
    """How many of each kernel's sizes fit. Measuring takes seconds, so the answer is cached."""

    def measure(work: Path) -> Path:
        counts = {name: _count_fitting(kernel, chip) for name, kernel in catalogue(chip).items()}
        (work / "counts").write_text(json.dumps(counts), encoding="utf-8")
        return work / "counts"

    folders = Path(__file__).parents[1], Path(str(files("avrkit.kernels")))
    sources = sorted(
        path
        for folder in folders
        for path in folder.rglob("*.*")
        if path.suffix in (".py", ".c", ".h", ".S", ".inc")
    )
    ingredients = chip.name, list(map(identity, [*sources, toolchain.avr_gcc().path]))
    found: dict[str, int] = json.loads(
        cached(ingredients, ".sizes", measure).read_bytes()[:-SEAL_BYTES]
    )
    return found


def _count_fitting(kernel: Kernel, chip: Chip) -> int:
    """A kernel that is too large at one size is too large at all above it."""

    def is_too_large(index: int) -> bool:
        try:
            load(kernel.name, kernel.sizes[index], chip=chip.name)
        except DoesNotFit:
            return True
        except InputError:  # This size has no default modulus, so the one below decides.
            return index > 0 and is_too_large(index - 1)
        return False

    last = len(kernel.sizes) - 1
    return bisect_left(range(last), True, key=is_too_large) if is_too_large(last) else last + 1


def explore(
    kernel: CompiledKernel | Run | str = "product_scanning",
    other: CompiledKernel | Run | str | None = None,
    *,
    bits: Number | None = None,
    chip: str | None = None,
) -> "ipywidgets.Widget":
    """Step through a kernel, a run or a named method; with `other`, through two side by side.

    `bits` and `chip` are for a named method. By default they are those of a kernel beside it.
    """
    from avrkit.api.explorer.explorer import Explorer

    return Explorer(find_kernel, catalogue, load, kernel, other, bits, chip)
