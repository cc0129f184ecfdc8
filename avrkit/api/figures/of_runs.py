"""The figures of a run. Each also takes a kernel, which it runs on fixed random operands."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from avrkit.analysis.arithmetic.carries import carries
from avrkit.analysis.arithmetic.folds import folding
from avrkit.analysis.arithmetic.products import products
from avrkit.analysis.costs.traffic import traffic
from avrkit.analysis.values.dataflow import dataflow
from avrkit.analysis.values.liveness import liveness
from avrkit.api.figures.of_circuits import (
    OfCircuit,
    circuit_figure,
    circuit_rhombus,
    circuit_runs,
    clock_breakdowns,
)
from avrkit.api.figures.subjects import (
    as_run,
    figure_of,
    followable,
    names_of,
    titles_of,
)
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import InputError, KernelFault, unknown
from avrkit.machine.routine import FOLLOWED_STEPS
from avrkit.show.figures.drawing.scene import Drawing
from avrkit.show.figures.figure import Figure
from avrkit.show.figures.of_runs.carry_ripple import (
    Ripple,
    RunOfRipples,
    draw_distances,
    draw_ripples,
)
from avrkit.show.figures.of_runs.cycle_breakdown import draw_breakdown
from avrkit.show.figures.of_runs.fold_diagram import draw_fold
from avrkit.show.figures.of_runs.memory_traffic import draw_traffic
from avrkit.show.figures.of_runs.register_usage import draw_registers
from avrkit.show.figures.of_runs.rhombus import draw_rhombus
from avrkit.show.figures.of_runs.waterfall import draw_waterfall
from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.inputs.general import Operands, carry_heavy, result_targeted, uniform

_MOST_TRIALS, _FEWEST_TRIALS, _STEPS_FOR_TRIALS = 200, 8, 2_000_000
_MOST_SLOWDOWN = 20  # A trial that takes this many times the usual cycles is taken to be endless.


def rhombus(run: Run | CompiledKernel | OfCircuit) -> Figure:
    """Every product of two bytes, or words, that ran, over its column, coloured by when it ran."""
    if isinstance(run, OfCircuit):
        return circuit_rhombus(run)
    _field_contract(run)
    run = followable(run)
    call = run.internals.call
    found = products(call.events, call.routine.random_runs())
    return figure_of(partial(draw_rhombus, found, run.internals.title), run)


def register_usage(run: Run | CompiledKernel) -> Figure:
    """What each register holds over time, under the kernel's phases."""
    run = followable(run)
    usage = liveness(dataflow(run.trace.events))
    return figure_of(partial(draw_registers, usage, run.internals.title), run)


def cycle_breakdown(*runs: Run | CompiledKernel | OfCircuit, by: str | None = None) -> Figure:
    """Cycles by class of instruction, in a bar for each "phase" or for each "kernel".

    By default one run is drawn by phase, and several by kernel. A circuit's clocks are classed by
    what its multiplier does.
    """
    if not runs:
        raise InputError("cycle_breakdown has nothing to draw. Give it one or more runs.")
    if by not in (None, "phase", "kernel"):
        raise unknown("breakdown by", by, ("phase", "kernel"))
    return _of_breakdowns(draw_breakdown, runs, by == "phase" if by else len(runs) == 1)


def waterfall(*runs: Run | CompiledKernel | OfCircuit, by: str = "class") -> Figure:
    """The cycles saved and spent from run to run, by "class" of instruction or by "phase"."""
    if len(runs) < 2:
        raise InputError("A waterfall goes from one kernel to another. Give it two or more.")
    if by not in ("class", "phase"):
        raise unknown("waterfall by", by, ("class", "phase"))
    return _of_breakdowns(draw_waterfall, runs, by == "phase")


def _of_breakdowns(draw: Callable[..., Drawing], runs: Sequence[object], by_phase: bool) -> Figure:
    if circuits := circuit_runs(runs):
        return circuit_figure(partial(draw, clock_breakdowns(circuits), by_phase), circuits)
    ran = list(map(as_run, runs))
    named = list(zip(titles_of(ran), (run.internals.breakdown for run in ran), strict=True))
    return figure_of(partial(draw, named, by_phase), *ran)


def memory_traffic(run: Run | CompiledKernel) -> Figure:
    """Every load, store, push and pop, by its buffer and its place there, over time."""
    run = followable(run)
    events = run.trace.events
    buffers = {name: len(cells) for name, cells in events.buffers.items()}
    title, limb = run.internals.title, events.chip.limb
    return figure_of(partial(draw_traffic, traffic(events), buffers, run.cycles, title, limb), run)


def fold_diagram(run: Run | CompiledKernel) -> Figure:
    """Where each word of the double-length product lands, and with which sign, modulo p."""
    contract, run = _field_contract(run), as_run(run)
    fold = folding(contract)
    if contract.operation not in (Operation.MULTIPLY, Operation.SQUARE, Operation.REDUCE):
        raise InputError(
            "This kernel has no double-length product to fold. "
            "Give one that multiplies, squares or reduces."
        )
    assert contract.modulus
    product = contract.unreduced(run.operands)
    is_congruent = (fold.total(product) - run.result) % contract.modulus == 0
    return figure_of(partial(draw_fold, fold, product, is_congruent, run.internals.title), run)


def carry_ripple(*runs: Run | CompiledKernel, names: Sequence[str] | None = None) -> Figure:
    """How many bytes, or words, each carry travelled: over time, in a panel for each run.

    Given one kernel and no run, it counts the carries of many runs by their distance, on uniform
    operands and on hard ones.
    """
    if not runs:
        raise InputError("carry_ripple has nothing to draw. Give it a kernel, or one or more runs.")
    if len(runs) == 1 and isinstance(runs[0], CompiledKernel):
        return _carry_distances(runs[0])
    ran = list(map(followable, runs))
    title, names = names_of(ran, names)
    panels = [
        RunOfRipples(name, run.internals.call.layout.chip, run.cycles, _ripples(run))
        for name, run in zip(names, ran, strict=True)
    ]
    return figure_of(partial(draw_ripples, panels, title), *ran)


def _ripples(run: Run) -> list[Ripple]:
    events = run.trace.events
    found = carries(events)
    columns = (found.step, events.clock[found.step], found.distance, found.room)
    return [
        Ripple(cycle, distance, room, "".join(events.phase(step)[:1]))
        for step, cycle, distance, room in zip(*(each.tolist() for each in columns), strict=True)
    ]


def _carry_distances(kernel: CompiledKernel) -> Figure:
    contract, sample = kernel.internals.contract, followable(kernel).internals.call
    steps, most = sample.outcome.steps, max(_MOST_SLOWDOWN * sample.cycles, FOLLOWED_STEPS)
    half = min(max(_STEPS_FOR_TRIALS // steps, _FEWEST_TRIALS), _MOST_TRIALS) // 2
    rooms, faults = [0], []

    def distances(inputs: Iterable[Operands], trials: int) -> Counter[int]:
        counts: Counter[int] = Counter()
        for operands in islice(inputs, trials):
            try:
                found = carries(kernel.internals.routine.call(operands, max_cycles=most).events)
            except KernelFault as fault:
                faults.append(fault)
                continue
            counts.update(found.distance.tolist())
            rooms.append(int(found.room.max(initial=0)))
        return counts

    easy = distances(uniform(contract), 2 * half)
    hard = distances(carry_heavy(contract), half) + distances(result_targeted(contract), half)
    operands = f"{2 * half} uniform and {2 * half} hard, from seed 0"
    chip = kernel.internals.routine.program.chip
    title, trials = kernel.internals.title, 2 * half
    draw = partial(draw_distances, easy, hard, max(rooms), trials, len(faults), title, chip)
    return figure_of(draw, as_run(kernel), operands=operands)


def _field_contract(given: Run | CompiledKernel) -> Contract:
    kernel = given if isinstance(given, CompiledKernel) else as_run(given).internals.kernel
    if kernel.internals.contract.operation is Operation.CURVE:
        raise InputError(
            f"{kernel.name} makes many multiplications, and this figure shows one. "
            "Draw one of its field kernels, or its profile."
        )
    return kernel.internals.contract
