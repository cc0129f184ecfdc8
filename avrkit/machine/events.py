"""What a run did, as columns. All analyses start from here, and so serve every target."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.actions import Action, ActionTable
from avrkit.machine.chip import Chip
from avrkit.machine.entry import Passed
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import State
from avrkit.machine.program import Program
from avrkit.spec.contracts import Contract

Column = NDArray[np.unsignedinteger[Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Events:
    """A row for each step. What kind of thing a step did is its `Action`.

    On some targets that is the action at its pc. On others an instruction takes several steps,
    which share its cycles, and they may differ from one visit to the next.
    """

    program: Program
    layout: Layout
    start: State
    passed: Mapping[int, Passed]  # The registers that hold something on entry.
    pc: Column
    cycles: Column
    x: Column  # The registers that a sum or a product read, as they were before it.
    y: Column  # For a store or a push, this is the value.
    written: Column  # The registers that it wrote, as one number, with the first lowest.
    cell: Column  # The (lowest) cell of memory that it read or wrote, or 0.
    sp: Column  # After it. This too counts cells.
    flags: Column  # After it.
    by_step: ActionTable | None = None  # The actions, unless the pc gives them.

    def __len__(self) -> int:
        return len(self.pc)

    @property
    def chip(self) -> Chip:
        return self.program.chip

    @property
    def contract(self) -> Contract:
        return self.layout.contract

    @property
    def operands(self) -> tuple[int, ...]:
        return tuple(self.layout.read(self.start, each.name) for each in self.contract.operands)

    @cached_property
    def buffers(self) -> dict[str, range]:
        """The cells of each."""
        return {name: self.chip.cells(span) for name, span in self.layout.buffers.items()}

    @property
    def static(self) -> range:
        return self.chip.cells(self.layout.static)

    @property
    def stack(self) -> range:
        return self.chip.cells(self.layout.stack)

    @property
    def first_sp(self) -> int:
        return self.start.sp // self.chip.limb_bytes

    @cached_property
    def clock(self) -> NDArray[np.int64]:
        """The cycle at which each step starts, and then the total."""
        return np.concatenate(([0], np.cumsum(self.cycles, dtype=np.int64)))

    @cached_property
    def actions(self) -> list[Action]:
        """One for each step. For a run of millions, use `steps` or `column`."""
        distinct, which = self.by_step or self.program.actions
        return list(map(distinct.__getitem__, (which if self.by_step else which[self.pc]).tolist()))

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """The first step of each instruction, and then the number of steps."""
        return np.append(self.steps(lambda action: not action.continues), len(self))

    def column(self, fact: Callable[[Action], object], dtype: type = bool) -> NDArray[Any]:
        """A fact about each step's action."""
        if self.by_step:
            return self.by_step.by_pc(fact, dtype)
        return self.program.actions.by_pc(fact, dtype)[self.pc]

    def steps(self, is_wanted: Callable[[Action], object]) -> NDArray[np.intp]:
        return np.flatnonzero(self.column(is_wanted))

    def flag(self, name: str) -> NDArray[np.bool_]:
        """Its value before each step, and then after the last."""
        flags = np.append(self.flags.dtype.type(self.start.sreg), self.flags)
        return flags & self.chip.flag_mask(name) > 0

    def interruptible(self) -> NDArray[np.bool_]:
        """For each step, whether an interrupt could come straight after it.

        None can after the step that enables them: the chip runs one more instruction first.
        """
        is_set = self.flag("I")
        return is_set[:-1] & is_set[1:]

    def phase(self, step: int) -> tuple[str, ...]:
        return self.program.phase(int(self.pc[step]))


class Trace(Protocol):
    """A run in its target's own terms."""

    @property
    def events(self) -> Events: ...


class Work(NamedTuple):
    """How often an action ran at a pc, and for how many cycles."""

    pc: int
    action: Action
    times: int
    cycles: int


@dataclass(frozen=True, eq=False)
class Profile:
    """A call's events summed by pc: how often each instruction ran, and for how many cycles."""

    program: Program
    entry: int
    counts: NDArray[np.uint64]
    cycles: NDArray[np.uint64]
    windows: Callable[[], Iterable[Events]]  # Of the call.

    @property
    def pcs(self) -> list[int]:
        """Those that ran."""
        return [int(pc) for pc in np.flatnonzero(self.counts)]

    def work(self) -> list[Work]:
        """In the order of the code."""
        if self.program.steps_per_instruction == 1:
            action, counts, cycles = self.program.action, self.counts, self.cycles
            return [Work(pc, action(pc), int(counts[pc]), int(cycles[pc])) for pc in self.pcs]
        found: list[Work] = []
        for events in self.windows():
            assert events.by_step
            distinct, which = events.by_step
            keys = events.pc.astype(np.intp) * len(distinct) + which
            keys, places, times = np.unique(keys, return_inverse=True, return_counts=True)
            pcs, numbers = np.divmod(keys, len(distinct))
            spent = np.bincount(places, events.cycles).astype(int).tolist()
            actions = map(distinct.__getitem__, numbers.tolist())
            found += map(Work, pcs.tolist(), actions, times.tolist(), spent)
        return sorted(found, key=lambda each: each.pc)


class Steered(NamedTuple):
    """Part of a run. For each step, the marked inputs that its successor and its address depend on.

    Each is a label of `taint.Taint`, and 0 if there are none.
    """

    events: Events
    branch: NDArray[np.uint32]
    address: NDArray[np.uint32]
