"""The warning about a number that a leading 0 makes octal."""

import re
from collections.abc import Iterator, Sequence

from avrkit.sources.syntax import Line
from avrkit.sources.text import QUOTED

_OCTAL = re.compile(
    r"(?<![\w.\\])0++([1-7][0-7]{1,30})(?![\w.:]) ?|(?<![\w.\\])0++([1-7][0-7]{1,30})[uUlL]"
)


def octal_in_c(lines: Sequence[Line]) -> Iterator[tuple[Line, str]]:
    text = "\n".join(line.code for line in lines)
    unread = re.compile(rf"{QUOTED}|//.*|/\*(?s:.*?)(?:\*/|\Z)")
    bare = unread.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    for line, code in zip(lines, bare.split("\n"), strict=False):
        yield from octal(line, code)


def octal(line: Line, code: str) -> Iterator[tuple[Line, str]]:
    if match := _OCTAL.search(code):
        digits, written = match[1] or match[2], match[0].rstrip(" uUlL")
        prefix = "0b" if len(written) == 8 and set(digits) <= set("01") else "0x"
        yield (
            line,
            (
                f"The leading 0 makes {written} octal, so it is {int(digits, 8)}. "
                f"Write {digits} or {prefix}{digits} if you mean that."
            ),
        )
