"""Finding where a kernel relies on a register, flag or byte of memory that it never set.

Moving such a value about does no harm, or no kernel could save a register. It matters only if it
reaches the result, a branch or an address. A byte of the stack becomes unset again if it lies below
SP when an interrupt could come.
"""

from typing import NamedTuple

import numpy as np

from avrkit.machine.routine import Call
from avrkit.machine.taint import BELOW_SP, NEVER_STORED, Taint

# A label's low byte is its origin. Those of the registers and flags come before the stack's.
_RESULT = BELOW_SP + 1


class UnsetUse(NamedTuple):
    what: str  # Such as "r19", "the C flag" or "a byte of z".
    pc: int  # Of the instruction that first read it.
    reaches: str
    was_below_sp: bool  # Whether it was set, but then left where an interrupt may overwrite it.


def unset_uses(call: Call) -> list[UnsetUse]:
    """The first harm that each unset thing does."""
    contract, layout, chip = call.routine.contract, call.layout, call.layout.chip
    z, taint = contract.result.name, Taint(call, follows_unset=True)
    z_cells, passed = layout.cells(z), call.routine.passed
    given = {cell for each in contract.buffers[1:] for cell in layout.cells(each.name)}
    names = {_RESULT: f"a {chip.limb} of {z}"}
    names |= dict.fromkeys((NEVER_STORED, BELOW_SP), f"a {chip.limb} of the stack")
    taint.mark([cell for cell in z_cells if z in layout.buffers and cell not in given], _RESULT)
    taint.mark(chip.cells(layout.stack), NEVER_STORED)
    for register in chip.register_names.keys() - passed.keys():
        taint.mark([register], origin := 1 + register)
        names[origin] = chip.register_name(register)
    for bit, flag in zip(chip.flag_bits, chip.flags, strict=True):
        if flag != "I":  # A kernel may ask what I is.
            origin = 1 + chip.n_registers + bit
            taint.mark([taint.flags_cell], origin, bit)
            names[origin] = f"the {flag} flag"

    harms: list[tuple[int, str]] = []
    for _, branch, address in taint.follow():
        for labels, reaches in ((branch, "a branch"), (address, "an address")):
            harms += ((label, reaches) for label in np.unique(labels[labels > 0]).tolist())
    harms += ((label, f"{z}[{i}]") for i, label in enumerate(taint.labels(z_cells)))
    if contract.returns_status:
        status = chip.convention.status
        harms.append((taint.labels([status])[0], "the value returned"))

    found: dict[int, UnsetUse] = {}
    for label, reaches in harms:
        reader, origin = divmod(label, 256)
        if reader:  # A byte of z that is never stored has none.
            use = UnsetUse(names[origin], 0xFFFF - reader, reaches, origin == BELOW_SP)
            found.setdefault(origin, use)
    return sorted(found.values(), key=lambda use: use.pc)
