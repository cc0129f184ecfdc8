"""The three figures. Each takes a run, or a kernel, which it runs on fixed random operands."""

from avrkit.analysis.dataflow import dataflow
from avrkit.analysis.liveness import liveness
from avrkit.analysis.products import products
from avrkit.errors import InputError, unknown
from avrkit.figures.breakdown import draw_breakdown
from avrkit.figures.figure import Figure
from avrkit.figures.registers import draw_registers
from avrkit.figures.rhombus import draw_rhombus
from avrkit.runs.compiled import CompiledKernel
from avrkit.runs.run import Run

_MOST_STEPS = 500_000  # Each is followed in Python, so this many take several seconds.


def rhombus(run: Run | CompiledKernel) -> Figure:
    """Every byte product that ran, over its column, coloured by when it ran."""
    run = _followable(run)
    return draw_rhombus(products(run._call), run._title)


def register_usage(run: Run | CompiledKernel) -> Figure:
    """What each of the 32 registers holds over time, under the kernel's phases."""
    run = _followable(run)
    return draw_registers(liveness(dataflow(run.trace)), run._title)


def cycle_breakdown(*runs: Run | CompiledKernel, by: str | None = None) -> Figure:
    """Cycles by class of instruction, in a bar for each "phase" or for each "kernel".

    By default one run is drawn by phase, and several by kernel.
    """
    if not runs:
        raise InputError("cycle_breakdown has nothing to draw. Give it one or more runs.")
    if by not in (None, "phase", "kernel"):
        raise unknown("breakdown by", by, ("phase", "kernel"))
    named = [(run._title, run._breakdown) for run in map(_as_run, runs)]
    return draw_breakdown(named, by_phase=by == "phase" if by else len(runs) == 1)


def _followable(given: Run | CompiledKernel) -> Run:
    run = _as_run(given)
    if (steps := run._call.outcome.steps) > _MOST_STEPS:
        raise InputError(
            f"This run has {steps:,} instructions, and the figure follows at most {_MOST_STEPS:,}. "
            "Choose a smaller size, or draw its cycle_breakdown."
        )
    return run


def _as_run(given: Run | CompiledKernel) -> Run:
    if isinstance(given, CompiledKernel):
        return given._sample
    if not isinstance(given, Run):
        raise InputError(
            f"Cannot draw a {type(given).__name__}. Give avrkit.load(name, bits=...) or a run of "
            "it; to give a list of them, write *list."
        )
    return given
