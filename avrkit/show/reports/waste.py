"""`WasteReport`: a kernel's wasted cycles, by source line."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from avrkit.machine.routine import Call
from avrkit.show.reports.display import Displayed
from avrkit.targets.avr.check.waste import MAX_FOLLOWED_STEPS, Finding, waste

_UNTRACED = (
    "Reloads, overwritten stores and unused saves, "
    f"for a call runs more than {MAX_FOLLOWED_STEPS:,} instructions."
)


@dataclass(frozen=True)
class WastedLine:
    """One kind of waste at one source line. `instruction` and `remedy` are of its first case."""

    line: str  # "file:number"
    kind: str
    instruction: str
    count: int  # How many cases the line has: a generator's or a macro's may have many.
    cycles: int  # What mending them all would save in a call.
    remedy: str


class WasteReport(Displayed):
    """What `kernel.waste()` returns."""

    def __init__(self, title: str, findings: Sequence[WastedLine], is_traced: bool) -> None:
        self._title, self._is_traced = title, is_traced
        self.findings = tuple(findings)  # The costliest first.

    @property
    def cycles(self) -> int:
        """What acting on every finding would save."""
        return sum(finding.cycles for finding in self.findings)

    def _data(self) -> dict[str, object]:
        """Plain data, ready for JSON."""
        findings = [asdict(finding) for finding in self.findings]
        return {"cycles": self.cycles, "complete": self._is_traced, "findings": findings}

    def __repr__(self) -> str:
        return f"<Waste in {self._title}: {_cycles(self.cycles)}>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        facts = {f"{each.line}, {each.kind}": _describe(each) for each in self.findings}
        facts["in all"] = _cycles(self.cycles) if self.findings else "none found"
        if not self._is_traced:
            facts["not sought"] = _UNTRACED
        return f"Waste in {self._title}", facts


def _cycles(count: int) -> str:
    return f"{count:,} cycle{'s' * (count != 1)}"


def _describe(finding: WastedLine) -> str:
    others = f" and {finding.count - 1:,} more" * (finding.count > 1)
    return f"{_cycles(finding.cycles)}: `{finding.instruction}`{others}. {finding.remedy}"


def waste_report(title: str, calls: Sequence[Call]) -> WasteReport:
    """The waste in one or more calls of a routine. Cycles are the mean over the calls."""
    program, found = calls[0].routine.program, waste(calls)
    groups: dict[tuple[str, str], list[tuple[Finding, float]]] = {}
    for finding, cycles in found.findings:
        key = program.line(finding.pc), str(finding.kind)
        groups.setdefault(key, []).append((finding, cycles))
    rows = []
    for (line, kind), cases in groups.items():
        first, total = cases[0][0], round(sum(cycles for _, cycles in cases))
        instruction = program.quote(first.pc)
        rows.append(WastedLine(line, kind, instruction, len(cases), total, first.remedy))
    return WasteReport(title, sorted(rows, key=lambda row: -row.cycles), found.is_traced)
