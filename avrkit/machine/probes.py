"""Running a kernel again on random inputs, to see what its multiplications are made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.arithmetic.factors import Vector
from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace
from avrkit.spec.inputs.general import uniform
from avrkit.spec.named_contracts import contract_parameters, make_contract
from avrkit.targets.avr.instructions import Group

_PROBES = 16
_FEWEST_PROBES = 6


@dataclass(frozen=True)
class Probes:
    """Each number's values over the runs, and each `mul`'s two factors over them."""

    factors: list[Vector]
    helpers: list[Vector]
    pairs: list[tuple[bytes, bytes]]


def multiplications(trace: Trace) -> NDArray[np.intp]:
    return trace._steps_of(lambda instruction: instruction.group is Group.MULTIPLY)


def probe(call: Call) -> Probes:
    """Uses the random runs that make the same `mul`s as `call`, if there are enough of them."""
    order = call.trace.pc[multiplications(call.trace)]
    if not len(order):
        return Probes([], [], [])
    numbers: dict[tuple[int, str, int], list[int]] = {}
    left, right = [], []
    for other in islice(_random_calls(call), _PROBES):
        steps = multiplications(other.trace)
        if np.array_equal(other.trace.pc[steps], order):
            left.append(other.trace.d[steps])
            right.append(other.trace.r[steps])
            for serial, (name, n_bytes, value) in enumerate(_numbers(other)):
                numbers.setdefault((serial, name, n_bytes), []).append(value)
    if len(left) < _FEWEST_PROBES:
        return Probes([], [], [(b"", b"")] * len(order))

    vectors = [Vector(name, n_bytes, values) for (_, name, n_bytes), values in numbers.items()]
    rows = zip(np.stack(left, axis=1), np.stack(right, axis=1), strict=True)
    return Probes(
        [vector for vector in vectors if vector.name in ("a", "b", "q", "p")],
        [vector for vector in vectors if vector.name not in ("a", "b", "q", "p")],
        [(d.tobytes(), r.tobytes()) for d, r in rows],
    )


def _random_calls(call: Call) -> Iterator[Call]:
    """A modulus that the kernel reads from memory varies too, so its bytes can be told apart."""
    routine, contract, random = call.routine, call.routine.contract, Random(0)
    while True:
        if "modulus" in contract_parameters(contract.name):
            modulus = random.getrandbits(contract.bits) | 1 << contract.bits - 1 | 1
            routine = routine.under(make_contract(contract.name, contract.bits, modulus=modulus))
        yield routine.call(next(uniform(routine.contract, random.getrandbits(32))))


def _numbers(call: Call) -> Iterator[tuple[str, int, int]]:
    contract = call.routine.contract
    for operand, value in zip(contract.operands, call.operands, strict=True):
        yield operand.name, operand.n_bytes, value
    if (q := contract.quotient(call.operands)) is not None:
        yield "q", contract.n_bytes, q
        if contract.shift == contract.bits:  # Montgomery's q, for a kernel that subtracts q p.
            yield "q", contract.n_bytes, -q % (1 << contract.bits)
    for each in contract.constants:
        yield "p" if each.modulus_byte == 0 else each.name, each.n_bytes, each.value
