"""`Hints`: where to look for lemmas, from what one real run does with each step's results."""

from dataclasses import dataclass, field

from avrkit.machine.trace import Trace
from avrkit.targets.avr.instructions import Effect, Group

_MASKING = ("and", "andi", "or", "eor")


@dataclass(frozen=True)
class Hints:
    """Sets of steps. A result is dropped if it reaches neither memory nor a branch."""

    dropped_carries: set[int] = field(default_factory=set)  # Or upper bytes of products.
    dropped_bytes: set[int] = field(default_factory=set)
    masks: set[int] = field(default_factory=set)  # Their bytes go on to a bitwise operation.


def read_hints(trace: Trace) -> Hints:
    hints = Hints()
    live: set[int | str] = set()  # Registers and flags.
    masks: set[int] = set()
    for step in reversed(range(len(trace))):
        instruction = trace.instruction(step)
        op, reads, writes = instruction.op, instruction.reads, instruction.writes
        is_product = op.group is Group.MULTIPLY
        has_carry = is_product or "C" in instruction.flags_written
        if not has_carry or (1 if is_product else "C") not in live:
            hints.dropped_carries.add(step)
        if writes and writes[0] not in live:
            hints.dropped_bytes.add(step)

        if is_mask := not masks.isdisjoint(writes):
            hints.masks.add(step)
        masks.difference_update(writes)
        if op.mnemonic in _MASKING or (is_mask and op.group is Group.MOVE):
            masks.update(reads)

        written: set[int | str] = {*writes, *instruction.flags_written}
        is_needed = op.effect is not Effect.NONE or bool(written & live)
        if op.mnemonic == "movw":
            reads = tuple(r for r, d in zip(reads, writes, strict=True) if d in live)
        live -= written
        if is_needed:
            live.update(reads, "" if op.effect is Effect.IN else instruction.flags_read)
            live.update(() if op.pointer is None else (op.pointer, op.pointer + 1))
    return hints
