"""Lines as text for the tools, marked so that the tools report the author's places."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from avrkit.machine.elf import KEPT_SLASH
from avrkit.sources.syntax import Line

_BLOCK = re.compile(r"(?i)\.(macro|endm|rept|irpc?|endr)\b")
_CONDITION_END = re.compile(r"(?i)\s*+[#.]\s*+(else|elif|endif)(?!.*\\$)")


def plain(lines: Sequence[Line]) -> str:
    return "".join(f"{row}\n" for line in lines for row in line.rows())


def marked_name(line: Line) -> str:
    return line.file.replace("/", KEPT_SLASH)


def marked(
    lines: Sequence[Line], block_mark: Callable[[Line, bool], str], *, in_macros: bool = False
) -> str:
    """`lines` with `#line` marks, and with a `block_mark` before each line that is in a block.

    Without the latter, an assembler reports all of a `.rept` at its `.endr`, and all of a macro at
    its call. The call is the better place, so macros are marked only if `in_macros` is set.
    `block_mark` is given the line, and whether it is in a macro.
    """
    rows, macros, repeats = [], 0, 0
    expected: tuple[str, int] | None = None  # The place that the tools give the next row.
    lines = lines if in_macros else list(_as_macros(lines))
    for line, row in ((each, row) for each in lines for row in each.rows()):
        if (line.file, line.number) != expected:
            rows.append(f'#line {line.number} "{marked_name(line)}"')
        expected, mark = (line.file, line.number + 1), ""
        code = "" if line.is_directive else row.partition(";")[0]
        if code.strip() and ((macros and in_macros) or (repeats and not macros)):
            mark = block_mark(line, bool(macros))
        for word in _BLOCK.findall(code.lower()) if "." in code else ():
            macros = max(0, macros + {"macro": 1, "endm": -1}.get(word, 0))
            repeats = max(0, repeats + {"macro": 0, "endm": 0, "endr": -1}.get(word, 1))
            mark = ""
        rows.append(mark + row)
        if _CONDITION_END.match(row):
            expected = None  # The preprocessor skips any marks in a branch that is not taken.
    return "\n".join(rows) + "\n"


def _as_macros(lines: Sequence[Line]) -> Iterator[Line]:
    """Wrap each expanded call in a macro of its own, so that the tools report the call's line."""
    for index, (call, run) in enumerate(groupby(lines, lambda line: line.call)):
        if call is None:
            yield from run
        else:
            yield Line(call.file, call.number, f".macro avrkit.call.{index}")
            yield from run
            yield Line(call.file, call.number, ".endm")
            yield Line(call.file, call.number, f"avrkit.call.{index}")
