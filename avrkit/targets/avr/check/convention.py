"""Whether a call leaves the chip as compiled C expects to find it, and is safe under interrupts."""

from avrkit.machine.routine import Call
from avrkit.targets.avr.check.interrupts import Hazard, hazards
from avrkit.targets.avr.convention import ZERO_REGISTER
from avrkit.targets.avr.program import AvrProgram
from avrkit.verify.check.saved_registers import last_writer, not_restored

_HAZARDS = {
    Hazard.HALF_SET: "sets half of SP, and an interrupt could come before the other half is set. "
    "Save SREG and `cli` first. After SREG is restored, just one more instruction is safe.",
    Hazard.OFF_STACK: "leaves SP outside the free stack, where an interrupt would overwrite the "
    "caller's data. Change both halves of SP.",
    Hazard.ENABLED: "enables interrupts, though the caller may have disabled them. Save SREG "
    "before `cli`, and restore it in place of `sei`.",
}


def convention_breaches(call: Call, program: AvrProgram) -> list[str]:
    """What is wrong, a sentence each. The guard has already seen to SP and the caller's memory.

    A register can end on its first value by chance, so try several operands and callers.
    """
    before, after = call.start, call.outcome.state
    breaches = not_restored(call)
    if after.data[ZERO_REGISTER] and call.layout.convention.zeros:
        breaches.append(
            f"r1 must be zero on return, but {last_writer(call, ZERO_REGISTER)} changes "
            "it. Add `clr r1` before `ret`."
        )
    if before.sreg & ~after.sreg & program.chip.flag_mask("I"):
        breaches.append("The kernel returns with interrupts off. Save SREG, and restore it.")
    found = hazards(call, program).items()
    return breaches + [f"{program.cite(pc)} {_HAZARDS[kind]}" for pc, kind in found]
