"""Every path through a function, taken or not, and what some path may still read."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from avrkit.machine.actions import Action, Kind
from avrkit.machine.program import Program

Places = frozenset[int | str]  # Registers by number, and flags by letter.


def inputs(action: Action) -> Places:
    return frozenset((*action.reads, *action.pointer, *action.flags_read))


def outputs(action: Action) -> Places:
    return frozenset((*action.changes, *action.flags_written))


@dataclass(frozen=True)
class Paths:
    """The graph errs towards more paths: any return may go back to any call, or to the caller."""

    code: dict[int, Action]  # All that the entry leads to, by pc.
    successors: dict[int, list[int]]
    is_complete: bool  # False if there is a jump to a computed address, which may go anywhere.
    entry: int
    results: Places  # What the caller reads.
    everything: Places

    def following(self, pc: int) -> int:
        return pc + self.code[pc].words

    @cached_property
    def joins(self) -> set[int]:
        """The instructions that may be reached other than from the one before."""
        if not self.is_complete:
            return set(self.code)
        jumps = (
            target
            for pc, targets in self.successors.items()
            for target in targets
            if target != self.following(pc) or self.code[pc].kind is Kind.RETURN
        )
        return {self.entry, *jumps}

    @cached_property
    def live(self) -> dict[int, Places]:
        """For each instruction, what some path after it reads before writing it."""
        after = {pc: self._read_elsewhere(pc) for pc in self.code}
        predecessors: dict[int, list[int]] = {}
        for pc, targets in self.successors.items():
            for target in targets:
                predecessors.setdefault(target, []).append(pc)
        stale = dict.fromkeys(sorted(self.code))
        while stale:
            pc, _ = stale.popitem()
            action = self.code[pc]
            read = inputs(action) - (set(action.flags_chained) - after[pc])
            before = after[pc] - outputs(action) | read
            for earlier in predecessors.get(pc, ()):
                if not before <= after[earlier]:
                    after[earlier] |= before
                    stale[earlier] = None
        return after

    def _read_elsewhere(self, pc: int) -> Places:
        if self.code[pc].kind is Kind.RETURN:
            return self.results if self.is_complete else self.everything
        return self.everything if _is_computed(self.code[pc]) else frozenset()


def paths(program: Program, entry: int, results: Iterable[int]) -> Paths:
    """`results` are the registers that the caller reads, beside those that it expects kept."""
    code: dict[int, Action] = {}
    successors: dict[int, list[int]] = {}
    waiting = [entry]
    while waiting:
        pc = waiting.pop()
        action = program.action(pc) if pc in program.code else None
        if action and action.kind is not Kind.FORBIDDEN and pc not in code:
            code[pc], successors[pc] = action, program.successors(pc)
            waiting += successors[pc]
            if action.kind is Kind.CALL:
                waiting.append(pc + action.words)

    call_ends = [pc + action.words for pc, action in code.items() if action.kind is Kind.CALL]
    successors |= {pc: call_ends for pc, action in code.items() if action.kind is Kind.RETURN}
    chip, is_complete = program.chip, not any(map(_is_computed, code.values()))
    read = frozenset((*chip.convention.zeros, *chip.convention.saved, *results))
    everything: Places = frozenset((*range(chip.n_registers), *chip.flags))
    return Paths(code, successors, is_complete, entry, read, everything)


def _is_computed(action: Action) -> bool:
    return action.kind in (Kind.JUMP, Kind.CALL) and bool(action.reads)
