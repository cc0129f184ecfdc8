"""`CircuitReport`: the verdicts on a circuit."""

from collections.abc import Mapping
from dataclasses import dataclass

from avrkit.verify.check.report import Verdicts


@dataclass(frozen=True, eq=False, repr=False)
class CircuitReport(Verdicts):
    """What a circuit's `check()` returns."""

    title: str
    needs_constant_time: bool
    problems: Mapping[str, list[str] | None]
    findings: Mapping[str, str]  # What was seen, for each topic that has no problem.
    cycles: int | None  # The clocks of the slowest run, or None if the circuit did not stop.

    @property
    def heading(self) -> str:
        return f"{self.title}: " + (f"passes in {self.cycles:,} clocks" if self.passed else "FAILS")
