"""Trying for a proof, with samples and hints from real calls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice
from math import inf

from avrkit.errors import KernelFault
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Contract
from avrkit.spec.inputs.general import Operands
from avrkit.verify.check.trials import hard_operands
from avrkit.verify.proof.attempt import Attempt
from avrkit.verify.proof.branches import Branches
from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.paths import MOST_PATHS, Path, prove_every_path
from avrkit.verify.proof.core.theorem import FORMULAS
from avrkit.verify.proof.hints import Hints
from avrkit.verify.proof.lemmas import MAX_STEPS, Lemma
from avrkit.verify.proof.meetings import Meetings
from avrkit.verify.proof.proof import Proof
from avrkit.verify.target import Verifiable

_SAMPLES = 384
_LEAST_WORK_A_STEP = 15
_LAST_SPLIT = 2  # Branches, where there are too many paths to split them all.
_WORK_TO_JOIN, _WORK_A_STEP_TO_JOIN = 50_000, 500  # Where splitting may do better.
_TOO_MANY_TO_SPLIT = (
    f"Its branches make more than {MOST_PATHS} paths, too many to prove one by one, "
    "so their arms were joined."
)


def is_provable(contract: Contract) -> bool:
    return contract.operation in FORMULAS


def try_proof(
    routine: Verifiable, call: Call, budget: Budget, variable_time: bool = False
) -> Proof:
    """Unless `variable_time`, all its calls should take one path, so `call` stands for any."""
    contract = routine.contract
    if call.outcome.steps > MAX_STEPS:
        return Proof(
            contract, f"A run has more than {MAX_STEPS:,} instructions. Prove a smaller size."
        )
    if not budget.allows(call.outcome.steps * _LEAST_WORK_A_STEP):
        return Proof(contract, "A run is too long for a short proof.")
    samples = list(islice(chain.from_iterable(hard_operands(contract, 0)), _SAMPLES))
    operands = [call.operands, *samples] if variable_time else [call.operands]
    callers = [call.caller._replace(interrupts=each) for each in (True, False)]
    try:
        calls = [[routine.call(each, caller) for each in operands] for caller in callers]
    except KernelFault as fault:
        return Proof(contract, str(fault))
    # A kernel that looks at the interrupt flag gets a proof for each of its values.
    looks = any(one.outcome.path != other.outcome.path for one, other in zip(*calls, strict=True))
    proofs = []
    for each in calls[: 1 + looks]:
        prover = Prover(routine, each, samples, budget, looks)
        proofs.append(prover.of_any_paths() if variable_time else prover.of_one_path())
        if not proofs[-1]:
            return proofs[-1]
    return max(reversed(proofs), key=lambda proof: proof.branches)


class Prover:
    """The calls and the samples only suggest lemmas.

    If it `looks` at the interrupt flag, the proof is for the value that the calls have.
    """

    def __init__(
        self,
        routine: Verifiable,
        calls: Sequence[Call],
        samples: Sequence[Operands],
        budget: Budget,
        looks: bool = False,
    ) -> None:
        self._routine, self._samples, self._budget = routine, samples, budget
        self._interrupts = calls[0].caller.interrupts if looks else None
        paths = list({call.outcome.path: call for call in calls}.values())
        self._paths_seen, self._steps = len(paths), calls[0].outcome.steps
        self._hints = Hints(*(call.events for call in _covering(paths)))

    def of_one_path(self) -> Proof:
        return self._with(Branches(), self._budget)

    def of_any_paths(self) -> Proof:
        """Joins all the branches that it can. If that fails, it splits as many as it can."""
        program, budget = self._routine.program, self._budget
        meetings, has_few = Meetings(program), self._paths_seen <= MOST_PATHS
        joining = Branches(meetings)
        part = budget.part(_WORK_TO_JOIN + _WORK_A_STEP_TO_JOIN * self._steps if has_few else inf)
        first = self._with(joining, part)
        if first or joining.loop is not None or budget.is_spent:
            return first
        if not joining.joined and not part.is_spent:
            return first
        split = program.code if has_few else joining.joined[-_LAST_SPLIT:]
        second = self._with(Branches(meetings, split), budget)
        if second or has_few or budget.is_spent:
            return second
        return replace(first, obligation=f"{first.obligation} {_TOO_MANY_TO_SPLIT}")

    def _with(self, branches: Branches, budget: Budget) -> Proof:
        routine, contract = self._routine, self._routine.contract
        totals, lemmas = Counter[str](), Counter[Lemma]()

        def prove(path: Path) -> None:
            given = self._samples, self._hints, budget, self._interrupts
            attempt = Attempt(routine, *given, path, branches)
            if obligation := attempt.obligation():
                totals["doubts"] = attempt.doubts_result
                raise Stuck(obligation)
            totals.update(
                paths=1, steps=attempt.execution.steps, equations=len(path.facts.equations)
            )
            totals["forks"] = max(totals["forks"], path.forks)
            lemmas.update(attempt.lemmas.shown)

        try:
            prove_every_path(prove)
        except Stuck as stuck:
            return Proof(contract, str(stuck), bool(totals["doubts"]))
        return Proof(
            contract,
            instructions=totals["steps"],
            equations=totals["equations"],
            lemmas=lemmas,
            branches=totals["forks"],
            paths=totals["paths"],
            follows_c=routine.placement.follows_c,
        )


def _covering(calls: Sequence[Call]) -> list[Call]:
    """A few that between them reach every instruction that any does."""
    if len(calls) == 1:
        return [*calls]
    chosen, reached = [], set[int]()
    for call in calls:
        if call.outcome.steps <= MAX_STEPS and not reached.issuperset(call.profile.pcs):
            chosen.append(call)
            reached.update(call.profile.pcs)
    return chosen
