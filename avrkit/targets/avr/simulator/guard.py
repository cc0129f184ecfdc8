"""The guard's rules: for each word of code, what shim.c must check before it may run."""

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.chip import Chip
from avrkit.machine.outcome import Stop
from avrkit.targets.avr.chips import ATMEGA128, SPH, SPL, SREG
from avrkit.targets.avr.decode import Instruction, decode, find_op
from avrkit.targets.avr.instructions import Effect

_CHECKS = {
    Effect.SKIP: 1,
    Effect.LOAD: 2,
    Effect.STORE: 3,
    Effect.LOAD_FLASH: 4,
    Effect.PUSH: 5,
    Effect.POP: 6,
    Effect.CALL: 7,
    Effect.RETURN: 8,
}
_REFUSE = 9
_RULE = np.dtype(
    [*((name, "u1") for name in ("check", "words", "pointer", "d", "r", "w")), ("offset", "u2")]
)
_Rule = tuple[int, int, int, int, int, int, int]


def make_rules(words: NDArray[np.uint16], code: range, chip: Chip = ATMEGA128) -> NDArray[np.void]:
    """A rule for every word, since a jump may land on any, even an instruction's second."""
    distinct, which = np.unique(words, return_inverse=True)
    rules = np.array([_rule(decode(int(word)), chip) for word in distinct], _RULE)[which]
    for pc in np.flatnonzero(rules["words"][: code.stop] == 2):
        rules[pc] = _rule(decode(int(words[pc]), int(words[pc + 1])), chip)
    rules[: code.start] = rules[code.stop :] = _refusal(Stop.OUTSIDE_CODE)
    if code and (last := find_op(int(words[code[-1]]))) and last.words == 2:
        rules[code[-1]] = _refusal(Stop.INVALID, words=2)  # Its second word is missing.
    return rules


def _refusal(stop: Stop, words: int = 1) -> _Rule:
    return (_REFUSE, words, 0, 0, 0, 0, stop)


def _rule(instruction: Instruction | None, chip: Chip) -> _Rule:
    if instruction is None or not instruction.op.exists_on(chip):
        return _refusal(Stop.INVALID)
    op, fields = instruction.op, instruction.fields
    if instruction.is_undefined:
        return _refusal(Stop.UNDEFINED)
    if op.effect is Effect.SYSTEM:
        return _refusal(Stop.IO if "A" in fields else Stop.SYSTEM)
    if fields.get("A", SREG) not in (SREG, SPL, SPH):
        return _refusal(Stop.IO)

    if op.pointer is not None:
        offset = 0xFFFF if op.step < 0 else fields.get("q", 0)
    else:
        offset = fields["k"] if op.effect in (Effect.LOAD, Effect.STORE) else 0
    written = instruction.writes[0] if instruction.writes else 0
    check = _CHECKS.get(op.effect, 0)
    return (
        check,
        op.words,
        op.pointer or 0,
        fields.get("d", 0),
        fields.get("r", 0),
        written,
        offset,
    )
