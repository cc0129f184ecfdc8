"""What each register holds over time. A value is live from its write to its last read."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

import numpy as np

from avrkit.analysis.values.dataflow import CALLER, Dataflow, Holding
from avrkit.machine.chip import Chip
from avrkit.machine.events import Events


class Content(StrEnum):
    A = "from a"
    B = "from b"
    C = "from c"
    PRODUCT = "product"
    SUM = "sum, carry"
    POINTER = "pointer"
    PUBLIC = "zero, counter"
    CALLER = "the caller's"

    def on(self, chip: Chip) -> str:
        """Its name in a legend."""
        return f"{chip.limb} {self}" if self is Content.PRODUCT else str(self)


OF_OPERANDS = {"a": Content.A, "b": Content.B, "c": Content.C}
IN_MULTIPLIER = "→ multiplier"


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
    chip: Chip
    cycles: int
    stays: list[Stay]
    bands: list[Band]  # The outermost phases, in time order.


def liveness(flow: Dataflow) -> Liveness:
    events = flow.events
    # The cycle at which each step ends. Index -1 is the caller before, len(events) the one after.
    ends = [*events.clock[1:].tolist(), int(events.clock[-1]), 0]
    stays = [
        Stay(
            held.register,
            # What is read as soon as it is written, as a multiplier's operand is, stays a cycle.
            min(ends[held.written], max(ends[held.last_read] - 1, 0)),
            ends[held.last_read],
            *_describe(held, events.chip),
        )
        for held in flow.holdings
        if held.last_read is not None and held.register in events.chip.register_names
    ]
    return Liveness(events.chip, ends[-2], stays, _bands(events))


def _describe(held: Holding, chip: Chip) -> tuple[Content, str]:
    value, sources = held.value, held.value.sources
    if held.reaches_multiplier:
        return Content.POINTER, IN_MULTIPLIER
    if value.is_product:
        content = Content.PRODUCT
    elif operands := [each for name, each in OF_OPERANDS.items() if name in sources]:
        content = operands[0] if len(operands) == 1 else Content.SUM
    elif buffers := sorted(source[1:] for source in sources if source.startswith("&")):
        return Content.POINTER, f"address in {' or '.join(buffers)}"
    elif sources == {CALLER}:
        return Content.CALLER, "the caller's value"
    else:
        content = Content.PUBLIC
    return content, "{}[{}]".format(*value.copy_of) if value.copy_of else content.on(chip)


def _bands(events: Events) -> list[Band]:
    names = {pc: "".join(events.program.phase(pc)[:1]) for pc in np.unique(events.pc).tolist()}
    bands, step = [], 0
    for name, steps in groupby(events.pc.tolist(), key=names.__getitem__):
        start, step = step, step + len(list(steps))
        bands.append(Band(int(events.clock[start]), int(events.clock[step]), name))
    return bands
