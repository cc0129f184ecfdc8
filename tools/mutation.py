"""Measuring the checker: delete each instruction that takes a carry, and see if it notices."""

from collections.abc import Iterator

from avrkit.machine.routine import MAX_CYCLES
from avrkit.targets.avr.check.editing import with_word
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.verify.check.survey import survey

_NOP = 0


def carry_mutants(routine: AvrRoutine) -> Iterator[tuple[int, AvrRoutine]]:
    """Each `adc`, `sbc`, `sbci` or rotation's address, and the routine with a `nop` there."""
    program = routine.program
    for pc in program.code:
        instruction = program.instruction(pc)
        if instruction and instruction.op.effect is Effect.NONE and "C" in instruction.flags_read:
            yield pc, with_word(routine, pc, _NOP)


def is_caught(mutant: AvrRoutine, seed: int = 0) -> bool:
    """Whether the trials of a check show that its result is wrong, or stop it."""
    found = survey(mutant, seed, 1, MAX_CYCLES, is_brief=True)
    return bool(found.wrong or found.fault)
