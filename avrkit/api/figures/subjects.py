"""What a figure is drawn from: reading its arguments, and stating its provenance."""

from collections.abc import Iterable, Mapping, Sequence

from avrkit.api.circuits.circuit import refuse_circuit
from avrkit.api.curves import sample_run
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.show.figures.drawing.scene import Draw
from avrkit.show.figures.figure import Figure
from avrkit.spec.contracts import Contract
from avrkit.targets.provenance import provenance


def figure_about(draw: Draw, chips: Iterable[Chip], facts: Mapping[str, str]) -> Figure:
    distinct = list(dict.fromkeys(chips))
    return Figure(draw, lambda: {**facts, **provenance(distinct)})


def figure_of(draw: Draw, *runs: Run, operands: str = "") -> Figure:
    """`operands` says what they were, where that is not those of the runs."""
    ran = [(x.internals.title, x.internals.call.routine.contract, x.operands) for x in runs]
    facts = run_facts(ran) | ({"operands": operands} if operands else {})
    return figure_about(draw, (run.internals.call.layout.chip for run in runs), facts)


def names_of(runs: Sequence[Run], names: Sequence[str] | None) -> tuple[str, list[str]]:
    """A title for them all, and a name for each."""
    titles = titles_of(runs)
    is_one_kernel = len(set(titles)) == 1
    if names is None:
        names = [f"run {k}" for k in range(1, len(runs) + 1)] if is_one_kernel else titles
    return titles[0] if is_one_kernel else f"{len(runs)} kernels", given_names(names, len(runs))


def run_facts(runs: Sequence[tuple[str, Contract, Sequence[int]]]) -> dict[str, str]:
    """From each run's title, contract and operands."""
    listed = (
        ", ".join(f"{x.name} = {_hex(v)}" for x, v in zip(contract.operands, values, strict=True))
        for _, contract, values in runs
    )
    return {
        "kernels": "; ".join(title for title, _, _ in runs),
        "computes": "; ".join(dict.fromkeys(contract.equation for _, contract, _ in runs)),
        "operands": "; ".join(listed),
    }


def titles_of(runs: Sequence[Run]) -> list[str]:
    """Beside another chip, even the default one is named."""
    kernels = [run.internals.kernel.internals for run in runs]
    is_mixed = len({each.chip for each in kernels}) > 1
    return [x.title + f", {x.chip.label}" * (is_mixed and not x.chip_words) for x in kernels]


def given_names(names: Sequence[str], count: int) -> list[str]:
    if not isinstance(names, list | tuple) or len(names) != count:
        raise InputError(f"Give names as a list of {count}, one for each run.")
    return list(map(str, names))


def as_run(given: object) -> Run:
    if isinstance(given, CompiledKernel):
        return sample_run(given)
    refuse_circuit(given, "This figure")
    if not isinstance(given, Run):
        raise InputError(
            f"Cannot draw a {type(given).__name__}. Give avrkit.load(name, bits=...) or a run of "
            "it; to give a list of them, write *list."
        )
    return given


def followable(given: Run | CompiledKernel) -> Run:
    run = as_run(given)
    most = run.internals.call.routine.most_followed
    if (steps := run.internals.call.outcome.steps) > most:
        raise InputError(
            f"This run has {steps:,} instructions, and the figure follows at most {most:,}. "
            "Choose a smaller size, or draw its cycle_breakdown or profile."
        )
    return run


def _hex(operand: int | Sequence[int]) -> str:
    if isinstance(operand, Sequence):  # A point.
        return f"({', '.join(map(_hex, operand))})"
    return f"{operand:#x}"
