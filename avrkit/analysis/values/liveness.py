"""What each register holds over time. A value is live from its write to its last read."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np

from avrkit.analysis.values.dataflow import CALLER, Dataflow, Value
from avrkit.machine.trace import Trace


class Content(StrEnum):
    A = "from a"
    B = "from b"
    PRODUCT = "byte product"
    SUM = "sum, carry"
    POINTER = "pointer"
    PUBLIC = "zero, counter"
    CALLER = "the caller's"


class Stay(NamedTuple):
    """Register `register` is in use for cycles `start` up to `stop`."""

    register: int
    start: int
    stop: int
    content: Content
    label: str


class Band(NamedTuple):
    start: int
    stop: int
    phase: str


@dataclass(frozen=True)
class Liveness:
    cycles: int
    stays: list[Stay]
    bands: list[Band]  # The outermost phases, in time order.


def liveness(flow: Dataflow) -> Liveness:
    trace = flow.trace
    # The cycle at which each step ends. Index -1 is the caller before, len(trace) the one after.
    ends = [*trace.clock[1:].tolist(), int(trace.clock[-1]), 0]
    stays = [
        Stay(held.register, ends[held.written], ends[held.last_read], *_describe(held.value))
        for held in flow.holdings
        if held.last_read is not None
    ]
    return Liveness(ends[-2], stays, _bands(trace))


def _describe(value: Value) -> tuple[Content, str]:
    sources = value.sources
    if value.is_product:
        content = Content.PRODUCT
    elif "a" in sources:
        content = Content.SUM if "b" in sources else Content.A
    elif "b" in sources:
        content = Content.B
    elif buffers := sorted(source[1:] for source in sources if source.startswith("&")):
        return Content.POINTER, f"address in {' or '.join(buffers)}"
    elif sources == {CALLER}:
        return Content.CALLER, "the caller's value"
    else:
        content = Content.PUBLIC
    return content, "{}[{}]".format(*value.copy_of) if value.copy_of else str(content)


def _bands(trace: Trace) -> list[Band]:
    names = {pc: "".join(trace.program.phase(pc)[:1]) for pc in np.unique(trace.pc).tolist()}
    bands, step = [], 0
    for name, steps in groupby(trace.pc.tolist(), key=names.__getitem__):
        start, step = step, step + len(list(steps))
        bands.append(Band(int(trace.clock[start]), int(trace.clock[step]), name))
    return bands
