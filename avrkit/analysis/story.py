"""A call as the explorer tells it: whole if it returned, or up to the fault that stopped it."""

from collections.abc import Sequence
from dataclasses import dataclass

from avrkit.analysis.dataflow import Dataflow, dataflow
from avrkit.analysis.factors import Factor
from avrkit.analysis.meanings import Meaning, meanings
from avrkit.analysis.probes import multiplications
from avrkit.analysis.products import MULTIPLICATION, SQUARING, Product, Products, products
from avrkit.analysis.replay import Replay, replay
from avrkit.arith.contracts import Operation
from avrkit.errors import InputError, KernelFault
from avrkit.machine.core import Guarded, Mode, execute
from avrkit.machine.routine import Call, Routine
from avrkit.machine.trace import Trace

MOST_STEPS = 500_000  # Each is followed in Python, so this many take several seconds.
MOST_STEPS_TO_FAULT = 20_000  # Enough to see what an endless loop does.


@dataclass(frozen=True)
class Story:
    trace: Trace
    products: Products
    replay: Replay
    meanings: list[Meaning]


def story(call: Call) -> Story:
    if call.outcome.steps > MOST_STEPS:
        raise InputError(
            f"This run has {call.outcome.steps:,} instructions, and the explorer follows at most "
            f"{MOST_STEPS:,}. Choose a smaller size or one of the routines that it calls, "
            "or draw its cycle_breakdown."
        )
    flow = dataflow(call.trace)
    try:
        return _tell(flow, products(call))
    except KernelFault:  # Naming products takes random operands, and on one of those it faults.
        return _tell(flow, _plain_products(flow))


def story_to_fault(routine: Routine, operands: Sequence[int]) -> Story:
    """The first steps of a call that does not return."""
    layout = routine.usual_layout
    start = layout.start(routine.entry, operands, 0)
    code = Guarded(routine.program.flash, routine.rules, layout.access, layout.stack)
    outcome = execute(code, start, Mode.TRACE, 8 * MOST_STEPS_TO_FAULT, MOST_STEPS_TO_FAULT)
    flow = dataflow(Trace(routine.program, layout, start, **outcome.columns))
    return _tell(flow, _plain_products(flow))


def _plain_products(flow: Dataflow) -> Products:
    """Without running it again, the only factors known are operand bytes that were just moved."""
    trace, contract = flow.trace, flow.trace.layout.contract
    main = SQUARING if contract.operation is Operation.SQUARE else MULTIPLICATION
    found = Products(contract.n_bytes, main, [], [], [])
    for step in multiplications(trace).tolist():
        copies = filter(None, (holding.value.copy_of for holding in flow.reads[step]))
        factors = [Factor(name, (), byte) for name, byte in copies]
        factors.sort(key=lambda factor: (factor.name, -factor.byte))
        if tuple(factor.name for factor in factors) == main:
            found.labelled.append(
                Product(step, int(trace.clock[step]), trace.phase(step), *factors)
            )
        else:
            found.unlabelled.append(step)
    return found


def _tell(flow: Dataflow, found: Products) -> Story:
    writes = replay(flow)
    return Story(flow.trace, found, writes, meanings(writes, found))
