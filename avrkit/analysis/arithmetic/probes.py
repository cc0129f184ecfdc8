"""What a kernel's multiplications are made of, over several runs on random inputs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.arithmetic.factors import Signature, Vector
from avrkit.analysis.arithmetic.numbers import numbers
from avrkit.errors import KernelFault
from avrkit.machine.actions import Kind
from avrkit.machine.events import Events

_PROBES = 16
_FEWEST_PROBES = 6

_Steps = NDArray[np.intp]


@dataclass(frozen=True)
class Probes:
    """Each number's values over the runs, and each product's two factors over them."""

    numbers: list[Vector]
    pairs: list[tuple[Signature, Signature]]


def multiplications(events: Events) -> _Steps:
    return events.steps(lambda action: action.kind is Kind.PRODUCT)


def probe(events: Events, random_runs: Iterable[Events]) -> Probes | None:
    """None if too few of the random runs have a counterpart of each of this run's products."""
    steps, chip = multiplications(events), events.chip
    if not len(steps):
        return None
    others = [(other, multiplications(other)) for other in _until_fault(random_runs)]
    order = events.pc[steps]
    runs = [(other, its) for other, its in others if np.array_equal(other.pc[its], order)]
    if len(runs) < _FEWEST_PROBES:
        # The counterparts are a guess. With this run among them, a wrong guess matches no name.
        paired = ((other, _counterparts(order, other, its)) for other, its in others)
        runs = [(other, its) for other, its in paired if its is not None] + [(events, steps)]
    if len(runs) < _FEWEST_PROBES:
        return None

    rows = zip(*(numbers(run.contract, run.operands, chip) for run, _ in runs), strict=True)
    vectors = [
        Vector(chip, row[0].name, chip.n_limbs(row[0].n_bytes), [x.value for x in row])
        for row in rows
    ]
    left = zip(*(run.x[its].tolist() for run, its in runs), strict=True)
    right = zip(*(run.y[its].tolist() for run, its in runs), strict=True)
    return Probes(vectors, list(zip(left, right, strict=True)))


def _until_fault(random_runs: Iterable[Events]) -> Iterator[Events]:
    with suppress(KernelFault):
        yield from islice(random_runs, _PROBES)


def _counterparts(order: NDArray[np.generic], other: Events, steps: _Steps) -> _Steps | None:
    """The steps of another run that stand for the products at the pcs in `order`.

    They are those at the same pcs, if this run only skips some; or else all, if they are as many.
    """
    shared = steps[np.isin(other.pc[steps], order)]
    if np.array_equal(other.pc[shared], order):
        return shared
    return steps if len(steps) == len(order) else None
