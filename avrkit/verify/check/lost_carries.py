"""Carries that no instruction takes up, named only if they account for the whole error."""

from collections.abc import Iterator, Sequence

from avrkit.machine.actions import Group
from avrkit.machine.events import Events
from avrkit.machine.routine import Call

_MOST_STEPS = 1_500_000  # In all the traces that are searched.
_MOST_NAMED = 2

_Carry = tuple[int, int]  # A pc, and how often it had run before.


def lost_carries(shown: Call, wrong: Sequence[Call], right: Sequence[Call]) -> Iterator[str]:
    """Blames carries that are lost in the `shown` call and in no right one.

    Each wrong call must lose one, and those that lose the same ones must be out by the same amount.
    Adding that amount back would then mend them all.
    """
    most = _MOST_STEPS // shown.outcome.steps // 2
    if not (right := right[-most:] if most > 2 else ()):
        return
    harmless = {pc for call in right for pc, _ in _unused_carries(call.events)}

    def lost_in(call: Call) -> frozenset[_Carry]:
        return frozenset(each for each in _unused_carries(call.events) if each[0] not in harmless)

    lost = lost_in(shown)
    errors = {lost: _error(shown)}
    for call in (shown, *wrong[:most]):
        carries = lost_in(call)
        if not carries or errors.setdefault(carries, _error(call)) != _error(call):
            return
    # One call alone would agree with any suspect, unless it is out by just one carry.
    is_confirmed = any(c.operands != shown.operands and lost_in(c) == lost for c in wrong[:most])
    pcs = sorted({pc for pc, _ in lost})
    if len(pcs) <= _MOST_NAMED and (is_confirmed or errors[lost].bit_count() == len(lost)):
        for pc in pcs:
            yield (
                f"A likely cause: {shown.routine.program.cite(pc)} gives a carry here, and no "
                "instruction takes it up."
            )


def _error(call: Call) -> int:
    """Its size alone, since Karatsuba adds a product in one call and subtracts it in another."""
    contract = call.routine.contract
    modulus = contract.modulus or 256**contract.result.n_bytes
    error = (contract.expected(call.operands) - call.result) % modulus
    return min(error, modulus - error)


def _unused_carries(events: Events) -> set[_Carry]:
    unused: set[_Carry | None] = set()
    visits: dict[int, int] = {}
    waiting = None
    carried = events.flag("C")[1:] ^ events.column(events.chip.inverts_carry)
    columns = (events.pc.tolist(), events.actions, carried.tolist())
    for pc, action, carries in zip(*columns, strict=True):
        if "C" in action.flags_written and "C" not in action.flags_read:
            unused.add(waiting)
        if "C" in action.flags_read + action.flags_written:
            visits[pc] = visits.get(pc, -1) + 1
            is_sum = action.group is Group.ADD and action.reads and len(action.writes) == 1
            waiting = (pc, visits[pc]) if carries and is_sum else None
    return {each for each in (*unused, waiting) if each}
