"""`Samples`: the value of every variable in a few hundred runs, from which lemmas are guessed."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from avrkit.verify.proof.core.facts import Facts
from avrkit.verify.proof.core.polynomial import Poly, Span

Column = NDArray[np.int64]


class Samples:
    """`given` has the values of some free variables in each run. The others get seeded noise."""

    def __init__(self, facts: Facts, given: Mapping[int, Sequence[int]]) -> None:
        self._facts, self._given = facts, given
        self._count = len(next(iter(given.values())))
        self._columns: list[NDArray[np.int32]] = []
        self._runs = np.arange(self._count)  # Those that take the path.
        self._random = np.random.default_rng(0)

    def __len__(self) -> int:
        return len(self._runs)

    def keep(self, variable: int, value: int) -> None:
        """Leave out the runs in which the variable has another value."""
        self._runs = self._runs[self._in_all_runs(Poly.variable(variable))[self._runs] == value]

    def values(self, poly: Poly) -> Column:
        """In the runs that take the path. If none does, the others are better than nothing."""
        values = self._in_all_runs(poly)
        return values[self._runs] if 0 < len(self) < self._count else values

    def _in_all_runs(self, poly: Poly) -> Column:
        while len(self._columns) <= max(poly.variables, default=-1):
            self._columns += (column.astype(np.int32) for column in self._next())
        total = np.zeros(self._count, np.int64)
        for monomial, coefficient in poly.terms.items():
            term: Column | np.int64 = np.int64(coefficient)
            for variable in monomial:
                term = term * self._columns[variable]
            total += term
        return total

    def span(self, poly: Poly) -> Span:
        values = self.values(poly)
        return int(values.min()), int(values.max())

    def _next(self) -> Sequence[Column]:
        variable = len(self._columns)
        if definition := self._facts.definitions.get(variable):
            dividend = self._in_all_runs(definition.dividend)
            return np.divmod(dividend, definition.divisor) if definition.divisor else [dividend]
        if variable in self._given:
            return [np.array(self._given[variable])]
        return [self._random.integers(*self._facts.spans[variable], self._count, endpoint=True)]
