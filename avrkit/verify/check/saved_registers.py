"""The caller's registers that a call does not give back, with the line to blame."""

from avrkit.machine.routine import Call


def not_restored(call: Call) -> list[str]:
    """A sentence each."""
    chip, sentences = call.layout.chip, []
    before, after = chip.limbs(call.start.data), chip.limbs(call.outcome.state.data)
    for register in call.layout.convention.saved:
        if after[register] != before[register]:
            writer = last_writer(call, register)
            remedy = (
                "Pop in the reverse order of the pushes."
                if writer.lower().startswith("`pop")
                else "Push it on entry and pop it on exit."
            )
            sentences.append(
                f"r{register} belongs to the caller, but {writer} changes it. {remedy}"
            )
    return sentences


def last_writer(call: Call, register: int) -> str:
    last = ""
    for events in call.windows():
        for pc in events.pc[events.steps(lambda action: register in action.changes)[-1:]].tolist():
            last = events.program.cite(pc)
    return last
