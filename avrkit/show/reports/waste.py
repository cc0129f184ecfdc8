"""How a `WasteReport` looks."""

from dataclasses import asdict

from avrkit.analysis.costs.waste import MAX_FOLLOWED_STEPS, WastedLine, WasteReport
from avrkit.show.figures.drawing.text import counted
from avrkit.show.reports.display import Facts, show_as_facts

_UNTRACED = (
    "Reloads, overwritten stores and unused saves, "
    f"for a call runs more than {MAX_FOLLOWED_STEPS:,} instructions."
)


def data(report: WasteReport) -> dict[str, object]:
    findings = [asdict(finding) for finding in report.findings]
    return {"cycles": report.cycles, "complete": report.is_complete, "findings": findings}


def _facts(report: WasteReport) -> Facts:
    facts = {f"{each.line}, {each.kind}": _describe(each) for each in report.findings}
    facts["in all"] = counted(report.cycles, "cycle") if report.findings else "none found"
    if not report.is_complete:
        facts["not sought"] = _UNTRACED
    return f"Waste in {report.title}", facts


def _describe(finding: WastedLine) -> str:
    others = f" and {finding.count - 1:,} more" * (finding.count > 1)
    return f"{counted(finding.cycles, 'cycle')}: `{finding.instruction}`{others}. {finding.remedy}"


show_as_facts(WasteReport, _facts)
