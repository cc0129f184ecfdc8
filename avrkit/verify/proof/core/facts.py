"""`Facts`: what holds in every run of a path. Variables lie in spans, and equations are zero."""

from dataclasses import dataclass
from typing import NoReturn

from avrkit.verify.proof.core.polynomial import Poly, Span


class Stuck(Exception):
    """The proof cannot go on. The message says what remains to be shown."""


class Infeasible(Exception):
    """The facts contradict each other, so no run takes this path."""


@dataclass(frozen=True)
class Definition:
    """dividend = divisor * quotient + remainder. With no quotient, it only names the dividend."""

    dividend: Poly
    divisor: int
    quotient: int | None
    remainder: int
    equation: int


class Facts:
    """Variables are numbered in the order in which the program makes them."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.equations: list[Poly] = []
        self.uses: list[list[int]] = []  # The equations that each variable is in.
        self.definitions: dict[int, Definition] = {}  # By quotient, and by remainder.
        self.selectors: set[int] = set()  # The bits that masks are made of.
        self.conditions: set[int] = set()  # The bits that branches have been joined or split on.
        self.has_assumptions = False  # Whether a split has left some runs out.

    def unknown(self, span: Span) -> int:
        """A new variable, which may be anything in the span."""
        self.spans.append(span)
        self.uses.append([])
        return len(self.spans) - 1

    def define(
        self, dividend: Poly, remainders: Span, divisor: int = 0, quotients: Span | None = None
    ) -> Definition:
        """New variables for a division, or a name. The caller answers for the spans."""
        quotient = None if quotients is None else self.unknown(quotients)
        remainder = self.unknown(remainders)
        zero = dividend - Poly.variable(remainder)
        if quotient is not None:
            zero -= divisor * Poly.variable(quotient)
        definition = Definition(dividend, divisor, quotient, remainder, self.record(zero))
        self.definitions[remainder] = definition
        if quotient is not None:
            self.definitions[quotient] = definition
        return definition

    def record(self, zero: Poly) -> int:
        """Add an equation that the caller answers for. Returns its number."""
        for variable in zero.variables:
            self.uses[variable].append(len(self.equations))
        self.equations.append(zero)
        return len(self.equations) - 1

    def within_both(self, first: Span, second: Span) -> Span:
        """The span of a value that is known to lie in each."""
        low, high = meet(first, second)
        return (low, high) if low <= high else self.contradiction()

    def contradiction(self) -> NoReturn:
        assert self.has_assumptions, "Facts that hold in every run cannot contradict each other."
        raise Infeasible


def meet(first: Span, second: Span) -> Span:
    """What lies in both. If nothing does, the low end is above the high."""
    return max(first[0], second[0]), min(first[1], second[1])
