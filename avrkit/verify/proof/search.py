"""`Search`: finding arguments for the checker, by sweeps and cases. Nothing here is trusted."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.core.checker import Argument, Cases, Steps, assume, narrow
from avrkit.verify.proof.core.facts import Facts
from avrkit.verify.proof.core.polynomial import Poly, Span
from avrkit.verify.proof.samples import Samples
from avrkit.verify.proof.sweep import Sweep

_MOST_CASES = 12  # Of one variable.
_SPLITS_TRIED = 4
_FEW_TERMS = 64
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
        self.solved: dict[int, int] = {}  # Quotients shown to equal a bit, and the equation.
        self._tightened: set[int] = set()
        self._steps_left = 0

    def bound(self, poly: Poly, target: Span, first: Sequence[int] = ()) -> Argument | None:
        """An argument that the polynomial keeps to the target. Tries cases on `first` first."""
        return self._argue(partial(self._by_intervals, poly, target), first)

    def congruence(self, poly: Poly, modulus: int) -> Argument:
        """An argument that the modulus divides it; failing that, steps that show what is left."""
        method = partial(self._by_expansion, poly, modulus)
        return self._argue(method) or method(self._facts.spans).steps

    def expansion(self, poly: Poly, modulus: int) -> Steps:
        """As `congruence`, but with no cases."""
        return self._by_expansion(poly, modulus, self._facts.spans).steps

    def _argue(self, method: _Method, first: Sequence[int] = ()) -> Argument | None:
        outcome = method(self._facts.spans)
        if outcome.is_shown:
            return outcome.steps
        suspects = [*first, *outcome.suspects]
        self._steps_left = _STEPS_PER_VARIABLE * len(self._facts.spans) + _SPARE_STEPS
        attempts = (self._split(method, self._facts.spans, suspects, depth) for depth in (1, 2))
        return next(filter(None, attempts), None)

    def _split(
        self, method: _Method, spans: Sequence[Span], suspects: Sequence[int], depth: int
    ) -> Cases | None:
        variables = list(dict.fromkeys(suspects))[:_SPLITS_TRIED] if depth else []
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
            narrow(facts, variable, self._by_intervals(x, target, facts.spans).steps)

    def _by_intervals(self, poly: Poly, target: Span, spans: Sequence[Span]) -> _Outcome:
        start = partial(Sweep, self._facts, poly, spans, self.solved, self.budget)
        outcome = self._follow(sweep := start(), target, spans)
        if not outcome.is_shown and sweep.passed_condition:
            other = self._follow(start(use_conditions=True), target, spans)
            return other if other.is_shown else outcome
        return outcome

    def _follow(self, sweep: Sweep, target: Span, spans: Sequence[Span]) -> _Outcome:
        steps: list[tuple[int, int]] = []
        best, useful = sweep.goal.span, 0

        def is_shown() -> bool:
            return best[0] > best[1] or (target[0] <= best[0] and best[1] <= target[1])

        for step in () if is_shown() else sweep:
            self._steps_left -= 1
            steps.append(step)
            if sweep.goal.span != best:
                best, useful = sweep.goal.span, len(steps)
                if is_shown():
                    break
        suspects = [] if is_shown() else [v for v in sweep.met if self._is_shared(v, spans)]
        return _Outcome(is_shown(), steps[:useful], suspects)

    def _by_expansion(self, poly: Poly, modulus: int, spans: Sequence[Span]) -> _Outcome:
        sweep = Sweep(self._facts, poly, spans, self.solved, self.budget, keep_carries=True)
        steps = []
        for step in sweep:
            steps.append(step)
            if len(sweep.goal.terms) < _FEW_TERMS and not sweep.goal.not_multiples(modulus):
                break
        terms = sweep.goal.not_multiples(modulus)
        variables = {variable for term in terms for variable in term}
        # Cases help only if all that is left is a function of masks.
        suspects = sorted(variables, reverse=True) if variables <= self._facts.selectors else []
        return _Outcome(not terms, steps, suspects)

    def _is_shared(self, variable: int, spans: Sequence[Span]) -> bool:
        """Whether it has few values and goes to several places, unlike a carry within a chain."""
        facts = self._facts
        if not 0 < spans[variable][1] - spans[variable][0] < _MOST_CASES:
            return False
        results = (max(facts.equations[equation].variables) for equation in facts.uses[variable])
        # A name that nothing uses does not count.
        used = (len(facts.uses[v]) > 1 or facts.definitions[v].divisor > 0 for v in results)
        return variable in facts.selectors or sum(used) > 2
