"""Loads and stores, by the buffer that they touch."""

from typing import NamedTuple

import numpy as np

from avrkit.errors import unknown
from avrkit.machine.trace import Trace
from avrkit.targets.avr.chips import RAM_END
from avrkit.targets.avr.instructions import Effect

_MOVES_DATA = (Effect.LOAD, Effect.STORE, Effect.PUSH, Effect.POP)


def accesses(trace: Trace, effect: Effect, region: str) -> int:
    """How many loads or stores touch a buffer, or "stack". Pushes and pops are not among them."""
    regions = {**trace.layout.buffers, "stack": trace.layout.stack}
    if region not in regions:
        raise unknown("buffer", region, regions)
    span = regions[region]
    addresses = trace.address[trace._steps_of(lambda instruction: instruction.op.effect is effect)]
    return int(np.count_nonzero((addresses >= span.start) & (addresses < span.stop)))


class Access(NamedTuple):
    cycle: int
    effect: Effect
    region: str
    byte: int  # From the region's start; in the stack, from its deepest byte.


def traffic(trace: Trace) -> list[Access]:
    """Every load, store, push and pop, in order."""
    steps = trace._steps_of(lambda instruction: instruction.op.effect in _MOVES_DATA)
    layout, addresses = trace.layout, trace.address[steps].tolist()
    regions = {**layout.buffers, "static data": layout.static}
    others = [at for at in set(addresses) if not any(at in span for span in regions.values())]
    regions["stack"] = range(min(others, default=0), RAM_END + 1)
    places = {
        at: next((name, at - span.start) for name, span in regions.items() if at in span)
        for at in set(addresses)
    }
    columns = (trace.clock[steps].tolist(), trace.pc[steps].tolist(), addresses)
    return [
        Access(cycle, trace.code[pc].op.effect, *places[at])
        for cycle, pc, at in zip(*columns, strict=True)
    ]
