"""Telling that code which does not build was written for the other processor."""

import re
from collections.abc import Iterable

from avrkit.machine.chip import Chip
from avrkit.sources.syntax import Line, statements
from avrkit.targets.chips import FAMILIES, family

# Statements that only that processor's assembly has.
_SIGNS = {
    "avr": re.compile(
        r"(?i)(ldi|ldd|std|lds|sts|movw|rjmp|rcall|brne|breq|adiw|sbiw|subi|sbci|eor) +r?\w"
        r"|(ld|st) .*\b[XYZ]\b|\w+ +r(1[6-9]|2\d|3[01])\b"
    ),
    "msp430": re.compile(r"(?i)[a-z]+\.[wb] |(addc|subc|bis|bic) |.*(@r\d|\d\(r\d+\)|[ ,]&[a-z_])"),
}


def meant_for_another(lines: Iterable[Line], chip: Chip, may_choose: bool) -> str:
    """A sentence that says so, if more statements are the other's than its own.

    Whoever hands in work may not choose the chip.
    """
    texts = [f"{each.word} {', '.join(each.operands)}" for _, each in statements(lines)]
    counts = {name: sum(bool(sign.match(x)) for x in texts) for name, sign in _SIGNS.items()}
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] <= counts[family(chip)]:
        return ""
    cause = f"This looks like {likeliest.upper()} assembly, but the chip is the {chip.label}."
    remedy = f"start its cell with %%{likeliest}, or give --chip {FAMILIES[likeliest].name}"
    return f"{cause} To run it as it is, {remedy}." if may_choose else cause
