"""Lines as text for the tools, marked so that the tools report the author's places."""

import re
from collections.abc import Sequence

from avrkit.intake.syntax import Line

_BLOCK = re.compile(r"(?i)\.(macro|endm|rept|irpc?|endr)\b")


def plain(lines: Sequence[Line]) -> str:
    return "".join(f"{line}\n" for line in lines)


def marked(lines: Sequence[Line], *, in_macros: bool = False) -> str:
    """The assembler puts all of a `.rept` at its `.endr`, unless each line says where it is.

    It puts all of a macro at its call, which is the better place unless `in_macros` is wanted.
    """
    rows, macros, repeats, is_lost = [], 0, 0, True
    for line in lines:
        if is_lost:
            rows.append(f'#line {line.number} "{line.file}"')
        is_lost, mark = "\n" in line.code, ""
        if line.code.strip() and not line.is_directive:
            if (macros and in_macros) or (repeats and not macros):
                # The label keeps the mark in the block: alone, it would be obeyed at once.
                mark = f'99999: .linefile {line.number + 1} "{line.file}" $ '
            for word in _BLOCK.findall(line.code.lower()):
                macros = max(0, macros + {"macro": 1, "endm": -1}.get(word, 0))
                repeats = max(0, repeats + {"macro": 0, "endm": 0, "endr": -1}.get(word, 1))
                mark = ""
        rows.append(f"{mark}{line}")
    return "\n".join(rows) + "\n"
