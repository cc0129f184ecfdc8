"""A routine with some of its instructions replaced, as a trial repair."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from avrkit.machine.actions import TRANSFERS
from avrkit.targets.msp430.instructions import Mode, encode

if TYPE_CHECKING:
    from avrkit.targets.msp430.routine import Msp430Routine


def with_words(
    routine: "Msp430Routine", edits: Mapping[int, Sequence[int]], ran: Sequence[int]
) -> "Msp430Routine":
    """The routine with other words in place of each instruction in `edits`.

    The jumps among the pcs that `ran` are made to reach their targets again. Any other goes astray,
    as does the address of a constant, so the result must be tested before it is believed.
    """
    program = routine.program
    lengths = np.ones(len(program.flash) // 2, np.intp)
    for pc, new in edits.items():
        lengths[pc : pc + program.action(pc).words] = 0
        lengths[pc] = len(new)
    moved = np.append(0, np.cumsum(lengths)).tolist()
    words = np.repeat(program.words[: len(lengths)], lengths)
    for pc, new in edits.items():
        words[moved[pc] : moved[pc + 1]] = new
    edited = copy(routine)
    edited.entry, edited.program = moved[routine.entry], program.with_flash(words.tobytes())
    for pc in (pc for pc in ran if program.action(pc).kind in TRANSFERS):
        jump = (edited.program if pc in edits else program).instruction(
            moved[pc] if pc in edits else pc
        )
        if jump and jump.source and jump.source.mode is Mode.IMMEDIATE:
            to = jump.source.value // 2 - (moved[pc] - pc) * (pc in edits)
            source = jump.source._replace(value=2 * moved[min(max(to, 0), len(lengths))])
            new = encode(replace(jump, source=source), 2 * moved[pc])
            words[moved[pc] : moved[pc] + len(new)] = new
    edited.program = program.with_flash(words.tobytes())
    return edited
