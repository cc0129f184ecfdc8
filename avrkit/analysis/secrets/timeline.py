"""What someone who watches a run could see: which operation ran when, and what secrets steered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.costs.stacks import Follower, Stack
from avrkit.errors import InputError
from avrkit.machine.events import Steered
from avrkit.machine.program import Program

DOUBLING, ADDITION = "point_double", "point_add"
KINDS = ("branch", "address")
_MOST_SPANS = 200_000


@dataclass(frozen=True)
class Span:
    """A stay in one operation, with the steps in it that a secret steered."""

    operation: str
    cycle: int
    cycles: int
    secret_branches: int
    secret_addresses: int


@dataclass(frozen=True)
class Timeline:
    spans: Sequence[Span]
    # For each of KINDS: the first such step in each slice of time, as its cycle and source line.
    marks: dict[str, list[tuple[int, str]]]
    lines: Counter[str]  # How many steered steps each source line made.
    digest: bytes = field(repr=False)  # Of the code, and of every step's pc, address and cycles.

    @property
    def cycles(self) -> int:
        return self.spans[-1].cycle + self.spans[-1].cycles

    @property
    def as_binary(self) -> int:
        """The scalar for which double-and-add makes these doublings and additions."""
        k = 1
        for span in self.spans:
            k = 2 * k if span.operation == DOUBLING else k + (span.operation == ADDITION)
        return k


def operation(stack: Stack) -> str:
    """A doubling or an addition of points; failing that, what the kernel itself called."""
    return next((name for name in stack if name in (DOUBLING, ADDITION)), stack[:2][-1])


def timeline(
    program: Program, secrets: Iterable[Steered], following: Follower, slice_cycles: int
) -> Timeline:
    """It reads the steps alone, and never the value of an operand or a register."""
    digest = sha256(program.flash)
    names: dict[str, int] = {}
    starts: list[list[int]] = []  # A span's operation and cycle, and the steered steps before it.
    marks: dict[str, dict[int, tuple[int, str]]] = {kind: {} for kind in KINDS}
    steered_at = np.zeros(len(program.actions.which), np.int64)
    before = np.zeros(1 + len(KINDS), np.int64)  # Cycles and steered steps, in earlier windows.
    for events, *masks in secrets:
        for column in (events.pc, events.cell, events.cycles):
            digest.update(column.tobytes())
        step, stack = following.follow(events)
        numbers = [names.setdefault(operation(each), len(names)) for each in following.stacks]
        step, number = _changes(step, np.array(numbers)[stack], starts[-1][0] if starts else -1)
        found = [np.flatnonzero(mask) for mask in masks]
        counts = np.column_stack([events.clock[step], *(each.searchsorted(step) for each in found)])
        starts += np.column_stack([number, counts + before]).tolist()
        if len(starts) > _MOST_SPANS:
            raise InputError(
                f"This run changes operation more than {_MOST_SPANS:,} times, which is too often "
                "to draw. Choose a smaller size, or draw its profile."
            )
        for kind, steps in zip(KINDS, found, strict=True):
            cycles, pcs = before[0] + events.clock[steps], events.pc[steps]
            for k in np.unique(cycles // slice_cycles, return_index=True)[1].tolist():
                cycle = int(cycles[k])
                marks[kind].setdefault(cycle // slice_cycles, (cycle, program.line(int(pcs[k]))))
            steered_at += np.bincount(pcs, minlength=len(steered_at))
        before += [events.clock[-1], *map(len, found)]

    operations = list(names)
    lengths = np.diff([*(start[1:] for start in starts), before.tolist()], axis=0).tolist()
    spans = [Span(operations[s[0]], s[1], *n) for s, n in zip(starts, lengths, strict=True)]
    lines: Counter[str] = Counter()
    for pc in np.flatnonzero(steered_at).tolist():
        lines[program.line(pc)] += int(steered_at[pc])
    firsts = {kind: list(each.values()) for kind, each in marks.items()}
    return Timeline(spans, firsts, lines, digest.digest())


def _changes(
    step: NDArray[np.intp], number: NDArray[np.intp], last: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    is_lasting = np.diff(step, append=step[-1] + 1) > 0
    step, number = step[is_lasting], number[is_lasting]
    is_new = np.diff(number, prepend=last) != 0
    return step[is_new], number[is_new]
