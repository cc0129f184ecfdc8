"""Finding arguments for the checker. Nothing here is trusted.

A *sweep* rewrites a polynomial backwards through the program, latest variable first. Replacing a
carry by (sum - byte) / 256 all the way down a chain turns the chain into one equation between
whole numbers, and interval arithmetic is tried after every step.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from heapq import heapify, heappop, heappush

from avrkit.proof.core.checker import Argument, Cases, Goal, Steps, assume, narrow
from avrkit.proof.core.facts import Facts
from avrkit.proof.core.polynomial import Poly, Span
from avrkit.proof.samples import Samples

_MOST_CASES = 12  # Of one variable.
_SPLITS_TRIED = 4
_MOST_TERMS = 100_000


class OutOfTime(Exception):
    """The time that the caller allowed is spent."""


class Search:
    def __init__(self, facts: Facts, samples: Samples, deadline: float) -> None:
        self._facts, self._samples, self._deadline = facts, samples, deadline
        self.solved: dict[int, int] = {}  # Quotients shown to equal a bit, and the equation.
        self._tightened: set[int] = set()

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def bound(self, poly: Poly, target: Span, first: Sequence[int] = ()) -> Argument | None:
        """An argument that the polynomial keeps to the target. Tries cases on `first` first."""
        for depth in (1, 2):
            if (found := self._bound(poly, target, self._facts.spans, depth, first)) is not None:
                return found
        return None

    def tighten(self, variable: int) -> None:
        """Narrow a variable towards the values that it takes in the samples."""
        facts = self._facts
        target = self._samples.span(Poly.variable(variable))
        if variable not in self._tightened and target != facts.spans[variable]:
            self._tightened.add(variable)
            narrow(facts, variable, self._sweep(Poly.variable(variable), target, facts.spans)[1])

    def expansion(self, poly: Poly, modulus: int) -> Steps:
        """Steps that write out each byte as its sum less its carry, until the modulus divides."""
        goal = Goal(self._facts, poly, self._facts.spans)
        steps = []
        for step in self._steps(goal, self._facts.spans, keep_carries=True):
            steps.append(step)
            if len(goal.terms) < _SPLITS_TRIED**3 and goal.is_multiple_of(modulus):
                break
        return steps

    def _bound(
        self, poly: Poly, target: Span, spans: Sequence[Span], depth: int, first: Sequence[int] = ()
    ) -> Argument | None:
        is_shown, steps, seen = self._sweep(poly, target, spans)
        if is_shown:
            return steps
        shared = (v for v in seen if len(self._facts.uses[v]) > 2 and self._is_small(v, spans))
        splits = list(dict.fromkeys([*first, *shared]))[:_SPLITS_TRIED] if depth else []
        for variable in splits:
            if spans[variable][1] - spans[variable][0] > 1:
                self.tighten(variable)
            if cases := self._by_cases(poly, target, spans, depth, variable):
                return cases
        return None

    def _by_cases(
        self, poly: Poly, target: Span, spans: Sequence[Span], depth: int, variable: int
    ) -> Cases | None:
        arguments = {}
        low, high = spans[variable]
        for value in range(low, high + 1):
            if case := assume(self._facts, spans, variable, value):
                if (argument := self._bound(poly, target, case, depth - 1)) is None:
                    return None
                arguments[value] = argument
        return Cases(variable, arguments)

    def _is_small(self, variable: int, spans: Sequence[Span]) -> bool:
        return 0 < spans[variable][1] - spans[variable][0] < _MOST_CASES

    def _sweep(
        self, poly: Poly, target: Span, spans: Sequence[Span]
    ) -> tuple[bool, Steps, list[int]]:
        """Whether it met the target, the steps that were of use, and the variables that it met."""
        goal = Goal(self._facts, poly, spans)
        steps: list[tuple[int, int]] = []
        seen: list[int] = []
        best, useful = goal.span, 0

        def is_shown() -> bool:
            low, high = goal.span
            return low > high or (target[0] <= low and high <= target[1])

        for step in () if is_shown() else self._steps(goal, spans, False, seen.append):
            steps.append(step)
            if goal.span != best:
                best, useful = goal.span, len(steps)
                if is_shown():
                    break
        return is_shown(), steps[:useful], seen

    def _steps(
        self,
        goal: Goal,
        spans: Sequence[Span],
        keep_carries: bool,
        meet: Callable[[int], None] = lambda _: None,
    ) -> Iterator[tuple[int, int]]:
        """Rewrite the goal, and yield each step once it is taken."""
        facts, solved = self._facts, self._solutions(spans)
        waiting = [-variable for variable, monomials in goal.holding.items() if monomials]
        heapify(waiting)
        for _ in range(8 * len(facts.equations) + len(facts.spans)):
            while waiting and not goal.holding[-waiting[0]]:
                heappop(waiting)
            if not waiting or len(goal.terms) > _MOST_TERMS:
                return
            variable = -heappop(waiting)
            while waiting and waiting[0] == -variable:
                heappop(waiting)
            meet(variable)
            equation = self._choose(variable, spans, solved, keep_carries)
            if equation is not None:
                self.check_time()
                goal.eliminate(variable, equation)
                yield variable, equation
                for other in facts.equations[equation].variables - {variable}:
                    heappush(waiting, -other)

    def _is_known(self, variable: int, spans: Sequence[Span], solved: dict[int, int]) -> bool:
        low, high = spans[variable]
        return low == high or variable in self._facts.selectors or variable in solved

    def _choose(
        self, variable: int, spans: Sequence[Span], solved: dict[int, int], keep_carries: bool
    ) -> int | None:
        """The equation by which to eliminate a variable, or None to keep it."""
        if variable in solved:
            return solved[variable]
        definition = self._facts.definitions.get(variable)
        if not definition or variable in self._facts.selectors:
            return None
        if definition.quotient is None or self._is_known(definition.quotient, spans, solved):
            return definition.equation
        keep_carries &= not self._is_known(definition.remainder, spans, solved)
        return definition.equation if keep_carries == (variable == definition.remainder) else None

    def _solutions(self, spans: Sequence[Span]) -> dict[int, int]:
        """A sum whose value is known fixes its latest term. Gives such terms, with the equation."""
        facts, solved = self._facts, dict(self.solved)
        known = set(self._facts.selectors)
        if spans is not facts.spans:
            known |= {
                v for v, span in enumerate(spans) if span[0] == span[1] and span != facts.spans[v]
            }
        for start in sorted(known, reverse=True):
            variable = start
            while (definition := facts.definitions.get(variable)) and (
                definition.quotient is None
                or (
                    variable != definition.quotient
                    and self._is_known(definition.quotient, spans, solved)
                )
            ):
                terms = definition.dividend.variables
                free = [v for v in terms if not self._is_known(v, spans, solved)]
                if not free or not definition.dividend.slope(variable := max(free)):
                    break
                solved[variable] = definition.equation
        return solved
