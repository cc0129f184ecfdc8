"""`Msp430Trace`: what ran, instruction by instruction. Users see it as `run.trace`."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.actions import STORES, ActionTable
from avrkit.machine.events import Events
from avrkit.machine.instruction_trace import InstructionTrace
from avrkit.targets.msp430.chips import CG, PC, SOURCE, SP, SR, TARGET, WORKING, Msp430Chip
from avrkit.targets.msp430.convention import entry_registers
from avrkit.targets.msp430.instructions import Instruction, Mode
from avrkit.targets.msp430.lowering import Part, Place, Visit, lower
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.simulator.core import CONTROL

_WIDTH = CONTROL + 1  # Of a row of `registers`.
_VISIT_SHAPE = (1 << 16, 1 << 16, 32, 32, 16)


@dataclass(frozen=True, eq=False, repr=False)
class Msp430Trace(InstructionTrace):
    program: Msp430Program
    source: NDArray[np.uint16]  # The address of each operand that lies in memory, or else 0.
    target: NDArray[np.uint16]
    registers: NDArray[np.uint16]  # After it: r0 to r15, and then the others of chips.py.

    @property
    def sp(self) -> NDArray[np.uint16]:
        return self.registers[:, SP]

    @property
    def sreg(self) -> NDArray[np.uint16]:
        return self.registers[:, SR]

    def instruction(self, step: int) -> Instruction:
        found = self.program.instruction(int(self.pc[step]))
        assert found
        return found

    @cached_property
    def events(self) -> Events:
        """Each distinct visit is lowered once, and its parts say where their values lie."""
        chip = self.program.chip
        keys, visit = np.unique(self._visits(), return_inverse=True)
        visits = zip(*(each.tolist() for each in np.unravel_index(keys, _VISIT_SHAPE)), strict=True)
        lowered = [_lowered(Visit(*each), chip) for each in visits]
        lengths = np.array([len(parts) for parts, _ in lowered], np.intp)
        counts = lengths[visit]
        row, ends = np.repeat(np.arange(len(self)), counts), np.cumsum(counts)
        which = np.arange(len(row)) + (np.cumsum(lengths)[visit] - ends)[row]
        plans = np.concatenate([np.empty((0, 8), np.int16), *(plan for _, plan in lowered)])
        x, y, low, high, flags, side, offset, cycles = plans[which].T

        first = np.frombuffer(self.start.data, np.uint16, _WIDTH).copy()
        first[SP], first[SR] = self.start.sp + 2, self.start.sreg
        states = np.vstack((first, self.registers))
        values, at = states.ravel(), row * _WIDTH
        addresses = np.where(side == SOURCE, self.source[row], self.target[row])
        # No interrupt comes within an instruction, so until its end the stack has its larger size.
        sp = np.minimum(states[:-1, SP], self.sp)[row]
        sp[ends - 1] = self.sp
        cycles = cycles.astype(np.uint16)
        cycles[ends - 1] += self.cycles - self.program.rules["cycles"][self.pc]  # Any wait.
        return Events(
            self.program,
            self.layout,
            self.start,
            entry_registers(self.layout.contract, self.layout.placement),
            self.pc[row],
            cycles,
            values[at + x],
            values[at + y],
            values[at + low] | values[at + high].astype(np.uint32) << 16,
            np.where(side, addresses // 2 + offset, 0).astype(np.uint16),
            sp // 2 - 1,
            values[at + flags],
            ActionTable([part.action for parts, _ in lowered for part in parts], which),
        )

    def _visits(self) -> NDArray[np.intp]:
        """The fields of each instruction's `Visit`, packed in one number."""
        chip, rules = self.program.chip, self.program.rules[self.pc]
        mode, number = rules["source_mode"], rules["source_number"]
        is_fixed = (mode == Mode.IMMEDIATE) | ((mode == Mode.REGISTER) & (number == PC))
        is_fixed &= rules["words"] + (mode == Mode.REGISTER) > 1  # A jump has no such word.

        def places(addresses: NDArray[np.uint16]) -> NDArray[np.intp]:
            at = addresses.astype(np.intp)
            port = Place.MULTIPLIER + (at - chip.multiplier) // 2
            choices = [at >= chip.flash.start, at >= chip.ram.start, at > 0]
            return np.select(choices, [Place.FLASH, at % 2, port])

        target = places(self.target)
        setting = (self.registers[:, CONTROL] >> 4 & 15) * (target >= Place.MULTIPLIER)
        fields = self.program.words[self.pc], self.registers[:, SOURCE] * is_fixed
        return np.asarray(
            np.ravel_multi_index((*fields, places(self.source), target, setting), _VISIT_SHAPE)
        )


@lru_cache(maxsize=1 << 14)
def _lowered(visit: Visit, chip: Msp430Chip) -> tuple[tuple[Part, ...], NDArray[np.int16]]:
    """With a row for each part. A value's index is its register, plus _WIDTH for the new one."""
    parts, changed, plan = lower(visit, chip), set[int](), []
    for action, side, offset in parts:
        x, y = (n + _WIDTH * (n in changed) for n in (*action.reads, CG, CG)[:2])
        changed |= {*action.changes, *([SR] if action.flags_written else [])}
        written = [n + _WIDTH for n in action.writes]
        if action.kind in STORES and side == TARGET:
            written = [WORKING + _WIDTH if action.is_byte else x]
        if action.kind in STORES:
            y = (*written, x)[0] if side == TARGET else x
        low, high = (*written, CG, CG)[:2]
        plan.append((x, y, low, high, SR + _WIDTH * (SR in changed), side, offset, action.cycles))
    return parts, np.array(plan, np.int16)
