"""`WasteReport`: a kernel's wasted cycles, by source line. Its target finds what could go."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from avrkit.machine.events import Profile
from avrkit.results import Result

MAX_FOLLOWED_STEPS = 500_000


class Finding(NamedTuple):
    kind: str
    edits: dict[int, str]  # By pc: an instruction of one cycle to write there, or "" to delete.
    remedy: str

    @property
    def pc(self) -> int:
        return next(iter(self.edits))


@dataclass(frozen=True)
class WastedLine:
    """One kind of waste at one source line. `instruction` and `remedy` are of its first case."""

    line: str  # "file:number"
    kind: str
    instruction: str
    count: int  # How many cases the line has: a generator's or a macro's may have many.
    cycles: int  # What mending them all would save in a call.
    remedy: str


@dataclass(frozen=True, repr=False)
class WasteReport(Result):
    """What `kernel.waste()` returns."""

    PUBLIC = ("cycles", "findings")

    findings: tuple[WastedLine, ...]  # The costliest first.
    is_complete: bool  # False if the calls were too long to look for waste in memory and the stack.
    title: str = ""

    @property
    def cycles(self) -> int:
        """What acting on every finding would save."""
        return sum(finding.cycles for finding in self.findings)

    def __repr__(self) -> str:
        return f"<Waste in {self.title}: {self.cycles:,} cycle{'s' * (self.cycles != 1)}>"


def by_line(findings: Iterable[Finding], profiles: Sequence[Profile]) -> tuple[WastedLine, ...]:
    """The findings that save cycles in the mean of some calls, the costliest line first."""
    program, counts = profiles[0].program, np.mean([each.counts for each in profiles], axis=0)
    groups: dict[tuple[str, str], list[tuple[Finding, float]]] = {}
    for finding in findings:
        edits = finding.edits.items()
        if saved := sum(counts[pc] * (program.action(pc).cycles - bool(new)) for pc, new in edits):
            groups.setdefault((program.line(finding.pc), finding.kind), []).append((finding, saved))
    rows = []
    for (line, kind), cases in groups.items():
        first, total = cases[0][0], round(sum(cycles for _, cycles in cases))
        rows.append(
            WastedLine(line, kind, program.quote(first.pc), len(cases), total, first.remedy)
        )
    return tuple(sorted(rows, key=lambda row: -row.cycles))
