"""Running a kernel for the explorer: whole if it returns, or up to the fault that stops it."""

from collections.abc import Sequence

from avrkit.analysis.arithmetic.products import products
from avrkit.analysis.values.story import Story, story
from avrkit.errors import InputError
from avrkit.machine.entry import Caller
from avrkit.machine.routine import Call, Routine

FIRST_STEPS = 20_000  # Of a call whose fault is out of reach: enough to see an endless loop.


def story_of(call: Call) -> Story:
    if call.outcome.steps > (most := call.routine.most_followed):
        raise InputError(
            f"This run has {call.outcome.steps:,} instructions, and the explorer follows at most "
            f"{most:,}. Choose a smaller size or one of the routines that it calls, "
            "or draw its cycle_breakdown."
        )
    return story(call.events, products(call.events, call.routine.random_runs()))


def story_to_fault(routine: Routine, operands: Sequence[int]) -> Story:
    """A call that does not return: up to its fault, or else its first steps."""
    events, outcome = routine.first_steps(operands, Caller(), routine.most_followed)
    if outcome.steps == routine.most_followed:
        return story(routine.first_steps(operands, Caller(), FIRST_STEPS)[0], None)
    return story(events, None, outcome.culprit(routine.program.code))
