"""Checking an argument. There are three rules: substitution, intervals, and cases.

An argument names equations and variables, and states nothing. So a wrong one can only fail.
"""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import gcd

from avrkit.proof.core.facts import Facts, meet
from avrkit.proof.core.polynomial import Monomial, Poly, Span, monomial_span, simplify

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

    def is_multiple_of(self, modulus: int) -> bool:
        """Whether its present form shows that the modulus divides its value."""
        return not self.not_multiples(modulus)

    def not_multiples(self, modulus: int) -> list[Monomial]:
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
        monomial, coefficient = simplify(monomial, coefficient, self._spans, self._facts.selectors)
        if not coefficient:
            return
        old = self.terms.pop(monomial, 0)
        new = old + coefficient
        least, most = monomial_span(monomial, self._spans)
        self._low += new * (least if new > 0 else most) - old * (least if old > 0 else most)
        self._high += new * (most if new > 0 else least) - old * (most if old > 0 else least)
        if new:
            self.terms[monomial] = new
        for variable in monomial:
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


def rewritten(facts: Facts, poly: Poly, steps: Steps, spans: Sequence[Span]) -> Goal:
    goal = Goal(facts, poly, spans)
    for variable, equation in steps:
        goal.eliminate(variable, equation)
    return goal


def bounds(facts: Facts, poly: Poly, argument: Argument, spans: Sequence[Span]) -> Span | None:
    """The bounds that an argument gives a polynomial, or None if no run keeps to the spans."""
    if not isinstance(argument, Cases):
        low, high = rewritten(facts, poly, argument, spans).span
        return (low, high) if low <= high else None
    least, most = spans[argument.variable]
    found = [
        span
        for value in range(least, most + 1)
        if (case := assume(facts, spans, argument.variable, value))
        and (span := bounds(facts, poly, argument.arguments.get(value, ()), case))
    ]
    return (min(low for low, _ in found), max(high for _, high in found)) if found else None


def narrow(facts: Facts, variable: int, argument: Argument) -> None:
    """Narrow a variable's span as far as the argument allows."""
    span = bounds(facts, Poly.variable(variable), argument, facts.spans)
    assert span, "The facts hold in every run, so they cannot contradict each other."
    facts.spans[variable] = meet(facts.spans[variable], span)


def equate(facts: Facts, zero: Poly, argument: Argument) -> int | None:
    """Add an equation if the argument shows it, and return its number."""
    return facts.record(zero) if bounds(facts, zero, argument, facts.spans) == (0, 0) else None


def fix_by_congruence(facts: Facts, variable: int, value: int, steps: Steps) -> None:
    """Give a variable a value if the two are congruent modulo 256, and nearer than that."""
    low, high = facts.spans[variable]
    goal = rewritten(facts, Poly.variable(variable) - value, steps, facts.spans)
    if value - 256 < low and high < value + 256 and goal.is_multiple_of(256):
        facts.spans[variable] = (value, value)
