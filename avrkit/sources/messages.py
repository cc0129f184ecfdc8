"""From a tool's log to messages at the author's lines."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from avrkit.machine.elf import KEPT_SLASH
from avrkit.sources.syntax import Line

_MAX_SHOWN = 5
_MAX_READ = 60
_KIND = r"(?i:(?:fatal )?(?P<kind>error|warning)): "
_PLACED = re.compile(rf"(?P<file>.*?):(?P<number>\d+):(?:\d+:|\(\S+\):)? (?:{_KIND})?(?P<text>.*)")
_UNPLACED = re.compile(rf".*?(?:ld|\+\d*\.[so]|\)): (?:{_KIND})?(?P<text>.*)")
_CALL = re.compile(r"(?P<file>.*?):(?P<number>\d+): +Info: macro invoked from here")
_CHATTER = re.compile(
    r"collect2|Assembler messages|[Ii]n function|: +Info: |At top level|included from|^ "
    r"|: note: |compilation terminated|more undefined references|additional relocation"
)


@dataclass(frozen=True)
class Complaint:
    file: str
    number: int
    text: str
    is_warning: bool


def read_log(log: str, *, in_macros: bool = False) -> list[Complaint]:
    """Newer assemblers name a line of a macro, and then each call that led to it."""
    found: list[Complaint] = []
    for row in log.splitlines():
        if found and not in_macros and (call := _CALL.match(row)):
            found[-1] = replace(found[-1], file=_file(call["file"]), number=int(call["number"]))
        if _CHATTER.search(row):
            continue
        if match := _PLACED.match(row) or _UNPLACED.match(row):
            parts = match.groupdict()
            file = _file(parts.get("file", ""))
            text = re.sub(r" \[-W.*\]$", "", parts["text"])[:300]
            is_warning = (parts["kind"] or "").lower() == "warning"
            found.append(Complaint(file, int(parts.get("number", 0)), text, is_warning))
    return found[:_MAX_READ]


def _file(logged: str) -> str:
    """The linker puts its object file and the build's folder in front."""
    return re.sub(r"^(\+\d*\.o:)?(/.*/)?", "", logged).replace(KEPT_SLASH, "/")


class Explainer:
    """Words a log for the author, quoting only the text that `gather` read.

    `advise` is the target's: it turns a tool's complaint about a line into advice.
    """

    def __init__(
        self,
        name: str,
        written: Mapping[str, str],
        lines: Sequence[Line],
        advise: Callable[[str, Line | None], str],
    ) -> None:
        self._name, self._advise = name, advise
        self._written = {file: text.split("\n") for file, text in written.items()}
        self._lines = {(line.file, line.number): line for line in lines if line.file in written}

    def errors(self, log: str, macro_log: str = "") -> str:
        """`macro_log` is from the same build with the lines of macros' bodies marked."""
        outer = [each for each in read_log(log) if not each.is_warning]
        inner = [each for each in read_log(macro_log, in_macros=True) if not each.is_warning]
        reports: dict[str, str] = {}
        pairs = zip(outer, inner if len(inner) == len(outer) else outer, strict=True)
        placed = [(each, self._line(each), self._line(inside)) for each, inside in pairs]
        placed.sort(key=lambda each: each[1].number if each[1] else math.inf)
        for complaint, line, body in placed:
            if (place := self._place(line)) in reports or (reports and not line):
                continue
            reports[place] = ""
            if len(reports) <= _MAX_SHOWN:
                reports[place] = f"{place}: {self._advise(complaint.text, body or line)}"
                reports[place] += f"\n    {self._quote(line)}" if line else ""
                if body and body is not line:
                    reports[place] += (
                        f"\n    {self._quote(body)}    (in the macro, at {self._place(body)})"
                    )
        more = len(reports) - _MAX_SHOWN
        shown = [
            *filter(None, reports.values()),
            *["More lines have errors."] * (more > 0),
        ]
        return "\n".join(shown) or f"{self._name}: This cannot be built. Check its directives."

    def warnings(self, log: str) -> list[tuple[Line, str]]:
        placed = ((self._line(complaint), complaint) for complaint in read_log(log))
        return [(line, self._advise(complaint.text, line)) for line, complaint in placed if line]

    def _line(self, complaint: Complaint) -> Line | None:
        """The assembler reports some faults at the end of the source, so they are looked for."""
        if label := re.search(r'local label `"(\d+)"', complaint.text):
            uses = (line for line in self._lines.values() if f"{label[1]}f" in line.code)
            return [None, *uses][-1]
        if "string never ends" in complaint.text:
            return next((ln for ln in self._lines.values() if ln.code.count('"') % 2), None)
        if "without ENDR" in complaint.text:
            opened: list[Line] = []
            for line in self._lines.values():
                for word in re.findall(r"\.(rept|irp|endr)", line.code.lower()):
                    opened = opened[:-1] if word == "endr" else [*opened[-50:], line]
            return opened[0] if opened else None
        return self._lines.get((complaint.file, complaint.number))

    def _place(self, line: Line | None) -> str:
        return f"{line.file}:{line.number}" if line else self._name

    def _quote(self, line: Line) -> str:
        text = self._written[line.file][line.number - 1].strip().expandtabs(4)
        return "".join(c if c.isprintable() else " " for c in text[:120])
