"""`CheckReport`: the verdicts on a kernel."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from avrkit.machine.chip import Chip
from avrkit.machine.routine import Call
from avrkit.results import Result
from avrkit.verify.proof.proof import Proof

TOPICS = ("result", "convention", "memory", "unset", "constant_time", "cycles")


class Verdicts(Result):
    """What the reports on a program and on a circuit share."""

    PUBLIC = ("cycles", "passed", "verdicts")

    problems: Mapping[str, list[str] | None]
    needs_constant_time: bool

    @property
    def passed(self) -> bool:
        return all(ok or self.is_waived(topic) for topic, ok in self.verdicts.items())

    @property
    def verdicts(self) -> dict[str, bool | None]:
        """Whether each topic holds. None means that a fault stopped the kernel before it showed."""
        return {topic: None if it is None else not it for topic, it in self.problems.items()}

    @property
    def heading(self) -> str:
        raise NotImplementedError

    def is_waived(self, topic: str) -> bool:
        return topic == "constant_time" and not self.needs_constant_time

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.heading}>"


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport(Verdicts):
    """What `kernel.check()` returns."""

    chip: Chip
    problems: Mapping[str, list[str] | None]  # By topic, as sentences; None if it was not judged.
    operands: Mapping[str, tuple[int, ...]]  # That show a topic's problems.
    proof: Proof | None  # If one was tried.
    trials: int
    slowest: Call | None  # None if no call returned.
    fewest_cycles: int
    stack_bytes: int
    changed: tuple[int, ...] | None  # The registers, if the routine need not keep C's convention.
    title: str = ""
    needs_constant_time: bool = True
    source: Mapping[str, str] = field(default_factory=dict)  # The author's text, by file.
    warnings: Sequence[str] = ()  # About that text.

    @property
    def cycles(self) -> int | None:
        """Of the slowest call, or None if none returned."""
        return self.slowest.cycles if self.slowest else None

    @property
    def heading(self) -> str:
        return f"{self.title}: " + (f"passes in {self.cycles:,} cycles" if self.passed else "FAILS")
