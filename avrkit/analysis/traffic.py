"""Loads and stores, by the buffer that they touch."""

import numpy as np

from avrkit.errors import unknown
from avrkit.isa.table import Effect
from avrkit.machine.trace import Trace


def accesses(trace: Trace, effect: Effect, region: str) -> int:
    """How many loads or stores touch a buffer, or "stack". Pushes and pops are not among them."""
    regions = {**trace.layout.buffers, "stack": trace.layout.stack}
    if region not in regions:
        raise unknown("buffer", region, regions)
    span = regions[region]
    addresses = trace.address[trace._steps_of(lambda instruction: instruction.op.effect is effect)]
    return int(np.count_nonzero((addresses >= span.start) & (addresses < span.stop)))
