"""`Search`: finding arguments for the checker, by sweeps and cases. Nothing here is trusted."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from math import gcd
from typing import NamedTuple

from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.core.checker import Argument, Cases, Goal, Steps, assume, equate, narrow
from avrkit.verify.proof.core.facts import Definition, Facts
from avrkit.verify.proof.core.polynomial import BIT, Poly, Span
from avrkit.verify.proof.samples import Samples
from avrkit.verify.proof.sweep import Ahead, Sweep

_MOST_CASES = 12  # Of one variable.
_SPLITS_TRIED = 4
_FEW_TERMS = 64
_STEPS_NEARBY = 40
_WORK_OF_A_CASE = 200
# Most guesses that fail are false, so cases are given up after this many steps for each variable,
# and a few more. Those that succeed on our kernels take less than one.
_STEPS_PER_VARIABLE, _SPARE_STEPS = 1, 1000


class _Outcome(NamedTuple):
    is_shown: bool
    steps: Steps
    suspects: list[int]  # Variables on which cases might help, the likeliest first.


_Method = Callable[[Sequence[Span]], _Outcome]


class Search:
    def __init__(self, facts: Facts, samples: Samples, budget: Budget) -> None:
        self._facts, self._samples, self.budget = facts, samples, budget
        self.solved: dict[int, int] = {}  # Variables that follow from others, and the equation.
        self._tightened: set[int] = set()
        self._steps_left = 0
        self._most_steps: int | None = None
        self._first: Sequence[int] = ()

    @contextmanager
    def nearby(self) -> Iterator[None]:
        """Within this, `bound` takes only a few steps, and tries cases only on its `first`."""
        self._most_steps = _STEPS_NEARBY
        yield
        self._most_steps = None

    def bound(self, poly: Poly, target: Span, first: Sequence[int] = ()) -> Argument | None:
        """An argument that the polynomial keeps to the target. Tries cases on `first` first."""
        return self._argue(partial(self._by_intervals, poly, target), first)

    def narrow(self, variable: int, argument: Argument) -> None:
        narrow(self._facts, variable, argument)
        if (definition := self._facts.definitions.get(variable)) and definition.quotient is None:
            self.solve_if_fixed(definition)

    def solve_if_fixed(self, definition: Definition) -> None:
        """A constant vanishes from goals, so no sweep would find what its equation still says."""
        zero = self._facts.equations[definition.equation].simplified(self._facts.spans)
        is_fixed = zero.variables and zero.variables <= definition.dividend.variables
        if is_fixed and zero.slope(latest := max(zero.variables)):
            self.solved.setdefault(latest, definition.equation)

    def congruence(self, poly: Poly, modulus: int) -> Argument:
        """An argument that the modulus divides it; failing that, steps that show what is left."""
        method = partial(self._by_expansion, poly, modulus)
        if argument := self._argue(method):
            return argument
        steps = method(self._facts.spans).steps
        last = self._cancel(poly, modulus, steps)
        return (last and self._argue(partial(method, last=last))) or [*steps, *last]

    def expansion(self, poly: Poly, modulus: int, most_steps: int | None = None) -> Steps:
        """As `congruence`, but with no cases."""
        return self._by_expansion(poly, modulus, self._facts.spans, most_steps).steps

    def _cancel(self, poly: Poly, modulus: int, steps: Steps) -> Steps:
        """If the steps leave a small sum of carries, one more that shows the sum to be zero.

        Such is the top byte of a number that has been compared with the modulus, and then dropped;
        or of one into which a signed carry was folded, by several chains.
        """
        facts, more = self._facts, []
        goal = Goal(facts, poly, facts.spans)
        for step in steps:
            goal.eliminate(*step)
        left = Poly((term, goal.terms[term]) for term in goal.not_multiples(modulus))
        zero = _small_multiple(left, modulus)
        masks = left.variables - zero.variables  # The rest may vanish by cases on these.
        if not zero.variables or len(masks) > _SPLITS_TRIED:
            return []
        # If the kernel has added those carries up, then more may be known of the sum than of them.
        for variable, definition in facts.definitions.items():
            parts = definition.dividend.simplified(facts.spans).variables
            if definition.quotient is None and parts and parts <= zero.variables:
                part, equation = max(parts), facts.equations[definition.equation]
                if abs(slope := equation.slope(part)) == 1 and variable not in zero.variables:
                    zero = (zero - equation * zero.cofactor(part) * slope).simplified(facts.spans)
                    more.append((part, definition.equation))
        if zero.variables:
            low, high = self._samples.span(zero) if len(self._samples) else (0, 0)
            zero -= low
            deciding = sorted(facts.conditions or masks | facts.selectors, reverse=True)
            argument = self.bound(zero, (0, 0), deciding) if low == high else None
            if argument is None or (found := equate(facts, zero, argument)) is None:
                return []
            more.append((max(zero.variables), found))
        return more

    def _argue(self, method: _Method, first: Sequence[int] = ()) -> Argument | None:
        outcome = method(self._facts.spans)
        if outcome.is_shown:
            return outcome.steps
        self._first, spans = first, self._facts.spans
        self._steps_left = _STEPS_PER_VARIABLE * len(self._facts.spans) + _SPARE_STEPS
        depths = (1,) if self._most_steps else (1, 2)
        attempts = (self._split(method, spans, outcome.suspects, depth) for depth in depths)
        return next(filter(None, attempts), None)

    def _split(
        self, method: _Method, spans: Sequence[Span], suspects: Sequence[int], depth: int
    ) -> Cases | None:
        first = (variable for variable in self._first if spans[variable][0] < spans[variable][1])
        variables = list(dict.fromkeys([*first, *suspects]))[:_SPLITS_TRIED] if depth else []
        return next(filter(None, (self._cases(method, spans, v, depth) for v in variables)), None)

    def _cases(
        self, method: _Method, spans: Sequence[Span], variable: int, depth: int
    ) -> Cases | None:
        if spans is self._facts.spans:
            self._tighten(variable)
        arguments: dict[int, Argument] = {}
        for value in range(spans[variable][0], spans[variable][1] + 1):
            if self._steps_left < 0:
                return None
            self.budget.spend(_WORK_OF_A_CASE)
            if case := assume(self._facts, spans, variable, value):
                outcome = method(case)
                if outcome.is_shown:
                    arguments[value] = outcome.steps
                elif inner := self._split(method, case, outcome.suspects, depth - 1):
                    arguments[value] = inner
                else:
                    return None
        return Cases(variable, arguments)

    def _tighten(self, variable: int) -> None:
        """Narrow a variable towards the values that it takes in the samples, to save cases."""
        facts, x = self._facts, Poly.variable(variable)
        low, high = facts.spans[variable]
        target = self._samples.span(x)
        if high - low > 1 and target != (low, high) and variable not in self._tightened:
            self._tightened.add(variable)
            self.narrow(variable, self._by_intervals(x, target, facts.spans).steps)

    def _by_intervals(self, poly: Poly, target: Span, spans: Sequence[Span]) -> _Outcome:
        start = partial(Sweep, self._facts, poly, spans, self.solved, self.budget)
        outcome = self._follow(sweep := start(), target, spans)
        for way in () if outcome.is_shown else Ahead:
            if way in sweep.passed:
                other = self._follow(start(ahead=way), target, spans)
                if other.is_shown:
                    return other
        return outcome

    def _follow(self, sweep: Sweep, target: Span, spans: Sequence[Span]) -> _Outcome:
        steps: list[tuple[int, int]] = []
        best, useful = sweep.goal.span, 0

        def is_shown() -> bool:
            return best[0] > best[1] or (target[0] <= best[0] and best[1] <= target[1])

        for step in () if is_shown() else islice(sweep, self._most_steps):
            self._steps_left -= 1
            steps.append(step)
            if sweep.goal.span != best:
                best, useful = sweep.goal.span, len(steps)
                if is_shown():
                    break
        met = [] if is_shown() or self._most_steps else sweep.met
        suspects = [variable for variable in met if self._is_shared(variable, spans)]
        return _Outcome(is_shown(), steps[:useful], suspects)

    def _by_expansion(
        self,
        poly: Poly,
        modulus: int,
        spans: Sequence[Span],
        most_steps: int | None = None,
        last: Steps = (),
    ) -> _Outcome:
        sweep = Sweep(self._facts, poly, spans, self.solved, self.budget, keep_carries=True)
        steps = []
        for step in islice(sweep, most_steps):
            steps.append(step)
            if len(sweep.goal.terms) < _FEW_TERMS and not sweep.goal.not_multiples(modulus):
                break
        for step in last:
            sweep.goal.eliminate(*step)
        terms = sweep.goal.not_multiples(modulus)
        variables = {variable for term in terms for variable in term}
        # Cases help only if all that is left is a function of masks.
        are_few_bits = len(variables) <= _SPLITS_TRIED and all(spans[v] == BIT for v in variables)
        are_masks = variables <= self._facts.selectors or (last and are_few_bits)
        suspects = sorted(variables, reverse=True) if are_masks else []
        return _Outcome(not terms, [*steps, *last], suspects)

    def _is_shared(self, variable: int, spans: Sequence[Span]) -> bool:
        """Whether it has few values and goes to several places, unlike a carry within a chain."""
        facts = self._facts
        if not 0 < spans[variable][1] - spans[variable][0] < _MOST_CASES:
            return False
        results = (max(facts.equations[equation].variables) for equation in facts.uses[variable])
        # A name that nothing uses does not count.
        used = (len(facts.uses[v]) > 1 or facts.definitions[v].divisor > 0 for v in results)
        return variable in facts.selectors or sum(used) > 2


def _small_multiple(poly: Poly, modulus: int) -> Poly:
    """The terms that are small multiples of its last variable's coefficient, each over that."""
    if not 0 < len(poly.variables) < _MOST_CASES or not (unit := poly.slope(max(poly.variables))):
        return Poly()
    if gcd(unit, modulus) == 1:
        half, scaled = modulus // 2, poly * pow(unit, -1, modulus)
        terms = ((term, (c + half) % modulus - half) for term, c in scaled.terms.items())
    else:
        terms = ((term, c // unit) for term, c in poly.terms.items() if c % unit == 0)
    return Poly((term, c) for term, c in terms if abs(c) < _MOST_CASES)
