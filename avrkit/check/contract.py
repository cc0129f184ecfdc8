"""Testing a routine against all that its contract promises."""

from collections.abc import Iterator
from itertools import islice
from random import Random

from avrkit.analysis.dataflow import dataflow
from avrkit.analysis.leakage import leaks
from avrkit.arith import inputs
from avrkit.arith.contracts import Contract
from avrkit.arith.vectors import hard_vectors
from avrkit.check.convention import convention_breaches
from avrkit.isa.chip import RAM_END
from avrkit.machine.routine import Call, Routine

_CONVENTION_TRIALS = 3
_MOST_PLACEMENTS = 60
_SLACK = 256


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


def placements(routine: Routine, seed: int = 0) -> Iterator[dict[str, int]]:
    """Addresses for the buffers: touching, at both ends of RAM, astride 256-byte pages, shared."""
    contract, random = routine.contract, Random(seed)
    first = routine.usual_layout.static.stop
    total = sum(buffer.n_bytes for buffer in contract.buffers)
    yield _in_a_row(contract, first, random)
    yield _in_a_row(contract, RAM_END + 1 - total, random)
    while True:
        # Leave most of the RAM in one piece, above or below, for kernels with deep stacks.
        slack = random.randrange(_SLACK)
        start = random.choice((first + slack, RAM_END + 1 - total - 256 - slack))
        row = _in_a_row(contract, start, random)
        # Move one buffer's middle onto a page boundary, where a pointer's low byte carries.
        chosen = random.choice(contract.buffers)
        nudge = -(row[chosen.name] + random.randrange(chosen.n_bytes)) % 256
        row = {name: address + nudge for name, address in row.items()}
        if random.random() < 0.25 and len({operand.n_bytes for operand in contract.operands}) == 1:
            row |= {operand.name: row[contract.operands[0].name] for operand in contract.operands}
        yield row


def _in_a_row(contract: Contract, start: int, random: Random) -> dict[str, int]:
    row = {}
    for buffer in random.sample(contract.buffers, len(contract.buffers)):
        row[buffer.name] = start
        start += buffer.n_bytes
    return row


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
        yield from map(str, leaks(dataflow(calls[0].trace)))
