"""`CheckReport`: the verdicts on a kernel, for people and for programs."""

import re
from collections.abc import Mapping, Sequence
from html import escape

from avrkit.analysis.costs.cycles import convention_cycles
from avrkit.show.figures.drawing.text import counted
from avrkit.show.reports.display import Displayed, with_code
from avrkit.verify.check.verdicts import Findings

_LABELS = {
    "result": "result",
    "convention": "calling convention",
    "memory": "memory bounds",
    "unset": "nothing used unset",
    "constant_time": "constant time",
    "cycles": "cycles",
}
# A sign and a colour that reads on light and dark themes. The word carries the meaning.
_MARKS = {"ok": ("✓", "#009E73"), "FAILS": ("✗", "#D55E00"), "warning": ("!", "#B8860B")}


class CheckReport(Displayed):
    """What `kernel.check()` returns."""

    def __init__(
        self,
        title: str,
        findings: Findings,
        written: Mapping[str, str],
        warnings: Sequence[str],
        needs_constant_time: bool,
    ) -> None:
        self._title = title
        self._survey = findings.survey
        self._problems = findings.problems
        self._is_proved = findings.is_proved
        self._written = written
        self._warnings = warnings
        self._waived = () if needs_constant_time else ("constant_time",)

    @property
    def passed(self) -> bool:
        return all(ok for topic, ok in self.verdicts.items() if topic not in self._waived)

    @property
    def verdicts(self) -> dict[str, bool | None]:
        """Whether each topic holds. None means that a fault stopped the kernel before it showed."""
        return {
            topic: None if found is None else not found for topic, found in self._problems.items()
        }

    @property
    def cycles(self) -> int | None:
        """Of the slowest call, or None if none returned."""
        return self._survey.slowest.cycles if self._survey.slowest else None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self._heading}>"

    @property
    def _heading(self) -> str:
        return f"{self._title}: " + (
            f"passes in {self.cycles:,} cycles" if self.passed else "FAILS"
        )

    def _data(self) -> dict[str, object]:
        slowest = self._survey.slowest
        return {
            "passed": self.passed,
            "cycles": self.cycles,
            "body": slowest.cycles - convention_cycles(slowest) if slowest else None,
            "stack_bytes": self._survey.stack_bytes if slowest else None,
            "trials": self._survey.count,
            "proved": self._is_proved,
            "verdicts": self.verdicts,
            "problems": {topic: found for topic, found in self._problems.items() if found},
            "warnings": list(self._warnings),
        }

    def _rows(self) -> list[tuple[str, str, list[str]]]:
        """A label, a word and sentences, for each topic that was judged and each warning."""
        survey = self._survey
        spread = f"{survey.fewest_cycles:,} to " * (survey.fewest_cycles != self.cycles)
        tested = f"right on {survey.count:,} uniform, carry-heavy and result-targeted inputs"
        when_right = {
            "result": tested + ", and proved for all" * self._is_proved,
            "convention": "the caller's registers are kept, and r1 ends as zero",
            "memory": f"only its own buffers, and {counted(survey.stack_bytes, 'byte')} of stack",
            "unset": "no register, flag or byte matters before it is set",
            "constant_time": "no branch or address depends on an operand",
            "cycles": f"{spread}{self.cycles or 0:,}, from the first instruction through `ret`",
        }
        rows = []
        for topic, found in self._problems.items():
            if found is not None:
                word = "ok" if not found else "warning" if topic in self._waived else "FAILS"
                rows.append((_LABELS[topic], word, self._quoting(found) or [when_right[topic]]))
        if unjudged := [_LABELS[topic] for topic, ok in self.verdicts.items() if ok is None]:
            rows.append(("not judged", "", [f"{', '.join(unjudged)}: the kernel was stopped"]))
        return rows + [("source", "warning", [warning]) for warning in self._warnings]

    def _quoting(self, sentences: list[str]) -> list[str]:
        """With the author's own line after each, where that is not the instruction itself."""
        quoted = []
        for sentence in sentences:
            quoted.append(sentence)
            shown = re.findall(r"`([^`]+)`", sentence)
            for file, text in self._written.items():
                for number in re.findall(rf"(?<![\w.]){re.escape(file)}:(\d+)", sentence):
                    line = "".join(text.split("\n")[int(number) - 1 : int(number)]).strip()
                    code = " ".join(line.split())
                    if line and not any(re.match(rf"(\S+: ?)*{re.escape(x)}", code) for x in shown):
                        quoted.append(f"Line {number} is `{line[:100]}`")
        return quoted

    def _facts(self) -> tuple[str, dict[str, str]]:
        facts: dict[str, list[str]] = {}
        for label, word, sentences in self._rows():
            facts.setdefault(f"{word:<7} {label}", []).extend(sentences)
        indent = "\n" + " " * (4 + max(map(len, facts)))
        return self._heading, {name: indent.join(lines) for name, lines in facts.items()}

    def _repr_html_(self) -> str:
        left = "text-align:left;vertical-align:top"
        rows = []
        for label, word, sentences in self._rows():
            sign, colour = _MARKS.get(word, ("", "inherit"))
            text = "<br>".join(map(with_code, sentences))
            rows.append(
                f'<tr><td style="{left};white-space:nowrap;color:{colour}">'
                f"<b>{sign} {word}</b></td>"
                f'<th style="{left};white-space:nowrap">{label}</th>'
                f'<td style="{left};overflow-wrap:anywhere">{text}</td></tr>'
            )
        table = f'<table style="margin:0.4em 0;table-layout:auto">{"".join(rows)}</table>'
        return f"<b>{escape(self._heading)}</b>{table}"
