"""Polynomials with integer coefficients, in variables that are numbered and lie in intervals."""

from collections.abc import Container, Iterable, Mapping, Sequence
from math import prod
from typing import Self

Monomial = tuple[int, ...]  # Variables in rising order, repeated for powers. () is the number 1.
Span = tuple[int, int]  # The least and the greatest value, both included.

BIT: Span = (0, 1)


class Poly:
    """Never changed once made. No coefficient in `terms` is zero."""

    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[tuple[Monomial, int]] = ()) -> None:
        sums: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            sums[monomial] = sums.get(monomial, 0) + coefficient
        self.terms = {monomial: total for monomial, total in sums.items() if total}

    @classmethod
    def of(cls, number: int) -> Self:
        return cls([((), number)])

    @classmethod
    def variable(cls, variable: int) -> Self:
        return cls([((variable,), 1)])

    @property
    def constant(self) -> int | None:
        """Its value, if it has no variables."""
        return None if any(self.terms) else self.terms.get((), 0)

    @property
    def variables(self) -> set[int]:
        return {variable for monomial in self.terms for variable in monomial}

    def slope(self, variable: int) -> int:
        """c, if this is c * variable plus terms without that variable. Otherwise 0."""
        is_alone = sum(variable in monomial for monomial in self.terms) == 1
        return self.terms.get((variable,), 0) if is_alone else 0

    def cofactor(self, variable: int) -> "Poly":
        """What multiplies the variable, in the terms that have it once."""
        return Poly(
            (tuple(other for other in monomial if other != variable), c)
            for monomial, c in self.terms.items()
            if monomial.count(variable) == 1
        )

    def over(self, divisor: int) -> "Poly | None":
        """The quotient, if the divisor divides every coefficient."""
        if any(coefficient % divisor for coefficient in self.terms.values()):
            return None
        return Poly((monomial, c // divisor) for monomial, c in self.terms.items())

    def at(self, values: Mapping[int, int]) -> int:
        return sum(c * prod(values[v] for v in monomial) for monomial, c in self.terms.items())

    def span(self, spans: Sequence[Span]) -> Span:
        """Bounds on its value, by interval arithmetic."""
        low = high = 0
        for monomial, coefficient in self.terms.items():
            least, most = monomial_span(monomial, spans)
            low += coefficient * (least if coefficient > 0 else most)
            high += coefficient * (most if coefficient > 0 else least)
        return low, high

    def simplified(self, spans: Sequence[Span]) -> "Poly":
        bits = {variable for variable in self.variables if spans[variable] == BIT}
        return Poly(simplify(monomial, c, spans, bits) for monomial, c in self.terms.items())

    def __add__(self, other: "Poly | int") -> "Poly":
        return Poly([*self.terms.items(), *_terms(other)])

    def __sub__(self, other: "Poly | int") -> "Poly":
        return Poly([*self.terms.items(), *((monomial, -c) for monomial, c in _terms(other))])

    def __rsub__(self, other: int) -> "Poly":
        return Poly.of(other) - self

    def __mul__(self, other: "Poly | int") -> "Poly":
        return Poly(
            (tuple(sorted(left + right)), c * d)
            for left, c in self.terms.items()
            for right, d in _terms(other)
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __repr__(self) -> str:
        terms = (f"{c:+}" + "".join(f"*v{v}" for v in m) for m, c in self.terms.items())
        return " ".join(terms) or "0"


def _terms(x: Poly | int) -> Iterable[tuple[Monomial, int]]:
    return x.terms.items() if isinstance(x, Poly) else [((), x)]


def number(digits: Iterable[Poly], base: int) -> Poly:
    """The value of digits, least significant first."""
    return Poly(
        (monomial, c * base**place)
        for place, digit in enumerate(digits)
        for monomial, c in digit.terms.items()
    )


def monomial_span(monomial: Monomial, spans: Sequence[Span]) -> Span:
    if len(monomial) == 1:
        return spans[monomial[0]]
    low = high = 1
    for variable in monomial:
        least, most = spans[variable]
        corners = (low * least, low * most, high * least, high * most)
        low, high = min(corners), max(corners)
    return low, high


def simplify(
    monomial: Monomial, coefficient: int, spans: Sequence[Span], bits: Container[int]
) -> tuple[Monomial, int]:
    """The same term, with the values that are known put in, and x * x = x for x in `bits`."""
    kept: list[int] = []
    for variable in monomial:
        span = spans[variable]
        if span[0] == span[1]:
            coefficient *= span[0]
        elif variable not in bits or variable not in kept:
            kept.append(variable)
    return tuple(kept), coefficient
