"""From an instruction to its actions. Past this point, nothing knows the MSP430."""

from functools import lru_cache

from avrkit.machine.actions import Action, Kind
from avrkit.targets.msp430.chips import PC, Msp430Chip
from avrkit.targets.msp430.instructions import Form, decode


@lru_cache(maxsize=1 << 16)
def summary(word: int, chip: Msp430Chip) -> Action:
    """A whole instruction as one action, as far as its first word tells."""
    instruction = decode([word])
    if instruction is None or not instruction.exists_on(chip) or instruction.is_undefined:
        return Action(Kind.FORBIDDEN)
    op, kind = instruction.op, Kind.COPY
    if instruction.is_return or op.mnemonic == "call":
        kind = Kind.RETURN if instruction.is_return else Kind.CALL
    elif op.form is Form.JUMP or instruction.writes(PC):
        kind = Kind.BRANCH_ON_BIT if op.form is Form.JUMP and op.flags_read else Kind.JUMP
    flags = {"flags_read": op.flags_read, "flags_written": op.flags_written}
    size = {"words": instruction.words, "cycles": instruction.cycles_on(chip)}
    return Action(kind, mnemonic=instruction.mnemonic, **flags, **size)  # type: ignore[arg-type]
