"""An instruction in its author's words. Machine code cannot tell `st Z, r0` from `std Z+0, r0`."""

import re

from avrkit.targets.avr.decode import Instruction

_OTHER_SPELLINGS = {
    "ldd": "ld",
    "std": "st",
    "ldi": "ser",
    "ori": "sbr",
    "andi": "cbr",
    "brcs": "brlo",
    "brcc": "brsh",
}
_COMMENT = re.compile(r"/\*.*?\*/|(?:;|//|/\*|\s#).*")
# A listing's line number, labels, and then one statement that has no macro argument in it.
_STATEMENT = re.compile(r"\s*+(?:\d++\s++)?(?:[\w.]++\s*+:\s*+)*+([A-Za-z]++)(\s[^\\@]*+)?")
_LONGEST = 80


def quote(instruction: Instruction, line: str) -> str:
    """The statement on `line` if it is this instruction, or else the instruction as decoded."""
    name = instruction.mnemonic
    names = (name, instruction.op.mnemonic, _OTHER_SPELLINGS.get(name))
    code = " ".join(_COMMENT.sub(" ", line[: 10 * _LONGEST]).split())
    statement = _STATEMENT.fullmatch(code)
    has_several = re.search(r"\$(?![0-9A-Fa-f]+\b(?!\s+\w))", code)  # In Atmel's `$FF` it is hex.
    if statement and statement[1].lower() in names and not has_several and len(code) <= _LONGEST:
        return statement[1] + (statement[2] or "")
    return re.sub(r"^(ld|st)d (.*[YZ])\+0\b", r"\1 \2", str(instruction))
