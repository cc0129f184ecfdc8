"""Why the guard stopped a kernel, for the faults that any target may have."""

from avrkit.machine.actions import TRANSFERS, Kind
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Outcome, Stop

BALANCE = "Check that every push has its pop, and that a frame is given back whole."


def leaving(kind: Kind) -> str:
    """For the last instruction that ran before the pc left the code."""
    if kind is Kind.RETURN:
        return f"returns to an address outside the code. {BALANCE}"
    if kind in TRANSFERS:
        return "leads outside the code. Check its target, and that the code ends with `ret`."
    return "is the last instruction, so the kernel ran off the end of its code. End it with `ret`."


def common_cause(outcome: Outcome, layout: Layout) -> str:
    """The rest of a sentence that starts with the instruction, and then a remedy."""
    if outcome.stop in (Stop.BAD_LOAD, Stop.BAD_STORE):
        return _access(outcome, layout)
    return {
        Stop.BUDGET: f"is as far as it got in {outcome.cycles:,} cycles, and the budget is spent. "
        "Look for a loop here that never ends, or raise max_cycles.",
        Stop.TRACE_CAP: f"is as far as it got in {outcome.steps:,} instructions, and the trace is "
        "full. Use the count or the profile, which have no such limit.",
        Stop.STACK_OVERFLOW: f"finds the stack overflowed: it has room for {len(layout.stack)} "
        "bytes. Look for endless recursion, a push in a loop, or too large a frame.",
    }[outcome.stop]


def _access(outcome: Outcome, layout: Layout) -> str:
    verb = "load from" if outcome.stop is Stop.BAD_LOAD else "store to"
    address = outcome.address
    if address in layout.stack:
        return (
            f"would {verb} address {address:#x}, which is not above SP, where an interrupt may "
            "overwrite it. Push, or lower SP, first."
        )
    place = layout.describe(address)
    if any(address in span for span in layout.buffers.values()):
        return f"would {verb} {place}, but operands are read-only. Use z or the stack as scratch."
    return (
        f"would {verb} {place}. A kernel may use only its buffers, stack and static data: "
        "check the pointer and its offset."
    )
