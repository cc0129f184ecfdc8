"""A routine with some of its instructions replaced: a mutant, or a trial repair."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from avrkit.targets.avr.decode import encode
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.simulator.guard import make_rules

if TYPE_CHECKING:
    from avrkit.targets.avr.routine import AvrRoutine


def with_word(routine: "AvrRoutine", pc: int, word: int) -> "AvrRoutine":
    """The routine with another one-word instruction in place of that at `pc`."""
    words, rules = routine.program.words.copy(), routine.rules.copy()
    words[pc] = word
    rules[pc] = make_rules(words[pc : pc + 2], range(1), routine.program.chip)[0]
    mutant = _with_code(routine, words.tobytes()[: len(routine.program.flash)])
    mutant.rules = rules
    return mutant


def with_words(
    routine: "AvrRoutine", edits: Mapping[int, Sequence[int]], ran: Sequence[int]
) -> "AvrRoutine":
    """The routine with several words in place of each one-word instruction in `edits`.

    The jumps among the pcs that `ran` are made to reach their targets again. Any other, and any
    that is now out of reach, goes astray, so the result must be tested before it is believed.
    """
    program = routine.program
    lengths = np.ones(len(program.words), np.intp)
    lengths[list(edits)] = [len(words) for words in edits.values()]
    moved = np.append(0, np.cumsum(lengths)).tolist()
    words = np.repeat(program.words, lengths)
    for pc, new in edits.items():
        words[moved[pc] : moved[pc + 1]] = new
    for pc in ran if len(words) > len(lengths) else ():
        jump = program.instruction(pc)
        if jump and jump.op.effect in (Effect.JUMP, Effect.CALL, Effect.BRANCH) and jump.fields:
            is_relative, k = jump.op.words == 1, jump.fields["k"]
            target = moved[min(max(pc + 1 + k if is_relative else k, 0), len(lengths))]
            if is_relative:
                fields = jump.fields | {"k": target - moved[pc] - 1}
                words[moved[pc]] = encode(jump.op.mnemonic, None, **fields)
            else:
                words[moved[pc] + 1] = target & 0xFFFF
    edited = _with_code(routine, words[: moved[program.code.stop]].tobytes())
    edited.entry = moved[routine.entry]
    edited.rules = make_rules(edited.program.words, edited.program.code, program.chip)
    return edited


def _with_code(routine: "AvrRoutine", flash: bytes) -> "AvrRoutine":
    other = copy(routine)
    other.program = routine.program.with_flash(flash)
    return other
