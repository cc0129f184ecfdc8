"""Running a circuit clock by clock in Amaranth's simulator, through its ports alone.

The signals inside it are only watched, as by a logic analyser.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any

from amaranth import Module, Signal
from amaranth.sim import Simulator

from avrkit.errors import KernelFault
from avrkit.machine.waveform import Clock, Use, Waveform
from avrkit.targets.fpga.chips import ICE40
from avrkit.targets.fpga.design import Case, Design, Outcome

_PERIOD = 1e-8  # In seconds. Any will do.


def simulate(design: Design, cases: Sequence[Case], max_clocks: int | None = None) -> list[Outcome]:
    """The cases run one after another on the same circuit, with no reset between them.

    Counters beside the circuit do the counting, which is much quicker than watching each clock.
    """
    circuit, outcomes = design.component(), []
    limit = design.most_clocks if max_clocks is None else min(max_clocks, design.most_clocks)
    bench, job = Module(), circuit.multiplier.job
    bench.submodules.circuit = circuit
    clocks, products, digits_of_p = counters = Signal(32), Signal(32), Signal(32)
    events = circuit.busy, job == job.shape().MULTIPLY, job == job.shape().PASS_LEFT
    for counter, event in zip(counters, events, strict=True):
        with bench.If(circuit.start):
            bench.d.sync += counter.eq(0)
        with bench.Elif(event):
            bench.d.sync += counter.eq(counter + 1)

    async def drive(context: Any) -> None:
        for case in cases:
            await _start(context, circuit, case)
            await context.negedge(circuit.busy).delay((limit + 0.5) * _PERIOD)
            if context.get(circuit.busy):
                raise KernelFault(f"{design.title} is still busy after {limit:,} clocks.", "budget")
            # p always goes through the adder once at the end, and that result may be ignored.
            passes = context.get(digits_of_p) // circuit.n - 1 + context.get(circuit.takes_final)
            counts = context.get(clocks), context.get(products), passes
            outcomes.append(Outcome(await _read(context, circuit), *counts))

    _run(bench, drive)
    return outcomes


def record(design: Design, case: Case) -> Waveform:
    """Run one case again, and watch every clock."""
    circuit, multiplier, samples = (made := design.component()), made.multiplier, []
    ports = {
        f"{name} memory {verb}": each[name].en
        for name in circuit.memories
        for verb, each in (("reads", circuit.reads), ("writes", circuit.writes))
    }
    steps = (stage.as_value() for stage in (circuit.fetching, circuit.multiplying, circuit.adding))
    watched = [*steps, multiplier.job.as_value(), multiplier.left, multiplier.right]
    digits = {name: _digits(circuit, getattr(case, name)) for name in ("a", "b", "p")}

    async def drive(context: Any) -> None:
        await _start(context, circuit, case)
        ticks = context.tick().sample(circuit.busy, *watched, *ports.values())
        async for _, _, busy, *sample in ticks:
            if not busy:
                break
            samples.append(sample)
        digits["q"] = list(map(context.get, circuit.quotient))

    _run(circuit, drive)
    chip, clocks = replace(ICE40, limb_bits=design.digit_bits), _decoded(circuit, samples, [*ports])
    return Waveform(chip, digits, circuit.PHASES, list(ports), clocks)


def _run(top: Any, drive: Any) -> None:
    simulator = Simulator(top)
    simulator.add_clock(_PERIOD)
    simulator.add_testbench(drive)
    simulator.run()


def _digits(circuit: Any, number: int) -> list[int]:
    return [(number >> circuit.digit_bits * k) % 2**circuit.digit_bits for k in range(circuit.n)]


async def _start(context: Any, circuit: Any, case: Case) -> None:
    """Write the four numbers in, and raise `start` for one clock."""
    context.set(circuit.write, 1)
    for number, value in enumerate((case.a, case.b, case.p, case.constant)):
        context.set(circuit.number, number)
        for index, digit in enumerate(_digits(circuit, value)):
            context.set(circuit.index, index)
            context.set(circuit.digit_in, digit)
            await context.tick()
    context.set(circuit.write, 0)
    context.set(circuit.start, 1)
    await context.tick()
    context.set(circuit.start, 0)


async def _read(context: Any, circuit: Any) -> int:
    result = 0
    for index in range(circuit.n):
        context.set(circuit.index, index)
        await context.tick()
        result |= context.get(circuit.digit_out) << circuit.digit_bits * index
    return result


def _decoded(circuit: Any, samples: list[list[int]], ports: list[str]) -> list[Clock]:
    multiply = circuit.multiplier.job.shape().MULTIPLY

    @cache
    def decode(bits: int) -> tuple[str, Use]:
        step = circuit.step.from_bits(bits)
        if not step.is_real:
            return "", Use.WAITING
        return circuit.PHASES[step.phase], Use.MULTIPLYING if step.job is multiply else Use.ADDING

    clocks: list[Clock] = []
    phase, factors = circuit.PHASES[0], None
    for fetching, multiplying, adding, job, left, right, *enables in samples:
        current, use = decode(multiplying)
        phase = current or decode(fetching)[0] or phase  # A wait is charged to the step that waits.
        accesses = tuple(compress(ports, enables))
        clocks.append(Clock(phase, use, factors, decode(adding)[0], accesses))
        factors = (left, right) if job == multiply.value else None
    return clocks
