"""Loads and stores, by the buffer that they touch."""

from typing import NamedTuple

import numpy as np

from avrkit.errors import unknown
from avrkit.machine.actions import LOADS, STORES, Kind
from avrkit.machine.events import Events


def accesses(events: Events, kind: Kind, region: str) -> int:
    """How many loads or stores touch a buffer, or "stack". Pushes and pops are not among them."""
    top = max(events.layout.stacked, default=0) // events.chip.limb_bytes + 1
    top = max(top, events.stack.stop)  # Arguments may lie above the return address.
    regions = {each.name: range(0) for each in events.contract.buffers}  # Unless in registers:
    regions |= {**events.buffers, "stack": range(events.stack.start, top)}
    if region not in regions:
        raise unknown("buffer", region, regions)
    span, cells = regions[region], events.cell[events.steps(lambda action: action.kind is kind)]
    return int(np.count_nonzero((cells >= span.start) & (cells < span.stop)))


class Access(NamedTuple):
    cycle: int
    kind: Kind
    region: str
    limb: int  # From the region's start; in the stack, from its deepest limb.


def traffic(events: Events) -> list[Access]:
    """Every load, store, push and pop, in order."""
    steps = events.steps(lambda action: action.kind in LOADS + STORES)
    cells, regions = events.cell[steps].tolist(), {**events.buffers, "static data": events.static}
    others = [at for at in set(cells) if not any(at in span for span in regions.values())]
    regions["stack"] = range(min(others, default=0), max(others, default=0) + 1)
    names = {at: [name for name, span in regions.items() if at in span] for at in set(cells)}
    found, stored = [], set()
    for step, cycle, at in zip(steps.tolist(), events.clock[steps].tolist(), cells, strict=True):
        kind, (name, *shared) = events.actions[step].kind, names[at]
        if kind in STORES:
            stored.add(at)
        elif at not in stored and shared and shared[0] in events.buffers:
            name = shared[0]  # z lies over this operand, and has not replaced it yet.
        found.append(Access(cycle, kind, name, at - regions[name].start))
    return found
