"""Advice that rests on all the files of a build: what to give as well, and what to leave out."""

import re
from collections.abc import Iterator

from avrkit.sources.definitions import defines, tested_but_unset
from avrkit.sources.messages import read_log
from avrkit.sources.syntax import Line
from avrkit.targets.own.parts import Parts
from avrkit.targets.own.unit import Unit

UNDEFINED = re.compile(r"undefined reference to `(.*)'")
_TWICE = re.compile(r"multiple definition of `(.*?)'")
_OBJECT = re.compile(r"\+(\d+)\.o:")
_MOST_SHOWN = 5


def advise(parts: Parts, message: str, line: Line | None) -> str:
    """The advice for the line's own source, with what other files or flags could do about it."""
    unit = parts.unit_of(line.file) if line else None
    advice = (unit or next(iter(parts.units), parts.tools)).advise(message, line)
    if (missing := UNDEFINED.search(message)) and not parts.tools.is_register(missing[1]):
        causes = (other.why_private(missing[1]) for other in parts.units if other is not unit)
        if cause := next(filter(None, causes), ""):
            return cause
        # Whoever hands in work cannot choose the options.
        if not (parts.confined or parts.tools.is_known_elsewhere(missing[1])):
            return advice + _to_give(parts, missing[1], unit, line)
    tested = re.search(r"(?i)\.if(n?)def\s++(\w++)", line.code) if line else None
    if tested and tested[2] in parts.flags.definitions:
        return (
            f"In GNU's syntax, -D gives {tested[2]} only to the preprocessor. "
            f"Test it with #if{tested[1].lower()}def and #endif."
        )
    if advice.endswith("Put it beside the source.") and not parts.confined:
        return f"{advice[:-1]}, or give its folder with -I."
    return advice


def _to_give(parts: Parts, symbol: str, user: Unit | None, line: Line | None) -> str:
    advice = " If it is in another file, give the file that defines it too."
    if any(defines(text, symbol, name.endswith(".c")) for name, text in parts.written.items()):
        return unset_names(parts) + advice  # It may stand in a branch that is skipped.
    if user and line and not user.source.is_c and not user.is_jump(line):
        return f"{advice} If it is a constant, give it as -D {symbol}=VALUE."
    return advice


def unset_names(parts: Parts) -> str:
    """A sentence on the names that -D might set, if there are any."""
    if parts.confined or not (names := tested_but_unset(parts.written.values())):
        return ""
    return (
        f" Some of the code depends on {', '.join(names[:_MOST_SHOWN])}, which nothing defines: "
        f"try -D {names[0]} or -D {names[0]}=VALUE."
    )


def defined_twice(parts: Parts, log: str) -> str:
    """A message for each symbol that two files both make global."""
    return "\n".join(list(dict.fromkeys(_clashes(parts, log)))[:_MOST_SHOWN])


def _clashes(parts: Parts, log: str) -> Iterator[str]:
    for report in log.split("first defined here")[:-1]:
        if clash := _TWICE.search(report):
            before, after = report[: clash.start()], report[clash.end() :].lstrip(";")
            second = _place(parts, before, before.rpartition("\n")[2])
            yield (
                f"{second}: `{clash[1]}` is defined twice: also at {_place(parts, after, after)}. "
                "Leave out one of the files, rename one of the two, or make one local."
            )


def _place(parts: Parts, rows: str, last: str) -> str:
    """The line that the linker names in `last` or, failing that, the object in `rows`."""
    for complaint in read_log(last.strip() + " here"):
        if complaint.file in parts.written:
            return f"{complaint.file}:{complaint.number}"
    numbers = [int(number) for number in _OBJECT.findall(rows) if int(number) < len(parts.names)]
    return parts.names[numbers[-1]] if numbers else "a library"
