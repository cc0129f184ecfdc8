"""A call as the explorer tells it: whole if it returned, or up to the fault that stopped it."""

from collections.abc import Sequence
from dataclasses import dataclass

from avrkit.analysis.dataflow import dataflow
from avrkit.analysis.meanings import Meaning, meanings
from avrkit.analysis.probes import multiplications
from avrkit.analysis.products import MULTIPLICATION, Products, products
from avrkit.analysis.replay import Replay, replay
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
    try:
        return _tell(call.trace, products(call))
    except KernelFault:  # Naming products takes random operands, and on one of those it faults.
        return _tell(call.trace, _unlabelled(call.trace))


def story_to_fault(routine: Routine, operands: Sequence[int]) -> Story:
    """The first steps of a call that does not return."""
    layout = routine.usual_layout
    start = layout.start(routine.entry, operands, 0)
    code = Guarded(routine.program.flash, routine.rules, layout.access, layout.stack)
    outcome = execute(code, start, Mode.TRACE, 8 * MOST_STEPS_TO_FAULT, MOST_STEPS_TO_FAULT)
    trace = Trace(routine.program, layout, start, **outcome.columns)
    return _tell(trace, _unlabelled(trace))


def _unlabelled(trace: Trace) -> Products:
    steps = multiplications(trace).tolist()
    return Products(trace.layout.contract.n_bytes, MULTIPLICATION, [], [], steps)


def _tell(trace: Trace, found: Products) -> Story:
    writes = replay(dataflow(trace))
    return Story(trace, found, writes, meanings(writes, found))
