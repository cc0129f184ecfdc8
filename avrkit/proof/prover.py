"""`prove`: test a little, try for a proof, and if there is none, test much more."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice

from avrkit.arith.inputs import Operands
from avrkit.machine.routine import Routine
from avrkit.proof.attempt import Attempt
from avrkit.proof.core.theorem import FORMULAS
from avrkit.proof.hints import read_hints
from avrkit.proof.lemmas import Lemma
from avrkit.proof.refutation import candidates, failure

MAX_STEPS = 150_000  # Of one run. The proof of a longer one would need gigabytes.
SAMPLES = 384
_LATER_TRIALS = 20_000
_LATER_STEPS = 100_000_000  # In all those trials together.


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Verdict:
    status: Status
    operands: Operands | None = None  # If refuted: these fail on simavr,
    failure: str | None = None  # in this way.
    obligation: str | None = None  # If unknown: what remains to be shown.
    instructions: int = 0  # If proved: how many were executed,
    equations: int = 0  # how many equations they made,
    lemmas: dict[Lemma, int] = field(default_factory=dict)  # and what was shown on the way.


def prove(routine: Routine, *, seconds: float = 120) -> Verdict:
    """Show that a routine keeps its contract for all operands, or find some for which it fails."""
    deadline, contract = time.monotonic() + seconds, routine.contract
    if contract.operation not in FORMULAS:
        return _unknown(
            "The prover knows sums, differences and products, exact or modular, "
            f"but not {contract.equation}. Test this kernel with `check`."
        )
    trials = candidates(contract)
    samples = list(islice(trials, SAMPLES))
    if refuted := _refute(routine, samples, deadline):
        return refuted

    call = routine.call(samples[0])
    if call.outcome.steps > MAX_STEPS:
        return _unknown(f"A run has more than {MAX_STEPS:,} instructions. Prove a smaller size.")
    attempt = Attempt(routine, samples, read_hints(call.trace), deadline)
    if obligation := attempt.obligation():
        later = islice(trials, min(_LATER_TRIALS, _LATER_STEPS // call.outcome.steps))
        return _refute(routine, later, deadline) or _unknown(obligation)
    return Verdict(
        Status.PROVED,
        instructions=attempt.execution.steps,
        equations=len(attempt.facts.equations),
        lemmas={lemma: attempt.lemmas.shown[lemma] for lemma in Lemma},
    )


def _unknown(obligation: str) -> Verdict:
    return Verdict(Status.UNKNOWN, obligation=obligation)


def _refute(routine: Routine, trials: Iterable[Operands], deadline: float) -> Verdict | None:
    """Runs the first trial even if the time is up."""
    for operands in trials:
        if how := failure(routine, operands):
            return Verdict(Status.REFUTED, operands, how)
        if time.monotonic() > deadline:
            break
    return None
