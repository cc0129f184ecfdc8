"""Whether a call leaves the chip as compiled C expects to find it."""

from operator import itemgetter

import numpy as np

from avrkit.isa.abi import CALLEE_SAVED, ZERO_REGISTER
from avrkit.isa.chip import FLAGS, SPH
from avrkit.isa.decode import Instruction
from avrkit.isa.table import Effect
from avrkit.machine.routine import Call
from avrkit.machine.windows import windows

_INTERRUPTS = 1 << FLAGS.index("I")
_KEPT = itemgetter(ZERO_REGISTER, *CALLEE_SAVED)


def keeps_convention(call: Call) -> bool:
    """A quick look at how a call ends. `convention_breaches` explains, and looks at the way too."""
    before, after = call.start, call.outcome.state
    is_masked = (before.sreg ^ after.sreg) & _INTERRUPTS
    return _KEPT(after.data) == _KEPT(before.data) and not is_masked


def convention_breaches(call: Call) -> list[str]:
    """What is wrong, a sentence each. The guard has already seen to SP and the caller's memory.

    A register can end on its first value by chance, so try several operands and seeds.
    """
    before, after = call.start, call.outcome.state
    breaches = [
        _not_restored(call, number)
        for number in CALLEE_SAVED
        if after.data[number] != before.data[number]
    ]
    if after.data[ZERO_REGISTER]:
        breaches.append(
            f"r1 must be zero on return, but {_last_writer(call, ZERO_REGISTER)} changes "
            "it. Add `clr r1` before `ret`."
        )
    if (before.sreg ^ after.sreg) & _INTERRUPTS:
        breaches.append("The kernel returns with interrupts off. Save SREG, and restore it.")
    return breaches + _unprotected_stack_moves(call)


def _not_restored(call: Call, register: int) -> str:
    writer = _last_writer(call, register)
    remedy = (
        "Pop in the reverse order of the pushes."
        if writer.startswith("`pop")
        else "Push it on entry and pop it on exit."
    )
    return f"r{register} belongs to the caller, but {writer} changes it. {remedy}"


def _last_writer(call: Call, register: int) -> str:
    def writes(instruction: Instruction) -> bool:
        moves_pointer = instruction.op.step and instruction.op.pointer == register & ~1
        return register in instruction.writes or bool(moves_pointer)

    last = ""
    for trace in windows(call):
        for step in trace._steps_of(writes)[-1:].tolist():
            last = f"`{trace.instruction(step)}` at {trace.line(step)}"
    return last


def _unprotected_stack_moves(call: Call) -> list[str]:
    def sets_half(instruction: Instruction) -> bool:
        return instruction.op.effect is Effect.OUT and instruction.fields["A"] == SPH

    lines: dict[str, None] = {}
    for trace in windows(call):
        steps = trace._steps_of(sets_half)
        exposed = np.unique(trace.pc[steps[trace.sreg[steps] & _INTERRUPTS > 0]])
        lines |= dict.fromkeys(map(trace.program.line, exposed.tolist()))
    return [
        f"{line} sets half of SP while an interrupt could use it. Save SREG and `cli` first."
        for line in lines
    ]
