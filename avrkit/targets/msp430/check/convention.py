"""Whether a call leaves the chip as compiled C expects to find it, and is safe under interrupts."""

from collections.abc import Iterator

from avrkit.machine.entry import Placement
from avrkit.machine.routine import Call
from avrkit.targets.msp430.chips import ARGUMENT_REGISTERS
from avrkit.verify.check.saved_registers import not_restored
from avrkit.verify.check.survey import survey
from avrkit.verify.target import Verifiable

_MOST_CYCLES = 2_000_000  # Of a call.
_EFFORT_OF_A_TEST = 0.02


def convention_breaches(call: Call) -> list[str]:
    """What is wrong, a sentence each. The guard has already seen to SP and the caller's memory."""
    breaches, program = not_restored(call), call.routine.program
    if call.start.sreg & ~call.outcome.state.sreg & program.chip.flag_mask("I"):
        breaches.append(
            "The kernel returns with interrupts off. Put `push sr` before `dint`, and `pop sr` "
            "before `ret`."
        )
    enabling: set[int] = set()
    for events in () if call.caller.interrupts else call.windows():
        enabling.update(events.pc[events.flag("I")[1:] & ~events.interruptible()].tolist())
    return breaches + [
        f"{program.cite(pc)} enables interrupts, though the caller may have disabled them. Put "
        "`push sr` before `dint`, and `pop sr` in place of `eint`."
        for pc in sorted(enabling)
    ]


def old_convention(routine: Verifiable) -> Iterator[str]:
    """The old mspgcc passed arguments from r15 down. It is named only if the kernel then passes."""
    contract = routine.contract
    pairs = zip(contract.arguments, reversed(ARGUMENT_REGISTERS), strict=False)
    places = {each.name: (register,) for each, register in pairs if each in contract.buffers}
    other = routine.under(contract, Placement(pointers=places))
    test = survey(other, 0, _EFFORT_OF_A_TEST, _MOST_CYCLES, is_brief=True)
    if not (test.wrong or test.fault):
        theirs = ", ".join(f"{name} in r{register}" for name, (register,) in places.items())
        ours = ", ".join(
            f"{name} in r{n}" for name, n in zip(places, ARGUMENT_REGISTERS, strict=False)
        )
        yield (
            f"It is right if it gets {theirs}, as the old mspgcc passed them. Today's compilers "
            f"pass {ours}. Rename the registers, or move the pointers on entry."
        )
