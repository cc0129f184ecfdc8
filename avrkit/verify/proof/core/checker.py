"""Checking an argument. There are three rules: substitution, intervals, and cases.

An argument names equations and variables, and states nothing. So a wrong one can only fail.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import gcd

from avrkit.verify.proof.core.facts import Facts, meet
from avrkit.verify.proof.core.polynomial import Monomial, Poly, Span, monomial_span, simplify

Steps = Sequence[tuple[int, int]]  # Each is a variable, and the equation that eliminates it.
_MOST_PROPAGATIONS = 400


@dataclass(frozen=True)
class Cases:
    """An argument for each value of a variable. One that is left out has no steps."""

    variable: int
    arguments: Mapping[int, "Steps | Cases"]


Argument = Steps | Cases


class Goal:
    """A polynomial while it is rewritten. Its value is always the sum of `terms`, over `scale`."""

    def __init__(self, facts: Facts, poly: Poly, spans: Sequence[Span]) -> None:
        self._facts, self._spans = facts, spans
        self.terms: dict[Monomial, int] = {}
        self.scale = 1
        self.holding: defaultdict[int, set[Monomial]] = defaultdict(set)  # By variable.
        self._low = self._high = 0  # Of the sum of the terms.
        for monomial, coefficient in poly.terms.items():
            self._add(monomial, coefficient)
        self.span = self._rounded()  # The tightest seen in any of its forms.

    def eliminate(self, variable: int, equation: int) -> None:
        """Solve the equation for the variable, and substitute. Does nothing if it cannot."""
        zero = self._facts.equations[equation]
        if not (slope := zero.slope(variable)):
            return
        holding = self.holding[variable]
        while holding:
            monomial = max(holding)
            if self.terms[monomial] % slope:
                self._rescale(abs(slope) ** 16)  # More than is needed, so that it is seldom done.
            multiple = -self.terms[monomial] // slope
            at = monomial.index(variable)
            rest = monomial[:at] + monomial[at + 1 :]
            for term, coefficient in zero.terms.items():  # Adds a multiple of zero.
                self._add(tuple(sorted(rest + term)) if rest else term, multiple * coefficient)
        self.span = meet(self.span, self._rounded())

    def not_multiples(self, modulus: int) -> list[Monomial]:
        """The terms that the modulus does not divide. If there are none, it divides the value."""
        # The value is an integer, so a scale that shares no factor with the modulus is harmless.
        divisor = modulus if gcd(modulus, self.scale) == 1 else modulus * self.scale
        return [monomial for monomial, c in self.terms.items() if c % divisor]

    def _rounded(self) -> Span:
        return -(-self._low // self.scale), self._high // self.scale

    def _rescale(self, factor: int) -> None:
        self.terms = {monomial: c * factor for monomial, c in self.terms.items()}
        self.scale *= factor
        self._low *= factor
        self._high *= factor

    def _add(self, monomial: Monomial, coefficient: int) -> None:
        # x * x = x holds for carries too, but using it there would stop them from cancelling.
        spans = self._spans
        least, most = spans[monomial[0]] if len(monomial) == 1 else (0, 0)
        if least == most:  # Otherwise it is one unknown, as most are, and already simple.
            monomial, coefficient = simplify(monomial, coefficient, spans, self._facts.selectors)
            least, most = monomial_span(monomial, spans)
        if not coefficient:
            return
        old = self.terms.pop(monomial, 0)
        new = old + coefficient
        self._low += new * (least if new > 0 else most) - old * (least if old > 0 else most)
        self._high += new * (most if new > 0 else least) - old * (most if old > 0 else least)
        if new:
            self.terms[monomial] = new
        for variable in () if old and new else monomial:
            (self.holding[variable].add if new else self.holding[variable].discard)(monomial)


def assume(facts: Facts, given: Sequence[Span], variable: int, value: int) -> list[Span] | None:
    """The spans if the variable has this value, narrowed by the equations. None if it cannot."""
    spans = list(given)
    spans[variable] = (value, value)
    waiting = deque(facts.uses[variable])
    for _ in range(_MOST_PROPAGATIONS):
        if not waiting:
            break
        zero = facts.equations[waiting.popleft()].simplified(spans)
        low, high = zero.span(spans)
        if not low <= 0 <= high:
            return None
        for monomial, c in zero.terms.items():
            if len(monomial) != 1:
                continue
            # The sum is 0, so no term is more than -low above its least, or high below its most.
            least, most = spans[other := monomial[0]]
            up, down = (-low // c, high // c) if c > 0 else (high // -c, -low // -c)
            narrowed = meet((least, most), (most - down, least + up))
            if narrowed[0] > narrowed[1]:
                return None
            if narrowed != (least, most):
                spans[other] = narrowed
                waiting.extend(e for e in facts.uses[other] if e not in waiting)
    return spans


def goals(facts: Facts, poly: Poly, argument: Argument, spans: Sequence[Span]) -> Iterator[Goal]:
    """The polynomial as the argument rewrites it, in cases that between them cover every run."""
    if isinstance(argument, Cases):
        least, most = spans[argument.variable]
        for value in range(least, most + 1):
            if case := assume(facts, spans, argument.variable, value):
                yield from goals(facts, poly, argument.arguments.get(value, ()), case)
    else:
        goal = Goal(facts, poly, spans)
        for variable, equation in argument:
            goal.eliminate(variable, equation)
        if goal.span[0] <= goal.span[1]:  # If not, no run is in this case.
            yield goal


def _possible_goals(facts: Facts, poly: Poly, argument: Argument) -> list[Goal]:
    return list(goals(facts, poly, argument, facts.spans)) or facts.contradiction()


def bounds(facts: Facts, poly: Poly, argument: Argument) -> Span:
    spans = [goal.span for goal in _possible_goals(facts, poly, argument)]
    return min(low for low, _ in spans), max(high for _, high in spans)


def not_multiples(facts: Facts, poly: Poly, modulus: int, argument: Argument) -> list[Monomial]:
    """What the argument leaves of a polynomial. If nothing, the modulus always divides it."""
    cases = _possible_goals(facts, poly, argument)
    return [term for goal in cases for term in goal.not_multiples(modulus)]


def narrow(facts: Facts, variable: int, argument: Argument) -> None:
    """Narrow a variable's span as far as the argument allows."""
    span = bounds(facts, Poly.variable(variable), argument)
    facts.spans[variable] = facts.within_both(facts.spans[variable], span)


def propagate(facts: Facts, variable: int) -> None:
    """If a variable has only one value, narrow the spans of others as the equations allow."""
    low, high = facts.spans[variable]
    if low == high:
        facts.spans[:] = assume(facts, facts.spans, variable, low) or facts.contradiction()


def equate(facts: Facts, zero: Poly, argument: Argument) -> int | None:
    """Add an equation if the argument shows it, and return its number."""
    return facts.record(zero) if bounds(facts, zero, argument) == (0, 0) else None


def clear(facts: Facts, variable: int, base: int, argument: Argument) -> None:
    """Make a variable zero, if it is a digit in this base, and the argument shows a multiple."""
    low, high = facts.spans[variable]
    is_digit = low >= 0 and high < base
    if is_digit and not not_multiples(facts, Poly.variable(variable), base, argument):
        facts.spans[variable] = (0, 0)
