"""Reading an order of byte products: every (i, j) of an n-by-n multiplication, once each."""

import inspect
import operator
import reprlib
from collections.abc import Callable, Iterable, Mapping, Set
from itertools import product
from typing import Any, SupportsIndex

from avrkit.errors import InputError

Products = Iterable[Iterable[SupportsIndex]]
Order = Products | Callable[[int], Products]

_FORMS = "Give a list of (i, j), or a function of the size in bytes that returns or yields them."
_MOST_NAMED = 5


def read_order(order: Order, n: int) -> list[tuple[int, int]]:
    """An endless order is refused too: within n^2 + 1 products, one repeats or is out of range."""
    places: dict[tuple[int, int], int] = {}
    for place, item in enumerate(_products(order, n)):
        i, j = _read_pair(item, place, n)
        if (i, j) in places:
            raise InputError(
                f"The order repeats ({i}, {j}), at places {places[i, j]} and {place}. "
                "Give each product once."
            )
        places[i, j] = place
    if missing := [pair for pair in product(range(n), repeat=2) if pair not in places]:
        more = len(missing) - _MOST_NAMED
        names = ", ".join(map(str, missing[:_MOST_NAMED])) + f" and {more} more" * (more > 0)
        raise InputError(
            f"The order lacks {names}. At {8 * n} bits, give every (i, j) with i and j from 0 to "
            f"{n - 1}."
        )
    return list(places)


def _products(order: Order, n: int) -> Products:
    subject = "The order is"
    if callable(order):
        try:
            inspect.signature(order).bind(n)
        except (TypeError, ValueError):
            raise InputError(f"The order's function must take one argument, n. {_FORMS}") from None
        subject, order = "The order's function returned", order(n)
    if isinstance(order, Set):
        raise InputError(f"{subject} a set, which has no order. {_FORMS}")
    try:
        if not isinstance(order, str | bytes | Mapping):
            return iter(order)
    except TypeError:
        pass
    raise InputError(f"{subject} {_shown(order)}, not a series of products. {_FORMS}")


def _read_pair(item: Any, place: int, n: int) -> tuple[int, int]:
    try:
        i, j = map(operator.index, () if isinstance(item, Set) else item)
    except (TypeError, ValueError):
        raise InputError(
            f"Place {place} of the order holds {_shown(item)}, not two whole numbers. {_FORMS}"
        ) from None
    if not (0 <= i < n and 0 <= j < n):
        raise InputError(
            f"{_shown((i, j))}, at place {place} of the order, is out of range. At {8 * n} bits, "
            f"keep i and j from 0 to {n - 1}."
        )
    return i, j


def _shown(value: object) -> str:
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to write out an int of thousands of digits.
        return "a huge number"
