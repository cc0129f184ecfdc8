"""`Proof`: what the prover found out about a kernel."""

from collections import Counter
from dataclasses import dataclass, field

from avrkit.results import Result
from avrkit.spec.contracts import Contract
from avrkit.verify.proof.lemmas import Lemma


@dataclass(frozen=True, eq=False, repr=False)
class Proof(Result):
    """What `kernel.prove()` returns. It is true only if the kernel was proved."""

    PUBLIC = ("obligation", "operands", "status")

    contract: Contract
    obligation: str | None = None  # If unknown, what remains to be shown.
    doubts_result: bool = False  # Whether it ran to the end, and could not show z to be right.
    operands: tuple[int, ...] | None = None  # If refuted, those on which the kernel failed,
    failure: str | None = None  # and how.
    instructions: int = 0  # If proved, how many were executed,
    equations: int = 0  # how many equations they made,
    lemmas: Counter[Lemma] = field(default_factory=Counter)  # and what was shown on the way.
    branches: int = 0  # The most branches in one run that may go either way,
    paths: int = 0  # and into how many paths, proved one by one, they were split.
    follows_c: bool = True  # Whether it claims to keep the registers that C expects kept.
    simulator: str = ""  # On which it failed.
    title: str = ""

    @property
    def status(self) -> str:
        """One of "proved", "refuted" and "unknown"."""
        return "refuted" if self.failure else "unknown" if self.obligation else "proved"

    @property
    def is_constant_time(self) -> bool:
        """Whether that was proved too."""
        return bool(self) and not self.branches

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return f"<Proof of {self.title}: {self.status}>"
