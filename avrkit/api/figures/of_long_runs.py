"""The figures that read a run a window at a time, and so take one of any length."""

from collections.abc import Sequence
from functools import partial

from avrkit.analysis.costs.stacks import Follower, Phases, call_tree, follower
from avrkit.analysis.secrets.timeline import Timeline, timeline
from avrkit.api.curves import CompiledCurve
from avrkit.api.figures.subjects import as_run, figure_of, given_names, titles_of
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import InputError
from avrkit.machine.taint import follow_secrets
from avrkit.show.figures.figure import Figure
from avrkit.show.figures.of_runs.leakage import Panel, draw_timelines, scale
from avrkit.show.figures.of_runs.profile import FieldKernel, draw_icicle

_MOST_TIMELINES = 6


def profile(run: Run | CompiledKernel) -> Figure:
    """Cycles by function, each under its caller; or by phase, if the kernel calls nothing.

    On a curve, it states the share of field multiplication and squaring.
    """
    run = as_run(run)
    following = _follower(run)
    call = run.internals.call
    frames, by_phase = call_tree(call.windows(), following), isinstance(following, Phases)
    title, clock_hz = run.internals.title, call.layout.chip.clock_hz
    return figure_of(partial(draw_icicle, frames, _field(run), title, by_phase, clock_hz), run)


def leakage(*runs: Run | CompiledKernel, names: Sequence[str] | None = None) -> Figure:
    """Each run's operations in order, with the branches and addresses that a secret steered.

    The figure holds nothing of the operands but what the instructions give away.
    """
    if not 1 <= len(runs) <= _MOST_TIMELINES:
        raise InputError(f"leakage draws from 1 to {_MOST_TIMELINES} runs. Give it that many.")
    ran = list(map(as_run, runs))
    titles = titles_of(ran)
    if names is None:
        is_clear = len(set(titles)) == len(titles)
        numbered = [f"run {k}" for k in range(1, len(ran) + 1)]
        if len(set(titles)) > 1:
            numbered = [
                f"{n} ({run.internals.kernel.name})" for n, run in zip(numbered, ran, strict=True)
            ]
        names = titles if is_clear else numbered
    longest = max(ran, key=lambda run: run.cycles)
    length, slice_cycles = scale(
        longest.cycles, isinstance(longest.internals.kernel, CompiledCurve)
    )
    timelines = [_timeline(run, slice_cycles) for run in ran]
    is_binary = map(_spells_its_scalar, ran, timelines)
    panels = list(map(Panel, given_names(names, len(ran)), timelines, is_binary))
    title = titles[0] if len(set(titles)) == 1 else f"{len(ran)} runs"
    return figure_of(
        partial(draw_timelines, panels, title, length, slice_cycles), *ran, operands="withheld"
    )


def _timeline(run: Run, slice_cycles: int) -> Timeline:
    call = run.internals.call
    return timeline(call.routine.program, follow_secrets(call), _follower(run), slice_cycles)


def _spells_its_scalar(run: Run, steps: Timeline) -> bool:
    """Whether secrets steer it, and its doublings and additions read as the bits of its scalar."""
    call = run.internals.call
    scalars = zip(call.routine.contract.operands, call.operands, strict=True)
    return bool(steps.lines) and any(x.name == "k" and k == steps.as_binary for x, k in scalars)


def _field(run: Run) -> dict[str, FieldKernel]:
    """By symbol. A multiplication that also squares counts as a multiplication."""
    parts = run.internals.kernel.internals.parts
    roles = sorted(parts, key=lambda role: role == "mul")
    return {parts[role].symbol: FieldKernel(parts[role].name, role) for role in roles}


def _follower(run: Run) -> Follower:
    return follower(run.internals.call.profile, {run.internals.kernel.name, *_field(run)})
