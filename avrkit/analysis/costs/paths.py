"""Every path through a routine, taken or not, and what some path may still read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from avrkit.machine.routine import Routine
from avrkit.spec.contracts import Operation
from avrkit.targets.avr.chips import FLAGS
from avrkit.targets.avr.convention import CALLEE_SAVED, ZERO_REGISTER, argument_registers
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect

Places = frozenset[int | str]  # Registers by number, and flags by letter.

TRANSFERS = (Effect.JUMP, Effect.CALL, Effect.RETURN, Effect.BRANCH, Effect.SKIP)
_EVERYTHING: Places = frozenset((*range(32), *FLAGS))
_RETURN_NOTHING = (
    Operation.MULTIPLY,
    Operation.SQUARE,
    Operation.ADD,
    Operation.SUBTRACT,
    Operation.REDUCE,
)


def pointer_of(instruction: Instruction) -> tuple[int, ...]:
    pointer = instruction.op.pointer
    return (pointer, pointer + 1) if pointer else ()


def inputs(instruction: Instruction) -> Places:
    return frozenset((*instruction.reads, *pointer_of(instruction), *instruction.flags_read))


def outputs(instruction: Instruction) -> Places:
    moved = pointer_of(instruction) if instruction.op.step else ()
    return frozenset((*instruction.writes, *moved, *instruction.flags_written))


@dataclass(frozen=True)
class Paths:
    """The graph errs towards more paths: any `ret` may go back to any call, or to the caller."""

    code: dict[int, Instruction]  # All that the entry leads to, by pc.
    successors: dict[int, list[int]]
    is_complete: bool  # False if there is a jump to a computed address, which may go anywhere.
    entry: int
    results: Places  # What the caller reads.

    def following(self, pc: int) -> int:
        return pc + self.code[pc].op.words

    @cached_property
    def joins(self) -> set[int]:
        """The instructions that may be reached other than from the one before."""
        if not self.is_complete:
            return set(self.code)
        jumps = (
            target
            for pc, targets in self.successors.items()
            for target in targets
            if target != self.following(pc) or self.code[pc].op.effect is Effect.RETURN
        )
        return {self.entry, *jumps}

    @cached_property
    def skippable(self) -> set[int]:
        """The instructions after skips. If one were deleted, the skip would take the next."""
        return {self.following(pc) for pc, i in self.code.items() if i.op.effect is Effect.SKIP}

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
            instruction = self.code[pc]
            read = inputs(instruction)
            if instruction.flags_read == "CZ" and "Z" not in after[pc]:
                read -= {"Z"}  # `sbc` and its kin read Z only to carry it on.
            before = after[pc] - outputs(instruction) | read
            for earlier in predecessors.get(pc, ()):
                if not before <= after[earlier]:
                    after[earlier] |= before
                    stale[earlier] = None
        return after

    def _read_elsewhere(self, pc: int) -> Places:
        instruction = self.code[pc]
        if instruction.op.effect is Effect.RETURN:
            return self.results if self.is_complete else _EVERYTHING
        return _EVERYTHING if _is_computed(instruction) else frozenset()


def paths(routine: Routine) -> Paths:
    program = routine.program
    code: dict[int, Instruction] = {}
    successors: dict[int, list[int]] = {}
    waiting = [routine.entry]
    while waiting:
        pc = waiting.pop()
        if pc not in code and pc in program.code and (instruction := program.instruction(pc)):
            code[pc] = instruction
            successors[pc] = list(_targets(routine, pc, instruction))
            waiting += successors[pc]
            if instruction.op.effect is Effect.CALL:
                waiting.append(pc + instruction.op.words)

    call_ends = [pc + i.op.words for pc, i in code.items() if i.op.effect is Effect.CALL]
    successors |= {pc: call_ends for pc, i in code.items() if i.op.effect is Effect.RETURN}
    results = [ZERO_REGISTER, *CALLEE_SAVED]
    if routine.contract.operation not in _RETURN_NOTHING:
        results += argument_registers([1])  # A result comes back where a first argument goes.
    is_complete = not any(map(_is_computed, code.values()))
    return Paths(code, successors, is_complete, routine.entry, frozenset(results))


def _is_computed(instruction: Instruction) -> bool:
    return instruction.op.mnemonic in ("ijmp", "icall")


def _targets(routine: Routine, pc: int, instruction: Instruction) -> Iterator[int]:
    op = instruction.op
    following = pc + op.words
    if op.effect not in (Effect.JUMP, Effect.CALL, Effect.RETURN):
        yield following
    if op.effect is Effect.SKIP and following in routine.program.code:
        skipped = routine.program.instruction(following)
        yield following + (skipped.op.words if skipped else 1)
    elif op.effect in TRANSFERS and "k" in instruction.fields:
        yield instruction.fields["k"] + (following if op.words == 1 else 0)
