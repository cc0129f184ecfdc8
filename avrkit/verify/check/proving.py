"""Trying for a proof, with samples and hints from real calls."""

from itertools import chain, islice

from avrkit.errors import KernelFault
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Contract
from avrkit.verify.check.trials import hard_operands
from avrkit.verify.proof.attempt import Attempt
from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.theorem import FORMULAS
from avrkit.verify.proof.hints import read_hints
from avrkit.verify.proof.proof import Proof
from avrkit.verify.target import Verifiable

MAX_STEPS = 150_000  # Of one run. The proof of a longer one would need gigabytes.
_SAMPLES = 384
_LEAST_WORK_A_STEP = 15


def is_provable(contract: Contract) -> bool:
    return contract.operation in FORMULAS


def try_proof(routine: Verifiable, call: Call, budget: Budget) -> Proof:
    """All its calls should take one path, so `call` stands for any."""
    contract = routine.contract
    if call.outcome.steps > MAX_STEPS:
        return Proof(
            contract, f"A run has more than {MAX_STEPS:,} instructions. Prove a smaller size."
        )
    if not budget.allows(call.outcome.steps * _LEAST_WORK_A_STEP):
        return Proof(contract, "A run is too long for a short proof.")
    samples = list(islice(chain.from_iterable(hard_operands(contract, 0)), _SAMPLES))
    callers = [call.caller._replace(interrupts=each) for each in (True, False)]
    try:
        calls = [routine.call(call.operands, caller) for caller in callers]
    except KernelFault as fault:
        return Proof(contract, str(fault))
    # A kernel that looks at the interrupt flag gets a proof for each of its values.
    looks = calls[0].outcome.path != calls[1].outcome.path
    for each in calls[: 1 + looks]:
        interrupts = each.caller.interrupts if looks else None
        try:
            attempt = Attempt(routine, samples, read_hints(each.events), budget, interrupts)
        except Stuck as stuck:
            return Proof(contract, str(stuck))
        if obligation := attempt.obligation():
            return Proof(contract, obligation, attempt.doubts_result)
    return Proof(
        contract,
        instructions=attempt.execution.steps,
        equations=len(attempt.facts.equations),
        lemmas=attempt.lemmas.shown,
        follows_c=routine.placement.follows_c,
    )
