"""What a figure is drawn from: reading its arguments, and stating its provenance."""

from collections.abc import Iterable, Mapping, Sequence

from avrkit.api.curves import sample_run
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.show.figures.drawing.scene import Drawing
from avrkit.show.figures.figure import Figure
from avrkit.targets.provenance import provenance


def figure_about(drawing: Drawing, chips: Iterable[Chip], facts: Mapping[str, str]) -> Figure:
    distinct = list(dict.fromkeys(chips))
    return Figure(drawing, lambda: {**facts, **provenance(distinct)})


def figure_of(drawing: Drawing, *runs: Run, operands: str = "") -> Figure:
    """`operands` says what they were, where that is not those of the runs."""
    contracts = [run.internals.call.routine.contract for run in runs]
    listed = (
        ", ".join(f"{x.name} = {_hex(v)}" for x, v in zip(c.operands, run.operands, strict=True))
        for c, run in zip(contracts, runs, strict=True)
    )
    facts = {
        "kernels": "; ".join(run.internals.title for run in runs),
        "computes": "; ".join(dict.fromkeys(contract.equation for contract in contracts)),
        "operands": operands or "; ".join(listed),
    }
    return figure_about(drawing, (run.internals.call.layout.chip for run in runs), facts)


def given_names(names: Sequence[str], count: int) -> list[str]:
    if not isinstance(names, list | tuple) or len(names) != count:
        raise InputError(f"Give names as a list of {count}, one for each run.")
    return list(map(str, names))


def as_run(given: Run | CompiledKernel) -> Run:
    if isinstance(given, CompiledKernel):
        return sample_run(given)
    if not isinstance(given, Run):
        raise InputError(
            f"Cannot draw a {type(given).__name__}. Give avrkit.load(name, bits=...) or a run of "
            "it; to give a list of them, write *list."
        )
    return given


def _hex(operand: int | Sequence[int]) -> str:
    if isinstance(operand, Sequence):  # A point.
        return f"({', '.join(map(_hex, operand))})"
    return f"{operand:#x}"
