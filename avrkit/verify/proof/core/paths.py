"""`Path`: which runs an execution stands for, when the way that a branch goes is not known.

Such a branch is either *joined*, so that one execution takes both of its arms, or *split*, so that
each arm gets an execution of its own, with facts that hold only in the runs that go that way.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

from avrkit.verify.proof.core.arithmetic import Arithmetic, Guide
from avrkit.verify.proof.core.checker import propagate
from avrkit.verify.proof.core.facts import Facts, Infeasible, Stuck
from avrkit.verify.proof.core.polynomial import BIT, Poly

MOST_PATHS = 256


@dataclass(frozen=True)
class Meeting:
    """Where the arms of a branch are to be joined. The execution checks that both get there."""

    pc: int | None  # None stands for the returns that end their function.


Turn = int | Meeting  # The value of the bit that a branch tests, or else how its arms are joined.


class PathGuide(Guide, Protocol):
    def carrying_into(self, registers: Sequence[int]) -> None:
        """The next quotient goes only to these, of the several that this instruction writes."""

    def before_branching(self, bit: Poly) -> None: ...

    def meeting(self) -> Meeting | None:
        """Where to join a branch that may go either way, or None to split it."""

    def assumed(self, variable: int, value: int) -> None: ...

    def joining(self, carries: Poly) -> None:
        """The next limb to be defined stands for limbs of the arms that left these carries."""


class Path:
    """The runs that begin with the given turns, one for each branch that is executed."""

    def __init__(self, turns: Sequence[Turn] = ()) -> None:
        self.facts = Facts()
        self._given, self._taken = turns, list[Turn]()
        self.others: list[list[Turn]] = []  # The starts of the paths that have split off.
        self.forks = 0  # How many branches, so far, might have gone either way.
        self.open_joins = 0  # How many arms the execution is within.

    def turn(self, bit: Poly, math: Arithmetic, guide: PathGuide) -> Turn:
        """What to do at a branch that tests this bit."""
        if bit.constant is None:
            guide.before_branching(bit)
            bit = bit.simplified(self.facts.spans)
        turn: Turn
        if len(self._taken) < len(self._given):
            turn = self._given[len(self._taken)]
        elif bit.constant is not None:
            turn = bit.constant
        elif meeting := guide.meeting():
            turn = meeting
        else:
            turn = 0
            self.others.append([*self._taken, 1])
        self._taken.append(turn)
        self.forks += turn != bit.constant
        if not isinstance(turn, Meeting) and turn != bit.constant:
            # An arm is executed for all runs, even those that avoid it, so it may assume nothing.
            if self.open_joins:
                raise Stuck("the branch lies in an arm of another, and its own arms do not meet")
            self._assume(math.name(bit, BIT), turn, guide)
        return turn

    @contextmanager
    def within_arms(self) -> Iterator[None]:
        self.open_joins += 1
        yield
        self.open_joins -= 1

    def _assume(self, bit: Poly, value: int, guide: PathGuide) -> None:
        facts = self.facts
        if bit.constant == value:
            return
        facts.has_assumptions = True
        if bit.constant is not None:
            raise Infeasible
        variable = min(bit.variables)
        if bit == 1 - Poly.variable(variable):
            value = 1 - value
        elif bit != Poly.variable(variable):
            variable = facts.define(bit, BIT).remainder
        facts.spans[variable] = facts.within_both(facts.spans[variable], (value, value))
        propagate(facts, variable)
        facts.conditions.add(variable)
        guide.assumed(variable, value)


def prove_every_path(prove: Callable[[Path], None]) -> None:
    """Raises `Stuck` unless `prove` passes each path, or shows that no run takes it."""
    waiting: list[list[Turn]] = [[]]
    for _ in range(MOST_PATHS):
        path = Path(waiting.pop())
        with suppress(Infeasible):
            prove(path)
        waiting += path.others
        if not waiting:
            return
    raise Stuck(f"Its branches make more than {MOST_PATHS} paths, which is the prover's limit.")
