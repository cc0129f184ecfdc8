"""Call stacks, rebuilt from events a window at a time."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.costs.cycles import phase_family
from avrkit.errors import InputError
from avrkit.machine.actions import Kind
from avrkit.machine.events import Events, Profile
from avrkit.machine.program import Program

MOST_STACKS = 20_000
_CALL, _RETURN, _JUMP = 1, 2, 3

Stack = tuple[str, ...]  # Outermost first.


class Stretches(NamedTuple):
    """A window, cut wherever the stack changes. The first stretch starts at step 0."""

    step: NDArray[np.intp]
    stack: NDArray[np.intp]  # An index into `Follower.stacks`.


class Follower(ABC):
    """Give it the windows of one call, in order."""

    def __init__(self, root: str) -> None:
        self.stacks: list[Stack] = [(root,)]  # Each comes after its parent.
        self.entries = [1]  # How often each was entered from its parent.
        self._children: dict[tuple[int, str], int] = {}

    def _enter(self, parent: int, name: str) -> int:
        if (child := self._children.get((parent, name))) is None:
            if len(self.stacks) == MOST_STACKS:
                raise InputError(
                    f"This run has more than {MOST_STACKS:,} different call stacks, which is too "
                    "many to draw. Draw its cycle_breakdown."
                )
            child = self._children[parent, name] = len(self.stacks)
            self.stacks.append((*self.stacks[parent], name))
            self.entries.append(0)
        self.entries[child] += 1
        return child

    @abstractmethod
    def follow(self, events: Events) -> Stretches: ...


class Functions(Follower):
    """A call instruction belongs to the caller, and a return to the function that it ends.

    Frames end by SP, not by counting returns, so a return may end none or several. A jump to the
    start of a function, with nothing left on the stack, is a tail call: it goes under its caller.
    """

    def __init__(self, profile: Profile, preferred: Collection[str]) -> None:
        self._names, self._starts = _functions(profile.program, preferred)
        super().__init__(self._name(profile.entry))
        self._kinds = _transfers(profile)
        self._frames: list[tuple[int, int, int]] = []  # SP on entry, stack, entry.
        self._pending = (0, 0)  # The last window's last step, whose target was not yet known.
        others = self._starts & (profile.counts > 0)
        others[profile.entry] = False
        self.has_several = bool(others.any() or _CALL in self._kinds)

    def _name(self, pc: int) -> str:
        return self._names.get(pc) or f"address {2 * pc:#x}"

    def follow(self, events: Events) -> Stretches:
        # Shifted by a step, so that each transfer stands beside its target.
        kinds = np.append(np.uint8(self._pending[0]), self._kinds[events.pc])
        if events.by_step:  # An instruction's transfer is its last step.
            kinds[:-1][events.column(lambda action: action.continues)] = 0
        sps = np.append(np.uint16(self._pending[1]), events.sp)
        self._pending = int(kinds[-1]), int(sps[-1])
        steps = np.flatnonzero(kinds[:-1])
        steps = steps[(kinds[steps] != _JUMP) | self._starts[events.pc[steps]]]

        frames = self._frames = self._frames or [(events.first_sp, 0, events.start.pc)]
        stacks = [frames[-1][1]]
        columns = (kinds[steps], sps[steps], events.pc[steps])
        for kind, sp, target in zip(*(each.tolist() for each in columns), strict=True):
            if kind == _JUMP:
                self._jump(sp, target)
            else:
                while len(frames) > 1 and frames[-1][0] < sp + (kind == _CALL):
                    frames.pop()
                if kind == _CALL:
                    frames.append((sp, self._enter(frames[-1][1], self._name(target)), target))
            stacks.append(frames[-1][1])
        return Stretches(np.append(0, steps), np.array(stacks))

    def _jump(self, sp: int, target: int) -> None:
        frames = self._frames
        if frames[-1][0] != sp:
            return
        for depth in reversed(range(len(frames))):
            if frames[depth][0] != sp:
                break
            if frames[depth][2] == target:  # A loop, perhaps through several functions.
                del frames[depth + 1 :]
                return
        frames.append((sp, self._enter(frames[-1][1], self._name(target)), target))


class Phases(Follower):
    """For a kernel that calls nothing. Its phases nest as functions would."""

    def __init__(self, profile: Profile, root: str) -> None:
        super().__init__(root)
        program, ran = profile.program, profile.pcs
        numbers: dict[Stack, int] = {}
        self._phase_at = np.zeros(len(program.actions.which), np.int32)
        self._phase_at[ran] = [numbers.setdefault(program.phase(pc), len(numbers)) for pc in ran]
        self._phases = list(numbers)
        self._open: list[tuple[str, int]] = []

    def follow(self, events: Events) -> Stretches:
        phases = self._phase_at[events.pc]
        steps = np.flatnonzero(np.diff(phases, prepend=-1))
        stacks = [self._go_to(self._phases[each]) for each in phases[steps].tolist()]
        return Stretches(steps, np.array(stacks))

    def _go_to(self, path: Stack) -> int:
        stack = 0
        for depth, name in enumerate(path):
            if depth == len(self._open) or self._open[depth][0] != name:
                self._open[depth:] = [(name, self._enter(stack, phase_family((name,))))]
            stack = self._open[depth][1]
        del self._open[len(path) :]
        return stack


def follower(profile: Profile, preferred: Collection[str] = ()) -> Follower:
    """Where a function has several symbols, it goes by the one in `preferred`."""
    functions = Functions(profile, preferred)
    return functions if functions.has_several else Phases(profile, functions.stacks[0][0])


@dataclass(frozen=True)
class Frame:
    stack: Stack
    calls: int
    own: int  # Cycles.
    total: int  # With all that it called.


def call_tree(windows: Iterable[Events], following: Follower) -> list[Frame]:
    """A frame for each stack, with those that it called straight after it, the costliest first."""
    own = np.zeros(MOST_STACKS, np.int64)
    for events in windows:
        step, stack = following.follow(events)
        np.add.at(own, stack, np.diff(events.clock[np.append(step, len(events))]))
    stacks = following.stacks
    total = dict(zip(stacks, own.tolist(), strict=False))
    children: dict[Stack, list[int]] = {stack: [] for stack in stacks}
    for k in reversed(range(1, len(stacks))):
        total[stacks[k][:-1]] += total[stacks[k]]
        children[stacks[k][:-1]].append(k)
    frames, waiting = [], [0]
    while waiting:
        k = waiting.pop()
        frames.append(Frame(stacks[k], following.entries[k], int(own[k]), total[stacks[k]]))
        waiting += sorted(children[stacks[k]], key=lambda child: total[stacks[child]])
    return frames


def _transfers(profile: Profile) -> NDArray[np.uint8]:
    program = profile.program
    kind_of = {Kind.CALL: _CALL, Kind.RETURN: _RETURN, Kind.JUMP: _JUMP}
    kinds = program.actions.by_pc(lambda action: kind_of.get(action.kind, 0), np.uint8)
    kinds[profile.counts == 0] = 0
    for pc in np.flatnonzero(kinds == _CALL).tolist():
        # A call of the next instruction is a compiler's short way to take some stack.
        if program.successors(pc) == [pc + program.action(pc).words]:
            kinds[pc] = 0
    return kinds


def _functions(
    program: Program, preferred: Collection[str]
) -> tuple[dict[int, str], NDArray[np.bool_]]:
    """The best name for each pc that has one, and whether a function starts at each pc."""
    declared = program.functions
    labels = [
        name
        for name, address in program.symbols.items()
        if address // 2 in program.code and not name.startswith("phase.")
    ]
    labels.sort(key=lambda name: (name in preferred, name[0] != "_", name in declared))
    starts = np.zeros(len(program.actions.which), np.bool_)
    for name in declared.intersection(labels):
        # The compiler's own helpers, such as `__tablejump2__`, jump back into their caller.
        starts[program.symbols[name] // 2] |= not name.startswith("__")
    return {program.symbols[name] // 2: name for name in labels}, starts
