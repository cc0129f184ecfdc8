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
    pcs = [pc for pc, instruction in trace.code.items() if instruction.op.effect is effect]
    addresses = trace.address[np.isin(trace.pc, pcs)]
    return int(np.count_nonzero((addresses >= span.start) & (addresses < span.stop)))
