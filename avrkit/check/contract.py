"""Testing a routine against all that its contract promises."""

from collections.abc import Iterator
from itertools import islice

from avrkit.analysis.leakage import leaks
from avrkit.arith import inputs
from avrkit.arith.vectors import hard_vectors
from avrkit.check.convention import convention_breaches
from avrkit.check.trials import placements
from avrkit.machine.routine import Call, Routine

_CONVENTION_TRIALS = 3
_MOST_PLACEMENTS = 60


def wrong_results(routine: Routine, trials: int, seed: int = 0) -> Iterator[Call]:
    """The calls that fail, among the hard vectors and `trials` operands of each kind."""
    contract = routine.contract
    kinds = (inputs.result_targeted, inputs.carry_heavy, inputs.uniform)
    cases = [vector.operands for vector in hard_vectors() if vector.suits(contract)]
    for together in islice(zip(*(kind(contract, seed) for kind in kinds), strict=True), trials):
        cases += together
    for number, operands in enumerate(cases):
        call = routine.call(operands, seed=number % 32)
        if not contract.accepts(operands, call.result):
            yield call


def misplaced_results(routine: Routine, trials: int, seed: int = 0) -> Iterator[Call]:
    """The calls that fail when the buffers, and with them the stack, are moved about."""
    contract = routine.contract
    cases = zip(placements(routine, seed), inputs.uniform(contract, seed), strict=True)
    for addresses, operands in islice(cases, trials):
        if len(set(addresses.values())) < len(addresses):
            operands = operands[:1] * len(operands)
        call = routine.call(operands, addresses)
        if not contract.accepts(operands, call.result):
            yield call


def contract_breaches(
    routine: Routine, trials: int, seed: int = 0, constant_time: bool = True
) -> Iterator[str]:
    """What is wrong with a routine, a sentence each. An illegal step raises `KernelFault`."""
    for call in islice(wrong_results(routine, trials, seed), 1):
        yield f"Wrong result {call.result:#x} for {', '.join(map(hex, call.operands))}."
    for call in islice(misplaced_results(routine, min(trials, _MOST_PLACEMENTS), seed), 1):
        places = ", ".join(f"{name} at {at.start:#x}" for name, at in call.layout.buffers.items())
        yield f"Wrong result with {places}."
    samples = enumerate(islice(inputs.uniform(routine.contract, seed), _CONVENTION_TRIALS))
    calls = [routine.call(operands, seed=noise) for noise, operands in samples]
    yield from dict.fromkeys(breach for call in calls for breach in convention_breaches(call))
    if constant_time:
        yield from map(str, leaks(calls[0]))
