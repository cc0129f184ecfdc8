"""Trying for a proof, with samples and hints from real calls."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import chain, islice

from avrkit.errors import KernelFault
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Contract
from avrkit.targets.avr.proof.theorem import FORMULAS
from avrkit.verify.check.trials import hard_operands
from avrkit.verify.proof.attempt import Attempt
from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.hints import read_hints
from avrkit.verify.proof.lemmas import Lemma

MAX_STEPS = 150_000  # Of one run. The proof of a longer one would need gigabytes.
_SAMPLES = 384
_LEAST_WORK_A_STEP = 15


@dataclass(frozen=True)
class Tried:
    obligation: str | None  # What remains to be shown, or None if the kernel is proved.
    doubts_result: bool = False  # Whether it ran to the end, and could not show z to be right.
    instructions: int = 0  # How many were executed,
    equations: int = 0  # how many equations they made,
    lemmas: Counter[Lemma] = field(default_factory=Counter)  # and what was shown on the way.


def is_provable(contract: Contract) -> bool:
    return contract.operation in FORMULAS


def try_proof(call: Call, budget: Budget) -> Tried:
    """Of the routine of a call. All its calls should take one path, so this one stands for any."""
    routine, contract = call.routine, call.routine.contract
    if call.outcome.steps > MAX_STEPS:
        return Tried(f"A run has more than {MAX_STEPS:,} instructions. Prove a smaller size.")
    if not budget.allows(call.outcome.steps * _LEAST_WORK_A_STEP):
        return Tried("A run is too long for a short proof.")
    samples = list(islice(chain.from_iterable(hard_operands(contract, 0)), _SAMPLES))
    callers = [call.caller._replace(interrupts=each) for each in (True, False)]
    try:
        calls = [routine.call(call.operands, caller) for caller in callers]
    except KernelFault as fault:
        return Tried(str(fault))
    # A kernel that looks at the interrupt flag gets a proof for each of its values.
    looks = calls[0].outcome.path != calls[1].outcome.path
    for each in calls[: 1 + looks]:
        interrupts = each.caller.interrupts if looks else None
        attempt = Attempt(routine, samples, read_hints(each.trace), budget, interrupts)
        if obligation := attempt.obligation():
            return Tried(obligation, attempt.doubts_result)
    counts = attempt.execution.steps, len(attempt.facts.equations)
    return Tried(None, False, *counts, attempt.lemmas.shown)
