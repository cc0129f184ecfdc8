"""What a kernel's multiplications are made of, over several runs on random inputs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.arithmetic.factors import Signature, Vector
from avrkit.machine.actions import Kind
from avrkit.machine.events import Events

_PROBES = 16
_FEWEST_PROBES = 6


@dataclass(frozen=True)
class Probes:
    """Each number's values over the runs, and each product's two factors over them."""

    factors: list[Vector]
    helpers: list[Vector]
    pairs: list[tuple[Signature, Signature]]


def multiplications(events: Events) -> NDArray[np.intp]:
    return events.steps(lambda action: action.kind is Kind.PRODUCT)


def probe(events: Events, random_runs: Iterable[Events]) -> Probes:
    """Uses the random runs that make the same multiplications, if there are enough of them."""
    order, chip = events.pc[multiplications(events)], events.chip
    if not len(order):
        return Probes([], [], [])
    numbers: dict[tuple[int, str, int], list[int]] = {}
    left, right = [], []
    for other in islice(random_runs, _PROBES):
        steps = multiplications(other)
        if np.array_equal(other.pc[steps], order):
            left.append(other.x[steps].tolist())
            right.append(other.y[steps].tolist())
            for serial, (name, n_bytes, value) in enumerate(_numbers(other)):
                numbers.setdefault((serial, name, chip.n_limbs(n_bytes)), []).append(value)
    if len(left) < _FEWEST_PROBES:
        return Probes([], [], [((), ())] * len(order))

    vectors = [Vector(chip, name, n, values) for (_, name, n), values in numbers.items()]
    return Probes(
        [vector for vector in vectors if vector.name in ("a", "b", "q", "p")],
        [vector for vector in vectors if vector.name not in ("a", "b", "q", "p")],
        list(zip(zip(*left, strict=True), zip(*right, strict=True), strict=True)),
    )


def _numbers(events: Events) -> Iterator[tuple[str, int, int]]:
    contract = events.contract
    for operand, value in zip(contract.operands, events.operands, strict=True):
        yield operand.name, operand.n_bytes, value
    if (q := contract.quotient(events.operands)) is not None:
        yield "q", contract.n_bytes, q
        if contract.shift == contract.bits:  # Montgomery's q, for a kernel that subtracts q p.
            yield "q", contract.n_bytes, -q % (1 << contract.bits)
    for each in contract.constants:
        yield "p" if each.modulus_byte == 0 else each.name, each.n_bytes, each.value
