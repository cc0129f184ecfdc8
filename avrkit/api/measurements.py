"""Measurements as tables, and the published figures beside them."""

from statistics import fmean
from typing import TYPE_CHECKING

from avrkit.analysis.costs.cycles import breakdown
from avrkit.api.kernel import CompiledKernel
from avrkit.api.published import Published, published_tables
from avrkit.errors import InputError
from avrkit.host import toolchain
from avrkit.targets.avr.instructions import Group

if TYPE_CHECKING:
    import pandas

_COUNTED = {
    "mul": Group.MULTIPLY,
    "add": Group.ADD,
    "logic": Group.LOGIC,
    "move": Group.MOVE,
    "load": Group.LOAD,
    "store": Group.STORE,
    "push_pop": Group.STACK,
    "control": Group.CONTROL,
}


def measure(kernel: CompiledKernel) -> dict[str, str | int]:
    """A row of the measured table: costs, then how many instructions of each class ran."""
    inner = kernel.internals
    counts = [breakdown(call.profile).counts for call in inner.typical]
    return {
        "kernel": kernel.name,
        "bits": kernel.bits,
        "cycles": inner.cycles,
        "body": inner.body,
        "flash": kernel.flash_bytes,
        "stack": max(call.stack_bytes for call in inner.typical),
        **{name: round(fmean(c[group] for c in counts)) for name, group in _COUNTED.items()},
        "note": _note(kernel),
    }


def _note(kernel: CompiledKernel) -> str:
    notes = (
        []
        if kernel.internals.is_constant_time
        else [f"mean of {len(kernel.internals.typical)} runs"]
    )
    if kernel.internals.entry.is_c:
        notes.append(f"compiled by {toolchain.avr_gcc().version()}")
    return "; ".join(notes)


def measure_as(figure: Published, kernel: CompiledKernel) -> float:
    """What `kernel` measures, counted as the figure is and in its unit."""
    if not figure.cycles_per_unit:
        return int(measure(kernel)[figure.our_column])
    cycles, body = kernel.internals.cycles, kernel.internals.body
    return round({"cycles": cycles, "body": body}[figure.our_column] / figure.cycles_per_unit, 2)


def compare(*kernels: CompiledKernel) -> "pandas.DataFrame":
    """Each kernel's measured cycles, beside what was published for that method and size.

    If no source has that method, other methods for the same job stand there; if none has that
    size, the cells are empty. "compare with" names our column that counts as the source does.
    """
    import pandas

    if not kernels or not all(isinstance(kernel, CompiledKernel) for kernel in kernels):
        raise InputError("Give compare one or more kernels, each from avrkit.load(name, bits=...).")
    figures = [row for table in published_tables().values() for row in table]
    rows = []
    for kernel in kernels:
        ours = [kernel.name, kernel.bits, kernel.internals.cycles, kernel.internals.body]
        related = [
            row
            for row in figures
            if (row.kernel, row.bits, row.quantity) == (kernel.name, kernel.bits, "cycles")
            and (
                row.options == kernel.internals.options or kernel.internals.entry.is_curve
            )  # Over any field.
        ]
        closest = [row for row in related if row.match == "method"] or related
        theirs = [[row.value, row.convention, row.citation, row.method] for row in closest]
        rows += [ours + row for row in theirs or [[None, "", "", ""]]]
    columns = ["kernel", "bits", "cycles", "body", "published", "compare with", "source", "method"]
    return pandas.DataFrame(rows, columns=columns).astype({"published": "Int64"})
