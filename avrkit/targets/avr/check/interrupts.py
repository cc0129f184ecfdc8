"""Where an interrupt could come, and whether SP is fit for it there.

An interrupt pushes onto the stack, so it needs a whole SP, and it overwrites what lies below. It
can come after any instruction that leaves the I flag set, except the one that set it: the chip
always runs one more instruction first.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from avrkit.machine.routine import Call
from avrkit.targets.avr.chips import SPH, SPL
from avrkit.targets.avr.decode import encode
from avrkit.targets.avr.program import AvrProgram

_SETTING_SP = [encode("out", A=half, r=0) for half in (SPL, SPH)]
_ANY_REGISTER = encode("out", A=0, r=31) ^ encode("out", A=0, r=0)


class Hazard(Enum):
    HALF_SET = auto()  # An interrupt could come between the writes of SP's two halves.
    OFF_STACK = auto()  # One could come while SP points outside the free stack.
    ENABLED = auto()  # The caller had disabled interrupts, and the kernel enables them.


class _Write(NamedTuple):
    """Of one half of SP."""

    pc: int
    half: int
    old_sp: int
    new_sp: int
    chances: int  # How many an interrupt has had before it.


def hazards(call: Call, program: AvrProgram) -> dict[int, Hazard]:
    """By the pc of the instruction that makes each."""
    halves = program.words & ~np.uint16(_ANY_REGISTER)
    sets_sp = np.isin(halves, _SETTING_SP)
    found: dict[int, Hazard] = {}
    writes: list[_Write] = []
    chances = 0
    for events in call.windows():
        is_open = events.interruptible()
        if not call.caller.interrupts:
            enabling = events.pc[events.flag("I")[1:] & ~is_open]
            found |= dict.fromkeys(enabling.tolist(), Hazard.ENABLED)
        sp = np.append(np.uint16(events.first_sp), events.sp)
        before = chances + np.append(0, np.cumsum(is_open))
        steps = np.flatnonzero(sets_sp[events.pc])
        columns = (
            events.pc[steps],
            halves[events.pc[steps]],
            sp[steps],
            sp[steps + 1],
            before[steps],
        )
        writes += map(_Write, *(column.tolist() for column in columns))
        chances = int(before[-1])

    room = range(call.layout.stack.start - 1, call.layout.stack.stop)
    for write, until in zip(writes, [*(each.chances for each in writes), chances][1:], strict=True):
        if until > write.chances and write.new_sp not in room:
            found[write.pc] = Hazard.OFF_STACK
    return found | dict.fromkeys(_half_set(writes), Hazard.HALF_SET)


def _half_set(writes: Sequence[_Write]) -> Iterator[int]:
    """A write that has no partner is whole in itself, as when a frame has 256 bytes."""
    pairs = [pair for pair in pairwise(writes) if pair[0].half != pair[1].half]
    taken = {write for pair in pairs if pair[0].chances == pair[1].chances for write in pair}
    for first, second in pairs:
        if first not in taken and second not in taken and first.new_sp == second.old_sp:
            taken |= {first, second}
            # Unless SP moves by whole pages, both halves change at some depth of the stack.
            if (second.new_sp - first.old_sp) % 256:
                yield first.pc
