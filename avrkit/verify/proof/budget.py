"""`Budget`: how far an attempt at a proof may go."""

import time
from math import inf


class OutOfBudget(Exception):
    """The work or the time that the caller allowed is spent."""


class Budget:
    """Work is counted in terms of polynomials, so a limit on it ends alike on every computer."""

    def __init__(self, work: float = inf, deadline: float = inf) -> None:
        """`deadline` is by `time.monotonic`."""
        self._work, self._deadline, self.spent = work, deadline, 0

    @property
    def is_spent(self) -> bool:
        return self.spent > self._work or time.monotonic() > self._deadline

    def part(self, work: float) -> "Budget":
        """For a try that must leave room for another. Its work is not counted here."""
        return Budget(min(work, self._work - self.spent), self._deadline)

    def allows(self, work: int) -> bool:
        return self.spent + work <= self._work

    def spend(self, work: int) -> None:
        self.spent += work
        if self.is_spent:
            raise OutOfBudget
