"""The instruction table as core.c reads it: a rule for each word of code."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.outcome import Stop
from avrkit.targets.msp430.chips import Msp430Chip
from avrkit.targets.msp430.instructions import OPS, Mode, Operand, decode

_BYTES = (
    *("op", "refusal", "is_byte", "words", "cycles", "count", "access"),
    *(f"{side}_{name}" for side in ("source", "target") for name in ("mode", "number", "cycle")),
    "is_return",
)
_RULE = np.dtype([*((name, "u1") for name in _BYTES), ("constant", "u2")])
_ABSENT = Operand(Mode.CONSTANT)


def make_rules(words: NDArray[np.uint16], code: range, chip: Msp430Chip) -> NDArray[np.void]:
    """A rule for every word, since a jump may land on any, even an instruction's second."""
    rules = np.zeros(len(words), _RULE)
    rules["refusal"] = Stop.OUTSIDE_CODE
    distinct, which = np.unique(words[code.start : code.stop], return_inverse=True)
    inside = rules[code.start : code.stop]
    inside[:] = np.array([_rule(word, chip) for word in distinct.tolist()], _RULE)[which]
    inside["refusal"][inside["words"] > np.arange(len(code), 0, -1)] = Stop.INVALID  # Cut short.
    return rules


@lru_cache(maxsize=1 << 16)
def _rule(word: int, chip: Msp430Chip) -> tuple[int, ...]:
    instruction = decode([word])
    if instruction is None or not instruction.exists_on(chip):
        return (0, Stop.INVALID, *[0] * (len(_BYTES) - 1))
    op, source, target = (
        instruction.op,
        instruction.source or _ABSENT,
        instruction.target or _ABSENT,
    )
    from_cycle, to_cycle = instruction.read_cycles
    return (
        *(OPS.index(op), Stop.UNDEFINED * instruction.is_undefined, instruction.is_byte),
        *(instruction.words, instruction.cycles_on(chip), instruction.count),
        op.reads_target + 2 * op.writes_target,
        *(source.mode, source.register, from_cycle, target.mode, target.register, to_cycle),
        *(instruction.is_return, source.value),
    )
