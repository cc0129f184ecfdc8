"""Scalars and points to test with. Random bytes would hardly ever be a point."""

from collections.abc import Callable, Iterator
from itertools import count, zip_longest
from random import Random

from avrkit.spec.curves.contracts import X25519, Coordinates, CurveContract, PointOperation
from avrkit.spec.curves.curve import Curve

Operands = tuple[int, ...]


def valid_points(
    contract: CurveContract, random: Random, draw: Callable[[int], int]
) -> Iterator[Operands]:
    """Valid operands without end. `draw(n_bytes)` gives each scalar, and each Z."""
    curve, n = contract.curve, contract.n_bytes
    while True:
        i, j = (random.randrange(1, curve.order) for _ in range(2))
        if not isinstance(contract, PointOperation):
            k = draw(n) if isinstance(contract, X25519) else draw(n) % curve.order or 1
            yield (k, contract.join(_multiple(contract, i))) if contract.points else (k,)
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
    if isinstance(contract, X25519):
        yield from _x25519_edges(contract.curve)
        return
    curve, top = contract.curve, (1 << contract.bits) - 1
    order, good = curve.order, _multiple(contract, 1)
    scalars = [1, order - 1, 0, order, 2, order - 2, order + 1, top, 3, order // 2, order // 2 + 1]
    if not contract.points:
        yield from zip(scalars)
        return
    x, *y = good
    bad_x = next(each for each in range(x, curve.p) if not curve.has_x(each))
    points = [(bad_x, *y), (0,) * len(good), (top,) * len(good), (curve.p, *y), (curve.p - 1, *y)]
    if x + curve.p <= top:  # Congruent to a good point, so only a comparison with p refuses it.
        points.insert(0, (x + curve.p, *y))
    for k, point in zip_longest(scalars, points):
        yield k, contract.join(good)
        if point:
            yield 5, contract.join(point)


def small_orders(curve: Curve) -> list[int]:
    """Each x below p whose order divides 8, on Curve25519 or on its twist."""
    eighths: set[int] = set()
    for x in filter(curve.has_x, count(2)):
        eighths |= {curve.multiply_x(curve.order, x) or 0} - {0, 1}
        if len(eighths) == 2:
            break
    return [0, 1, curve.p - 1, *sorted(eighths)]


def _x25519_edges(curve: Curve) -> Iterator[Operands]:
    """Scalars that clamping changes most, alternating with each u that is not plain."""
    p, top, ignored = curve.p, 2**256 - 1, 2**255
    zero, one, minus_one, *eighths = small_orders(curve)
    on_twist = next(x for x in count(2) if not curve.has_x(x))
    points = [ignored + 9, p + 9, zero, on_twist, top, *eighths, p, p + 1, minus_one, one, ignored]
    # The last two are left as they are, and are next to a multiple of the order.
    scalars = [0, top, ignored + 7, 5 * curve.order - 1, 5 * curve.order + 7]
    for u, k in zip_longest(points, scalars):
        yield 3**161, u
        if k is not None:
            yield k, curve.generator[0]
