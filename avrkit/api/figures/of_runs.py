"""The figures of a run. Each also takes a kernel, which it runs on fixed random operands."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from avrkit.analysis.arithmetic.carries import carries
from avrkit.analysis.arithmetic.folds import folding
from avrkit.analysis.arithmetic.products import products
from avrkit.analysis.costs.traffic import traffic
from avrkit.analysis.values.dataflow import dataflow
from avrkit.analysis.values.liveness import liveness
from avrkit.api.curves import sample_run
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import InputError, unknown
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

_MOST_STEPS = 500_000  # Each is followed in Python, so this many take several seconds.
_MOST_TRIALS, _FEWEST_TRIALS, _STEPS_FOR_TRIALS = 200, 8, 2_000_000


def rhombus(run: Run | CompiledKernel) -> Figure:
    """Every byte product that ran, over its column, coloured by when it ran."""
    modulus = _field_contract(run).modulus
    run = _followable(run)
    return draw_rhombus(products(run.internals.call), run.internals.title, modulus)._about(
        _facts([run])
    )


def register_usage(run: Run | CompiledKernel) -> Figure:
    """What each of the 32 registers holds over time, under the kernel's phases."""
    run = _followable(run)
    return draw_registers(liveness(dataflow(run.trace)), run.internals.title)._about(_facts([run]))


def cycle_breakdown(*runs: Run | CompiledKernel, by: str | None = None) -> Figure:
    """Cycles by class of instruction, in a bar for each "phase" or for each "kernel".

    By default one run is drawn by phase, and several by kernel.
    """
    if not runs:
        raise InputError("cycle_breakdown has nothing to draw. Give it one or more runs.")
    if by not in (None, "phase", "kernel"):
        raise unknown("breakdown by", by, ("phase", "kernel"))
    ran = list(map(_as_run, runs))
    named = [(run.internals.title, run.internals.breakdown) for run in ran]
    by_phase = by == "phase" if by else len(runs) == 1
    return draw_breakdown(named, by_phase)._about(_facts(ran))


def waterfall(*runs: Run | CompiledKernel, by: str = "class") -> Figure:
    """The cycles saved and spent from run to run, by "class" of instruction or by "phase"."""
    if len(runs) < 2:
        raise InputError("A waterfall goes from one kernel to another. Give it two or more.")
    if by not in ("class", "phase"):
        raise unknown("waterfall by", by, ("class", "phase"))
    ran = list(map(_as_run, runs))
    named = [(run.internals.title, run.internals.breakdown) for run in ran]
    return draw_waterfall(named, by == "phase")._about(_facts(ran))


def memory_traffic(run: Run | CompiledKernel) -> Figure:
    """Every load, store, push and pop, by its buffer and byte, over time."""
    run = _followable(run)
    buffers = {name: len(span) for name, span in run.internals.call.layout.buffers.items()}
    return draw_traffic(traffic(run.trace), buffers, run.cycles, run.internals.title)._about(
        _facts([run])
    )


def fold_diagram(run: Run | CompiledKernel) -> Figure:
    """Where each word of the double-length product lands, and with which sign, modulo p."""
    contract, run = _field_contract(run), _as_run(run)
    fold = folding(contract)
    if contract.operation not in (Operation.MULTIPLY, Operation.SQUARE, Operation.REDUCE):
        raise InputError(
            "This kernel has no double-length product to fold. "
            "Give one that multiplies, squares or reduces."
        )
    assert contract.modulus
    product = contract.unreduced(run.operands)
    is_congruent = (fold.total(product) - run.result) % contract.modulus == 0
    return draw_fold(fold, product, is_congruent, run.internals.title)._about(_facts([run]))


def carry_ripple(*runs: Run | CompiledKernel, names: Sequence[str] | None = None) -> Figure:
    """How many bytes each carry travelled: over time, in a panel for each run.

    Given one kernel and no run, it counts the carries of many runs by their distance, on uniform
    operands and on hard ones.
    """
    if not runs:
        raise InputError("carry_ripple has nothing to draw. Give it a kernel, or one or more runs.")
    if len(runs) == 1 and isinstance(runs[0], CompiledKernel):
        return _carry_distances(runs[0])
    ran = list(map(_followable, runs))
    titles = [run.internals.title for run in ran]
    is_one_kernel = len(set(titles)) == 1
    if names is None:
        names = [f"run {k}" for k in range(1, len(ran) + 1)] if is_one_kernel else titles
    panels = [
        RunOfRipples(name, run.cycles, _ripples(run))
        for name, run in zip(_given_names(names, len(ran)), ran, strict=True)
    ]
    title = titles[0] if is_one_kernel else f"{len(ran)} kernels"
    return draw_ripples(panels, title)._about(_facts(ran))


def _given_names(names: Sequence[str], count: int) -> list[str]:
    if not isinstance(names, list | tuple) or len(names) != count:
        raise InputError(f"Give names as a list of {count}, one for each run.")
    return list(map(str, names))


def _ripples(run: Run) -> list[Ripple]:
    trace, found = run.trace, carries(run.trace)
    phases = {pc: "".join(trace.program.phase(pc)[:1]) for pc in trace.code}
    columns = (trace.clock[found.step], found.distance, found.room, trace.pc[found.step])
    return [
        Ripple(cycle, distance, room, phases[pc])
        for cycle, distance, room, pc in zip(*(each.tolist() for each in columns), strict=True)
    ]


def _carry_distances(kernel: CompiledKernel) -> Figure:
    contract, steps = kernel.internals.contract, _followable(kernel).internals.call.outcome.steps
    half = min(max(_STEPS_FOR_TRIALS // steps, _FEWEST_TRIALS), _MOST_TRIALS) // 2
    rooms = [0]

    def distances(inputs: Iterable[Operands], trials: int) -> Counter[int]:
        counts: Counter[int] = Counter()
        for operands in islice(inputs, trials):
            found = carries(kernel.internals.routine.call(operands).trace)
            counts.update(found.distance.tolist())
            rooms.append(int(found.room.max(initial=0)))
        return counts

    easy = distances(uniform(contract), 2 * half)
    hard = distances(carry_heavy(contract), half) + distances(result_targeted(contract), half)
    operands = f"{2 * half} uniform and {2 * half} hard, from seed 0"
    facts = _facts([sample_run(kernel)]) | {"operands": operands}
    return draw_distances(easy, hard, max(rooms), 2 * half, kernel.internals.title)._about(facts)


def _facts(runs: Sequence[Run]) -> dict[str, str]:
    contracts = [run.internals.call.routine.contract for run in runs]
    operands = (
        ", ".join(f"{x.name} = {_hex(v)}" for x, v in zip(c.operands, run.operands, strict=True))
        for c, run in zip(contracts, runs, strict=True)
    )
    return {
        "kernels": "; ".join(run.internals.title for run in runs),
        "computes": "; ".join(dict.fromkeys(contract.equation for contract in contracts)),
        "operands": "; ".join(operands),
    }


def _hex(operand: int | Sequence[int]) -> str:
    if isinstance(operand, Sequence):  # A point.
        return f"({', '.join(map(_hex, operand))})"
    return f"{operand:#x}"


def _field_contract(given: Run | CompiledKernel) -> Contract:
    kernel = given if isinstance(given, CompiledKernel) else _as_run(given).internals.kernel
    if kernel.internals.contract.operation is Operation.CURVE:
        raise InputError(
            f"{kernel.name} makes many multiplications, and this figure shows one. "
            "Draw one of its field kernels, or its profile."
        )
    return kernel.internals.contract


def _followable(given: Run | CompiledKernel) -> Run:
    run = _as_run(given)
    if (steps := run.internals.call.outcome.steps) > _MOST_STEPS:
        raise InputError(
            f"This run has {steps:,} instructions, and the figure follows at most {_MOST_STEPS:,}. "
            "Choose a smaller size, or draw its cycle_breakdown or profile."
        )
    return run


def _as_run(given: Run | CompiledKernel) -> Run:
    if isinstance(given, CompiledKernel):
        return sample_run(given)
    if not isinstance(given, Run):
        raise InputError(
            f"Cannot draw a {type(given).__name__}. Give avrkit.load(name, bits=...) or a run of "
            "it; to give a list of them, write *list."
        )
    return given
