"""`prove`: test, then execute symbolically with the search as a guide, then check the theorem."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice

from avrkit.arith.inputs import Operands
from avrkit.machine.routine import Routine
from avrkit.proof.core.execution import Execution
from avrkit.proof.core.facts import Facts, Stuck
from avrkit.proof.core.polynomial import Monomial
from avrkit.proof.core.theorem import FORMULAS, Theorem
from avrkit.proof.dead_ends import dead_ends
from avrkit.proof.lemmas import Lemma, Lemmas
from avrkit.proof.refutation import candidates, failure
from avrkit.proof.samples import Samples
from avrkit.proof.search import OutOfTime, Search

MAX_STEPS = 150_000  # Of one run. The proof of a longer one would need gigabytes.
_SAMPLES = 384
_LATER_TRIALS = 10_000
_LINES_SHOWN = 6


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
    lemmas: dict[Lemma, int] = field(default_factory=dict)  # what was shown on the way,
    by_cases: int = 0  # and how much of that needed cases.


def prove(routine: Routine, *, seconds: float = 120) -> Verdict:
    """Show that a routine keeps its contract for all operands, or find some for which it fails."""
    deadline = time.monotonic() + seconds
    trials = candidates(routine.contract)
    samples = list(islice(trials, _SAMPLES))
    if refuted := _refute(routine, samples, deadline):
        return refuted
    verdict = attempt(routine, samples, deadline)
    if verdict.status is Status.PROVED:
        return verdict
    return _refute(routine, islice(trials, _LATER_TRIALS), deadline) or verdict


def _refute(routine: Routine, trials: Iterable[Operands], deadline: float) -> Verdict | None:
    for operands in trials:
        if time.monotonic() > deadline:
            break
        if how := failure(routine, operands):
            return Verdict(Status.REFUTED, operands, how)
    return None


def attempt(routine: Routine, samples: list[Operands], deadline: float) -> Verdict:
    """The proof alone, which is never "refuted". The samples only suggest lemmas."""
    try:
        return _attempt(routine, samples, deadline)
    except Stuck as stuck:
        return Verdict(Status.UNKNOWN, obligation=str(stuck))


def _attempt(routine: Routine, operands: list[Operands], deadline: float) -> Verdict:
    contract, facts = routine.contract, Facts()
    if contract.operation not in FORMULAS:
        raise Stuck(f"The prover knows sums and products, but not {contract.equation}.")
    call = routine.call(operands[0])
    if call.outcome.steps > MAX_STEPS:
        raise Stuck(f"A run has more than {MAX_STEPS:,} instructions. Prove a smaller size.")

    execution = Execution(routine, facts)
    given = {
        variable: [sample[which] >> 8 * place & 255 for sample in operands]
        for which, operand in enumerate(execution.operands)
        for place, byte in enumerate(operand)
        for variable in byte.variables
    }
    regions = (*execution.memory.buffers.values(), execution.memory.stack)
    addresses = {variable for region in regions for variable in region.base.variables}
    samples = Samples(facts, given)
    search = Search(facts, samples, deadline)
    lemmas = Lemmas(facts, samples, search, addresses, dead_ends(call.trace))
    try:
        execution.run(lemmas)
        theorem = Theorem(contract, execution, facts)
        theorem.check_convention()
        if terms := theorem.unexplained(search.expansion(theorem.error, theorem.modulus)):
            raise Stuck(_obligation(routine, lemmas, terms))
        below = contract.reduced_result and search.bound(theorem.result, (0, theorem.modulus - 1))
        theorem.check_range(below or ())
    except OutOfTime:
        line = routine.program.line(execution.pc)
        raise Stuck(
            f"Time ran out at {line}. Allow more seconds, or prove a smaller size."
        ) from None
    return Verdict(
        Status.PROVED,
        instructions=execution.steps,
        equations=len(facts.equations),
        lemmas={lemma: lemmas.shown[lemma] for lemma in Lemma},
        by_cases=lemmas.by_cases,
    )


def _obligation(routine: Routine, lemmas: Lemmas, terms: list[Monomial]) -> str:
    variables = {variable for monomial in terms for variable in monomial}
    carries = variables & lemmas.open
    pcs = (lemmas.origins[v] for v in sorted(carries or variables) if v in lemmas.origins)
    program = routine.program
    places = list(dict.fromkeys(f"`{program.instruction(pc)}` at {program.line(pc)}" for pc in pcs))
    more = f", and {len(places) - _LINES_SHOWN} more" if len(places) > _LINES_SHOWN else ""
    listed = "; ".join(places[:_LINES_SHOWN]) + more
    if carries:
        return f"It remains to show that these dropped carries are zero, or cancel: {listed}."
    if places:
        return f"It remains to show that the error from these instructions is zero: {listed}."
    return "z differs from the contract's result by terms in the operands or in unset bytes."
