"""A source in Atmel's syntax as one run of lines, with its includes and #defines done."""

import re
from collections.abc import Iterator
from dataclasses import replace

from avrkit.machine.chip import Chip
from avrkit.sources import limits
from avrkit.sources.gather import Gathered
from avrkit.sources.syntax import Line, read_lines
from avrkit.sources.text import retyped
from avrkit.sources.tool_runs import Rejected
from avrkit.targets.avr.atmel.dialect import with_plain_hexadecimal
from avrkit.targets.avr.toolchain.build import preprocess

# Stands for a backslash in a string, which is an escape to the preprocessor but not to Atmel.
BACKSLASH = "\ue05c"

_STRING = re.compile(r"""'(?:[^'\\]|\\.)'|("[^"]*+")""")
_GNUS_STRINGS = re.compile(r"(?i)\.(?:asci[iz]|string)\b|[.#]\s*+(?:inc|error|warning)")
_MARK = re.compile(r'# (\d+) "(.*)"(?: ([12]))?[ 34]*+')


def preprocessed(source: Gathered, chip: Chip) -> Iterator[tuple[Line, int]]:
    """Each of the author's lines, with the number of includes that it lies within."""
    # The preprocessor escapes unusual file names, so its output is read by numbers in their place.
    lines = {(each.file, each.number): each for file in source.lines.values() for each in file}
    files = list(dict.fromkeys(file for file, _ in lines))
    texts = {name: _numbered(source, name, files) for name in source.lines}
    try:
        text = preprocess(texts, chip, limits.TOOLS)
    except Rejected as error:
        log = re.sub(r"(?m)^\+(\d+)(?=:)", lambda match: files[int(match[1])], str(error))
        raise Rejected(log) from None
    file, number, depth = "", 0, 0
    for row in text.split("\n"):
        if mark := _MARK.fullmatch(row):
            number, depth = int(mark[1]), depth + {"1": 1, "2": -1}.get(mark[3], 0)
            file = dict(enumerate(files)).get(int(mark[2]), "") if mark[2][1:].isdigit() else ""
            continue
        line = lines.get((file, number))
        if line and file != source.prelude.name and not row.lstrip().startswith("#"):
            comment = "" if line.is_directive else line.comment
            yield Line(file, number, row, comment), depth
        number += 1


def _numbered(source: Gathered, copy: str, files: list[str]) -> str:
    lines = source.lines[copy]
    written = retyped(source.written.get(lines[0].file, "")).split("\n")
    rows, expected = [], 0
    for line in lines:
        if "\\" in line.code and '"' in line.code and not _GNUS_STRINGS.search(line.code):
            line = _without_escapes(line, written[line.number - 1])
        if line.number != expected:
            rows.append(f'#line {line.number} "+{files.index(line.file)}"')
        rows.append(with_plain_hexadecimal(line.code).rstrip())
        expected = 0 if "\n" in line.code else line.number + 1
    return "\n".join(rows) + "\n"


def _without_escapes(line: Line, written: str) -> Line:
    """It is read again, since a backslash before a quote hid the end of a string."""
    text = _STRING.sub(lambda m: m[1].replace("\\", BACKSLASH) if m[1] else m[0], written)
    is_open = "/*" in _STRING.sub("", text).rpartition("*/")[2].partition(";")[0]
    return replace(line, code=read_lines(text + "*/" * is_open, line.file)[0].code)
