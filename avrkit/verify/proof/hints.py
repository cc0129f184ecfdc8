"""`Hints`: where to look for lemmas, from what one real run does with each step's results."""

from dataclasses import dataclass, field

from avrkit.machine.actions import COMPUTING, Kind
from avrkit.machine.events import Events

_MASKING = (Kind.AND, Kind.OR, Kind.XOR)


@dataclass(frozen=True)
class Hints:
    """Sets of steps. A result is dropped if it reaches neither memory nor a branch."""

    dropped_carries: set[int] = field(default_factory=set)  # Or upper bytes of products.
    dropped_bytes: set[int] = field(default_factory=set)
    masks: set[int] = field(default_factory=set)  # Their bytes go on to a bitwise operation.


def read_hints(events: Events) -> Hints:
    hints = Hints()
    live: set[int | str] = set()  # Registers and flags.
    masks: set[int] = set()
    for step, action in reversed(list(enumerate(events.actions))):
        kind, reads, writes = action.kind, action.reads, action.writes
        is_product = kind is Kind.PRODUCT
        has_carry = is_product or "C" in action.flags_written
        if not has_carry or (writes[1] if is_product else "C") not in live:
            hints.dropped_carries.add(step)
        if writes and writes[0] not in live:
            hints.dropped_bytes.add(step)

        if is_mask := not masks.isdisjoint(writes):
            hints.masks.add(step)
        masks.difference_update(writes)
        if kind in _MASKING or (is_mask and kind is Kind.COPY):
            masks.update(reads)

        written: set[int | str] = {*writes, *action.flags_written}
        is_needed = kind not in COMPUTING or bool(written & live)
        if kind is Kind.COPY:
            reads = tuple(r for r, d in zip(reads, writes, strict=True) if d in live)
        live -= written
        if is_needed:
            live.update(reads, action.pointer, "" if kind is Kind.READ_FLAGS else action.flags_read)
    return hints
