"""Finding where a kernel relies on a register, flag or byte of memory that it never set.

Moving such a value about does no harm, or no kernel could save a register. It matters only if it
reaches the result, a branch or an address. A byte of the stack becomes unset again if it lies below
SP when an interrupt could come.
"""

from typing import NamedTuple

import numpy as np

from avrkit.machine.entry import entry_registers
from avrkit.machine.routine import Call
from avrkit.machine.taint import BELOW_SP, FLAGS_CELL, NEVER_STORED, Taint
from avrkit.targets.avr.chips import FLAGS
from avrkit.targets.avr.convention import STATUS_REGISTER

# A label's low byte is its origin. Those of the registers and flags come before the stack's.
_FIRST_REGISTER, _FIRST_FLAG, _RESULT = 1, 33, BELOW_SP + 1


class UnsetUse(NamedTuple):
    what: str  # Such as "r19", "the C flag" or "a byte of z".
    pc: int  # Of the instruction that first read it.
    reaches: str
    was_below_sp: bool  # Whether it was set, but then left where an interrupt may overwrite it.


def unset_uses(call: Call) -> list[UnsetUse]:
    """The first harm that each unset thing does."""
    contract, layout = call.routine.contract, call.layout
    z = contract.result.name
    taint = Taint(call, follows_unset=True)
    names = {_RESULT: f"a byte of {z}"}
    names |= dict.fromkeys((NEVER_STORED, BELOW_SP), "a byte of the stack")
    taint.mark(layout.buffers[z], _RESULT)
    taint.mark(layout.stack, NEVER_STORED)
    for register in set(range(32)) - entry_registers(contract).keys():
        taint.mark(range(register, register + 1), _FIRST_REGISTER + register)
        names[_FIRST_REGISTER + register] = f"r{register}"
    for bit, flag in enumerate(FLAGS.removesuffix("I")):  # A kernel may ask what I is.
        taint.mark(range(FLAGS_CELL, FLAGS_CELL + 1), _FIRST_FLAG + bit, bit)
        names[_FIRST_FLAG + bit] = f"the {flag} flag"

    harms: list[tuple[int, str]] = []
    for _, branch, address in taint.follow():
        for labels, reaches in ((branch, "a branch"), (address, "an address")):
            harms += ((label, reaches) for label in np.unique(labels[labels > 0]).tolist())
    harms += ((label, f"{z}[{i}]") for i, label in enumerate(taint.labels(layout.buffers[z])))
    if contract.returns_status:
        (label,) = taint.labels(range(STATUS_REGISTER, STATUS_REGISTER + 1))
        harms.append((label or 0, "the value returned"))

    found: dict[int, UnsetUse] = {}
    for label, reaches in harms:
        reader, origin = divmod(label, 256)
        if reader:  # A byte of z that is never stored has none.
            use = UnsetUse(names[origin], 0xFFFF - reader, reaches, origin == BELOW_SP)
            found.setdefault(origin, use)
    return sorted(found.values(), key=lambda use: use.pc)
