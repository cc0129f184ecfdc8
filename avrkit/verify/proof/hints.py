"""`Hints`: where to look for lemmas, from what real runs do with each step's results."""

from collections import Counter
from typing import NamedTuple

from avrkit.machine.actions import COMPUTING, Kind
from avrkit.machine.events import Events

_MASKING = (Kind.AND, Kind.OR, Kind.XOR)
_SUMMING = (Kind.ADD, Kind.SUBTRACT)
_WRAPPING = (*_SUMMING, Kind.PRODUCT)


class Hint(NamedTuple):
    """Of one instruction. A result is dropped if it reaches neither z, nor memory, nor a branch."""

    drops_carry: bool = False  # Or the upper byte of a product.
    drops_byte: bool = False
    makes_mask: bool = False  # Its byte goes on to a bitwise operation.
    dropped: frozenset[int] = frozenset()  # Among the registers that it writes.
    # Its byte goes only into sums that drop their carries too, or it has its sign taken.
    may_wrap: bool = False
    takes_sign: bool = False  # It doubles a byte only to have the top bit.
    multiplies: bool = False

    def along_with(self, other: "Hint") -> "Hint":
        return Hint(
            self.drops_carry and other.drops_carry,
            self.drops_byte and other.drops_byte,
            self.makes_mask or other.makes_mask,
            self.dropped & other.dropped,
            self.may_wrap and other.may_wrap,
            self.takes_sign and other.takes_sign,
            self.multiplies,
        )


class Hints:
    """A step is known by its pc and by how often that has run before, which suits any path."""

    def __init__(self, *runs: Events) -> None:
        self._program = runs[0].program
        self._visits: dict[int, list[Hint]] = {}
        for events in runs:
            counts = Counter[int]()
            for pc, hint in zip(events.pc[events.starts[:-1]].tolist(), _read(events), strict=True):
                visits = self._visits.setdefault(pc, [])
                if counts[pc] < len(visits):
                    visits[counts[pc]] = visits[counts[pc]].along_with(hint)
                else:
                    visits.append(hint)
                counts[pc] += 1

    def at(self, pc: int, visit: int) -> Hint:
        if visits := self._visits.get(pc):
            return visits[min(visit, len(visits) - 1)]
        return Hint(drops_carry=not self._is_carry_read(pc))

    def _is_carry_read(self, pc: int) -> bool:
        """A guess from the code alone, for a pc that no run reached."""
        program = self._program
        if pc not in program.code:
            return False
        carry = "C" if "C" in program.action(pc).flags_written else "Z"
        while (pc := pc + program.action(pc).words) in program.code:
            action = program.action(pc)
            if carry in action.flags_read + action.flags_written or action.kind is Kind.RETURN:
                return carry in action.flags_read
        return False


def _read(events: Events) -> list[Hint]:
    """One for each instruction."""
    hints: list[Hint] = []
    is_last = True  # Of its instruction's actions.
    result = events.layout.placement.registers.get(events.contract.result.name, ())
    live: set[int | str] = set(result)  # Registers and flags.
    masks: set[int] = set()
    wrapping: set[int] = set()  # Live registers that matter only modulo the base.
    signed: set[int] = set()  # Those whose top bit is shifted out, to extend it.
    restored: set[int | str] = set()  # Live flags that come from a saved copy of them all.
    for action in reversed(events.actions):
        kind, reads, writes = action.kind, action.reads, action.writes
        carry: int | str | None = "C" if "C" in action.flags_written else None
        if kind is Kind.PRODUCT:
            carry = writes[1]
        elif kind is Kind.ADD and not carry:  # An increment carries just when it sets Z.
            carry = "Z"
        is_mask = not masks.isdisjoint(writes)
        if is_last:
            hints.append(Hint(drops_carry=True, drops_byte=bool(writes) and writes[0] not in live))
            live_after = live.copy()
        hint, is_last = hints[-1], not action.continues
        takes_sign = kind is Kind.ADD and reads == writes * 2 and hint.drops_byte
        hints[-1] = Hint(
            hint.drops_carry and carry not in live,
            hint.drops_byte,
            hint.makes_mask or is_mask,
            hint.dropped.union(register for register in writes if register not in live_after),
            hint.may_wrap or (kind in _WRAPPING and not (wrapping | signed).isdisjoint(writes[:1])),
            hint.takes_sign or takes_sign,
            hint.multiplies or kind is Kind.PRODUCT,
        )
        is_wrap = kind in _SUMMING and live.isdisjoint(action.flags_written)

        masks.difference_update(writes)
        if kind in _MASKING or (is_mask and kind in (Kind.COPY, Kind.COMPLEMENT)):
            masks.update(reads)

        written: set[int | str] = {*writes, *action.flags_written}
        is_needed = kind not in COMPUTING or bool(written & live)
        if kind is Kind.COPY:
            reads = tuple(r for r, d in zip(reads, writes, strict=True) if d in live)
        if kind is Kind.WRITE_FLAGS:
            restored = live & written
        live -= written
        if kind is Kind.READ_FLAGS:
            live, restored = live | restored, set()
        wrapping.difference_update(writes)
        passes_sign = kind is Kind.COPY and not signed.isdisjoint(writes)
        signed.difference_update(writes)
        if passes_sign or takes_sign:
            signed.update(reads)
        if is_needed:
            wrapping = wrapping | {*reads} - live if is_wrap else wrapping - {*reads}
            live.update(reads, action.pointer, "" if kind is Kind.READ_FLAGS else action.flags_read)
    return hints[::-1]
