"""Scalars and points to test with. Random bytes would hardly ever be a point."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from random import Random

from avrkit.spec.curves.contracts import Coordinates, CurveContract, PointOperation

Operands = tuple[int, ...]


def valid_points(
    contract: CurveContract, random: Random, draw: Callable[[int], int]
) -> Iterator[Operands]:
    """Valid operands without end. `draw(n_bytes)` gives each scalar, and each Z."""
    curve, n = contract.curve, contract.n_bytes
    while True:
        i, j = (random.randrange(1, curve.order) for _ in range(2))
        if not isinstance(contract, PointOperation):
            yield draw(n) % curve.order or 1, contract.join(_multiple(contract, i))
            continue
        operands = tuple(
            contract.encode(_multiple(contract, multiplier), buffer, draw(n))
            for buffer, multiplier in zip(contract.operands, (i, j, abs(i - j)), strict=False)
        )
        if not contract.refusal(operands):
            yield operands


def _multiple(contract: CurveContract, k: int) -> Coordinates:
    point = contract.curve.multiply(k, contract.curve.generator)
    assert point
    return point[: contract.n_coordinates]


def edge_points(contract: CurveContract) -> Iterator[Operands]:
    """Scalars at and just beyond both ends of their range, alternating with invalid points."""
    if isinstance(contract, PointOperation):
        return
    curve, top = contract.curve, (1 << contract.bits) - 1
    order, good = curve.order, _multiple(contract, 1)
    scalars = [1, order - 1, 0, order, 2, order - 2, order + 1, top, 3, order // 2, order // 2 + 1]
    x, *y = good
    bad_x = next(each for each in range(x, curve.p) if not curve.has_x(each))
    points = [(bad_x, *y), (0,) * len(good), (top,) * len(good), (curve.p, *y), (curve.p - 1, *y)]
    if x + curve.p <= top:  # Congruent to a good point, so only a comparison with p refuses it.
        points.insert(0, (x + curve.p, *y))
    for k, point in zip_longest(scalars, points):
        yield k, contract.join(good)
        if point:
            yield 5, contract.join(point)
