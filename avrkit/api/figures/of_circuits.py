"""The figures of a circuit's run. Each also takes the circuit, and runs it on random operands."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from random import Random

from avrkit.analysis.circuit import ClockBreakdown, clock_breakdown, digit_products
from avrkit.api.circuits.circuit import CircuitRun, CompiledCircuit, refuse_circuit, sample_run
from avrkit.api.figures.subjects import figure_about, run_facts
from avrkit.errors import InputError
from avrkit.machine.waveform import Waveform
from avrkit.show.figures.drawing.scene import Draw
from avrkit.show.figures.figure import Figure
from avrkit.show.figures.of_runs.clock_timeline import draw_clock_timeline
from avrkit.show.figures.of_runs.rhombus import draw_rhombus
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.fpga.chips import ICE40
from avrkit.targets.fpga.design import Design

OfCircuit = CircuitRun | CompiledCircuit

_PROBES = 2
_MOST_CLOCKS_SHOWN = 2000


def clock_timeline(run: OfCircuit, *, start: Number = 0, clocks: Number = 320) -> Figure:
    """What a circuit's multiplier, adder and memories do, in `clocks` clocks from `start`."""
    if not isinstance(run, OfCircuit):
        raise InputError(
            "clock_timeline draws a circuit, such as avrkit.load('look_ahead', chip='ice40'), or "
            "a run of one. For a program, draw its memory_traffic or register_usage."
        )
    run = _as_run(run)
    first, count = read_number(start, "start", 32), read_number(clocks, "clocks", 32)
    if first >= run.cycles:
        raise InputError(f"This run has {run.cycles:,} clocks. Choose a start below that.")
    window = range(first, min(first + count, run.cycles))
    if not 0 < len(window) <= _MOST_CLOCKS_SHOWN:
        raise InputError(f"Choose clocks from 1 to {_MOST_CLOCKS_SHOWN:,}, and move start.")
    inner = run.internals
    return circuit_figure(
        partial(draw_clock_timeline, inner.waveform, window, inner.design.title), [run]
    )


def circuit_rhombus(given: OfCircuit) -> Figure:
    run = _as_run(given)
    design = run.internals.design
    # The order of the products is the same at any speed of the multiplier.
    probes = _probes(replace(design, clocks_per_product=1, modulus=0))
    found = digit_products(design.contract, run.internals.waveform, probes)
    return circuit_figure(partial(draw_rhombus, found, design.title), [run])


def circuit_runs(given: Sequence[object]) -> list[CircuitRun]:
    """A run of each if they are circuits, and nothing if they are programs."""
    circuits = [each for each in given if isinstance(each, OfCircuit)]
    if 0 < len(circuits) < len(given):
        refuse_circuit(circuits[0], "A figure of cycles")
    return list(map(_as_run, circuits))


def clock_breakdowns(runs: Sequence[CircuitRun]) -> list[tuple[str, ClockBreakdown]]:
    return [(run.internals.design.title, clock_breakdown(run.internals.waveform)) for run in runs]


def circuit_figure(draw: Draw, runs: Sequence[CircuitRun]) -> Figure:
    ran = [(x.internals.design.title, x.internals.design.contract, x.operands) for x in runs]
    return figure_about(draw, [ICE40], run_facts(ran))


def _as_run(given: OfCircuit) -> CircuitRun:
    return sample_run(given) if isinstance(given, CompiledCircuit) else given


@lru_cache(maxsize=8)
def _probes(design: Design) -> list[Waveform]:
    from avrkit.targets.fpga.simulation import record

    random, bits, found = Random(0), design.stored_bits, []
    for _ in range(_PROBES):
        p = random.getrandbits(bits) | 1 << bits - 1 | 1
        other = replace(design, bits=bits, modulus=p)
        found.append(record(other, other.case(random.randrange(p), random.randrange(p))))
    return found
