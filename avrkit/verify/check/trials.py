"""The calls on which a routine is tried: hard operands, from every kind of caller."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from random import Random
from typing import NamedTuple

from avrkit.machine.entry import Caller
from avrkit.machine.routine import Call, Routine
from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.inputs.factors import factored
from avrkit.spec.inputs.general import Operands, carry_heavy, result_targeted, uniform
from avrkit.spec.inputs.parts import part_targeted
from avrkit.spec.inputs.reductions import reduction_targeted
from avrkit.spec.inputs.vectors import hard_vectors
from avrkit.verify.check.callers import NOISES, callers, movable

CALL_CYCLES = 6000  # Starting a call takes as long as running this many cycles.
_ROUNDS_PER_SHARING = 3  # For each call whose operands are one buffer.
_TURNS_AT_THE_REDUCTION = 4  # In each round, since it has several ways of aiming.
_UNUSUAL = 0.4  # The share of the other calls that have an unusual caller.


class Trial(NamedTuple):
    operands: Operands
    caller: Caller = Caller()
    placing: str = "usual"  # Names the kind of place that the buffers have.

    def on(self, routine: Routine, max_cycles: int) -> Call:
        return routine.call(self.operands, self.caller, max_cycles)


def hard_operands(contract: Contract, seed: int) -> Iterator[list[Operands]]:
    """Endless rounds, each with operands of every kind, the uniform ones first."""
    kinds = [
        uniform(contract, seed),
        result_targeted(contract, seed),
        carry_heavy(contract, seed),
        part_targeted(contract, seed),
        factored(contract, seed),
        *[reduction_targeted(contract, seed)] * _TURNS_AT_THE_REDUCTION,
        (vector.operands for vector in hard_vectors() if vector.suits(contract)),
    ]
    while True:
        yield list(filter(None, (next(kind, None) for kind in kinds)))


def trials(routine: Routine, seed: int) -> Iterator[Trial]:
    """Endless. The first is from the usual caller, and kinds take turns, so any start is fair."""
    contract, random = routine.contract, Random(seed)
    may_share = all(operand in movable(routine) for operand in contract.operands)
    unusual, shared = callers(routine, seed), _equal_operands(contract, seed)
    for number, together in enumerate(hard_operands(contract, seed)):
        for turn, operands in enumerate(together):
            if (number or turn) and random.random() < _UNUSUAL:
                placing, caller = next(unusual)
                yield Trial(operands, caller, placing)
            else:
                yield Trial(operands, Caller(noise=random.randrange(NOISES)))
        if may_share and number % _ROUNDS_PER_SHARING == 0 and (operands := next(shared, ())):
            caller = next(unusual)[1]
            addresses = dict(caller.addresses or {})
            addresses |= {
                each.name: addresses[contract.operands[0].name] for each in contract.operands
            }
            yield Trial(operands, caller._replace(addresses=addresses), "shared")


def _equal_operands(contract: Contract, seed: int) -> Iterator[Operands]:
    """For operands that are one buffer. A kernel may then take a short cut, and square."""
    first, *others = contract.operands
    if not others or any(other.n_bytes != first.n_bytes for other in others):
        return
    source = contract
    if contract.operation is Operation.MULTIPLY:
        arguments = tuple(each for each in contract.arguments if each not in others)
        source = replace(contract, operation=Operation.SQUARE, arguments=arguments)
    for operands in chain.from_iterable(hard_operands(source, seed + 1)):
        equal = operands[:1] * len(contract.operands)
        yield () if contract.refusal(equal) else equal
