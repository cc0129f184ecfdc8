"""Where the cycles go."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from avrkit.machine.routine import Call
from avrkit.machine.trace import Profile
from avrkit.targets.avr.convention import CALLEE_SAVED, ZERO_REGISTER
from avrkit.targets.avr.instructions import Effect, Group

_TRANSFERS = (Effect.JUMP, Effect.CALL, Effect.RETURN, Effect.BRANCH, Effect.SKIP)


@dataclass(frozen=True)
class Breakdown:
    """Each table accounts for the whole run."""

    cycles: Counter[Group]
    counts: Counter[Group]
    mnemonics: Counter[str]  # How often each ran.
    phases: dict[str, Counter[Group]]  # Cycles in each outermost phase, in the code's order.

    @property
    def total(self) -> int:
        return self.cycles.total()


def breakdown(profile: Profile) -> Breakdown:
    found = Breakdown(Counter(), Counter(), Counter(), {})
    for pc in np.flatnonzero(profile.counts).tolist():
        instruction = profile.program.instruction(pc)
        assert instruction
        group, count, cycles = instruction.group, int(profile.counts[pc]), int(profile.cycles[pc])
        found.cycles[group] += cycles
        found.counts[group] += count
        found.mnemonics[instruction.mnemonic] += count
        found.phases.setdefault(phase_family(profile.program.phase(pc)), Counter())[group] += cycles
    return found


def phase_family(path: tuple[str, ...]) -> str:
    """The outermost phase. Numbered ones, such as "row 3", go together as "every row"."""
    if not path:
        return "no phase"
    name, _, index = path[0].rpartition(" ")
    return f"every {name}" if name and index.isdigit() else path[0]


def convention_cycles(call: Call) -> int:
    """What being callable from C costs, which some papers leave out: cycles less this is "body".

    That is a push and a pop for each of the caller's registers that is saved before the first
    branch, one `movw` for each pointer argument, `clr r1` if r1 was disturbed, and `ret`.
    """
    program = call.routine.program
    unchanged, saved = set(CALLEE_SAVED), set()
    pc = call.routine.entry
    while (instruction := program.instruction(pc)) and instruction.op.effect not in _TRANSFERS:
        if instruction.op.effect is Effect.PUSH:
            saved |= unchanged & set(instruction.reads)
        unchanged -= set(instruction.writes)
        pc += instruction.op.words
    ran = (program.instruction(pc) for pc in np.flatnonzero(call.profile.counts).tolist())
    clears_r1 = any(each and ZERO_REGISTER in each.writes for each in ran)
    return 4 * len(saved) + len(call.layout.buffers) + clears_r1 + 4
