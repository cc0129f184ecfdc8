"""How a `CheckReport` or a `CircuitReport` looks."""

import re
from collections.abc import Mapping, Sequence

from avrkit.results import as_html, as_text
from avrkit.show.figures.drawing.text import counted
from avrkit.show.reports.display import facts_text, titled_table, with_code
from avrkit.verify.check.circuit_report import CircuitReport
from avrkit.verify.check.report import CheckReport

_LABELS = {
    "result": "result",
    "model": "model",
    "convention": "calling convention",
    "memory": "memory bounds",
    "unset": "nothing used unset",
    "constant_time": "constant time",
    "cycles": "cycles",
}
# A sign and a colour that reads on light and dark themes. The word carries the meaning.
_MARKS = {"ok": ("✓", "#009E73"), "FAILS": ("✗", "#D55E00"), "warning": ("!", "#B8860B")}


def data(report: CheckReport) -> dict[str, object]:
    return {
        "passed": report.passed,
        "cycles": report.cycles,
        "body": report.slowest.body if report.slowest else None,
        "stack_bytes": report.stack_bytes if report.slowest else None,
        "trials": report.trials,
        "proved": bool(report.proof),
        "verdicts": report.verdicts,
        "problems": {topic: found for topic, found in report.problems.items() if found},
        "warnings": list(report.warnings),
        **({} if report.changed is None else {"changed": [f"r{n}" for n in report.changed]}),
    }


@as_text.register
def _text(report: CheckReport | CircuitReport) -> str:
    facts: dict[str, list[str]] = {}
    for label, word, sentences in _rows(report):
        facts.setdefault(f"{word:<7} {label}", []).extend(sentences)
    indent = "\n" + " " * (4 + max(map(len, facts)))
    return facts_text(report.heading, {name: indent.join(lines) for name, lines in facts.items()})


@as_html.register
def _html(report: CheckReport | CircuitReport) -> str:
    left = "text-align:left;vertical-align:top"
    rows = []
    for label, word, sentences in _rows(report):
        sign, colour = _MARKS.get(word, ("", "inherit"))
        text = "<br>".join(map(with_code, sentences))
        rows.append(
            f'<tr><td style="{left};white-space:nowrap;color:{colour}"><b>{sign} {word}</b></td>'
            f'<th style="{left};white-space:nowrap">{label}</th>'
            f'<td style="{left};overflow-wrap:anywhere">{text}</td></tr>'
        )
    return titled_table(report.heading, rows)


def _rows(report: CheckReport | CircuitReport) -> list[tuple[str, str, list[str]]]:
    """A label, a word and sentences, for each topic that was judged and each warning."""
    rows = []
    if isinstance(report, CheckReport):
        when_right, source, warnings = _when_right(report), report.source, report.warnings
    else:
        when_right, source, warnings = dict(report.findings), {}, ()
    for topic, found in report.problems.items():
        if found is not None:
            word = "ok" if not found else "warning" if report.is_waived(topic) else "FAILS"
            rows.append((_LABELS[topic], word, _quoting(found, source) or [when_right[topic]]))
    if unjudged := [_LABELS[topic] for topic, ok in report.verdicts.items() if ok is None]:
        rows.append(("not judged", "", [f"{', '.join(unjudged)}: the kernel was stopped"]))
    return rows + [("source", "warning", [warning]) for warning in warnings]


def _when_right(report: CheckReport) -> dict[str, str]:
    convention = report.chip.convention
    spread = f"{report.fewest_cycles:,} to " * (report.fewest_cycles != report.cycles)
    tested = f"right on {report.trials:,} uniform, carry-heavy and result-targeted inputs"
    zeros = "".join(f", and r{register} ends as zero" for register in convention.zeros)
    return {
        "result": tested + ", and proved for all" * bool(report.proof),
        "convention": f"the caller's registers are kept{zeros}"
        if report.changed is None
        else f"C's is not required. {_changes(report.changed)}",
        "memory": f"only its own buffers, and {counted(report.stack_bytes, 'byte')} of stack",
        "unset": f"no register, flag or {report.chip.limb} matters before it is set",
        "constant_time": "no branch or address depends on an operand",
        "cycles": f"{spread}{report.cycles or 0:,}, from the first instruction through "
        f"`{convention.return_mnemonic}`",
    }


def _changes(registers: Sequence[int]) -> str:
    names = ", ".join(f"r{register}" for register in registers)
    return f"It changes {names}" if names else "It changes no register"


def _quoting(sentences: list[str], source: Mapping[str, str]) -> list[str]:
    """With the author's own line after each, where that is not the instruction itself."""
    quoted = []
    for sentence in sentences:
        quoted.append(sentence)
        shown = re.findall(r"`([^`]+)`", sentence)
        for file, text in source.items():
            for number in re.findall(rf"(?<![\w.]){re.escape(file)}:(\d+)", sentence):
                line = "".join(text.split("\n")[int(number) - 1 : int(number)]).strip()
                code = " ".join(line.split())
                if line and not any(re.match(rf"(\S+: ?)*{re.escape(x)}", code) for x in shown):
                    quoted.append(f"Line {number} is `{line[:100]}`")
    return quoted
