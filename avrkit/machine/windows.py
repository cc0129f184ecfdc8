"""A call's trace in pieces, so that a run of any length can be read in bounded memory."""

from collections.abc import Iterator

from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace
from avrkit.targets.avr.simulator.core import Mode, execute

WINDOW_STEPS = 1 << 19


def windows(call: Call, steps: int = WINDOW_STEPS) -> Iterator[Trace]:
    """Each has its own `start`, and counts its steps and cycles from there."""
    routine, layout, state = call.routine, call.layout, call.start
    code = routine.guarded(layout)
    for done in range(0, call.outcome.steps, steps):
        rows = min(steps, call.outcome.steps - done)
        outcome = execute(code, state, Mode.TRACE, call.cycles, rows)
        yield Trace(routine.program, layout, state, **outcome.columns)
        state = outcome.state
