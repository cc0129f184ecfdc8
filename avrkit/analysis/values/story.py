"""A call as the explorer tells it: whole if it returned, or up to the fault that stopped it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from avrkit.analysis.arithmetic.factors import Factor
from avrkit.analysis.arithmetic.products import (
    MULTIPLICATION,
    SQUARING,
    Product,
    Products,
    products,
)
from avrkit.analysis.values.dataflow import Dataflow, dataflow
from avrkit.analysis.values.meanings import Meaning, meanings
from avrkit.analysis.values.replay import Replay, replay
from avrkit.errors import InputError, KernelFault
from avrkit.machine.entry import Caller
from avrkit.machine.probes import multiplications
from avrkit.machine.routine import Call, Routine
from avrkit.machine.trace import Trace
from avrkit.spec.contracts import Operation

MOST_STEPS = 500_000  # Each is followed in Python, so this many take several seconds.
FIRST_STEPS = 20_000  # Of a call whose fault is out of reach: enough to see an endless loop.


class Fault(NamedTuple):
    """The instruction that is to blame."""

    pc: int
    has_run: bool  # It has if it led outside the code. The guard stops any other beforehand.


@dataclass(frozen=True)
class Story:
    trace: Trace
    products: Products
    replay: Replay
    meanings: list[Meaning]
    fault: Fault | None = None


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
    """A call that does not return: up to its fault, or else its first steps."""
    trace, end = routine.first_steps(operands, Caller(), MOST_STEPS)
    if len(trace) == MOST_STEPS:
        trace, fault = routine.first_steps(operands, Caller(), FIRST_STEPS)[0], None
    elif end.pc in routine.program.code:
        fault = Fault(end.pc, has_run=False)
    else:
        fault = Fault(int(trace.pc[-1]), has_run=True)
    flow = dataflow(trace)
    return replace(_tell(flow, _plain_products(flow)), fault=fault)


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
