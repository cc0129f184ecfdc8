"""`Sweep`: the order in which to rewrite a polynomial. Nothing here is trusted.

A sweep goes backwards through the program, latest variable first. Replacing each carry by
(sum - byte) / 256, all the way down a chain, turns the chain into one equation between whole
numbers. Where a carry is known, the sweep replaces the byte instead, and so enters its chain.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from heapq import heapify, heappop, heappush

from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.core.checker import Goal
from avrkit.verify.proof.core.facts import Definition, Facts
from avrkit.verify.proof.core.polynomial import BIT, Poly, Span

_MOST_TERMS = 30_000
_MOST_PASSES = 4
_LONGEST_CHAIN = 100


class Ahead(Enum):
    """Ways to use an equation out of the program's order."""

    # A branch or a mask may say something of numbers that its own chain leaves unchanged, as `cp`
    # does. The sweep enters that chain as soon as the goal holds one of those numbers.
    CONDITIONS = auto()
    # A case may fix the overflow of a sum of which the goal holds only the low bytes, as in a short
    # second fold. The sweep then solves each carry for the next, up to that overflow.
    CARRIES = auto()
    # A product that the kernel makes twice has the variables of the first time. The sweep replaces
    # its upper byte where it meets it, and not only when it gets back to that time.
    PRODUCTS = auto()


class Sweep:
    """`solved` gives the equation that fixes each of some variables, in terms of known ones.

    With `keep_carries` it replaces every byte, which leaves only the carries that do not cancel.
    """

    def __init__(
        self,
        facts: Facts,
        poly: Poly,
        spans: Sequence[Span],
        solved: Mapping[int, int],
        budget: Budget,
        keep_carries: bool = False,
        ahead: Ahead | None = None,
    ) -> None:
        self._facts, self._spans, self._keep_carries = facts, spans, keep_carries
        self._solved, self._budget = dict(solved), budget
        self.goal = Goal(facts, poly, spans)
        self.met: list[int] = []  # The variables that the goal has held, latest first.
        self._ahead = ahead
        self._used: set[int] = set()  # Equations.
        self._entered: set[int] = set()  # Those used for a condition. Using one again undoes that.
        self.passed: set[Ahead] = set()  # The ways that would have changed a step.
        self._conditions: dict[int, list[int]] = {}  # The equations that speak of each variable.
        for variable in sorted(facts.conditions, reverse=True):
            self._note_condition(variable)
        self._by_case: set[int] = set()  # The variables that have one value only in this case.
        known = set(facts.selectors)
        if facts.has_assumptions:  # A branch may have fixed a bit or a byte, and so its sum.
            known.update(v for v, (low, high) in enumerate(spans) if low == high)
        if spans is not facts.spans:
            pairs = enumerate(zip(spans, facts.spans, strict=True))
            self._by_case = {v for v, (span, usual) in pairs if usual != span == (span[0],) * 2}
        for variable in sorted(self._by_case - facts.conditions, reverse=True):
            self._note_condition(variable)
        for variable in sorted(known | self._by_case, reverse=True):
            self._solve_behind(variable)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """Rewrites the goal, and yields each step once it is taken."""
        facts, goal = self._facts, self.goal
        waiting = [-variable for variable in goal.holding]
        heapify(waiting)
        entry, put_off = -1, list[int]()  # The variable by which it entered a condition's chain.
        for _ in range(_MOST_PASSES * len(facts.spans)):
            while waiting and not goal.holding[-waiting[0]]:
                heappop(waiting)
            if not waiting or -waiting[0] < entry:  # That chain is done.
                for variable in put_off:
                    heappush(waiting, -variable)
                entry, put_off = -1, []
            if not waiting or len(goal.terms) > _MOST_TERMS:
                return
            variable = -heappop(waiting)
            while waiting and waiting[0] == -variable:
                heappop(waiting)
            self.met.append(variable)
            if (equation := self._condition(variable)) is None:
                equation = self._choose(variable)
            elif entry < 0:
                entry = variable
                self._entered.add(equation)
            else:  # One at a time, since each may give one of the two bounds.
                put_off.append(variable)
                continue
            for step in () if equation is None else self._with_products(variable, equation):
                variable, equation = step
                size = len(facts.equations[equation].terms)
                self._budget.spend(size * len(goal.holding[variable]))
                goal.eliminate(variable, equation)
                self._used.add(equation)
                yield step
                for other in facts.equations[equation].variables - {variable}:
                    heappush(waiting, -other)

    def _with_products(self, variable: int, equation: int) -> Iterator[tuple[int, int]]:
        """That step, and then one for each repeated product that it brings in."""
        yield variable, equation
        facts = self._facts
        for other in facts.equations[equation].variables - {variable}:
            if len(facts.uses[other]) > 2 and facts.spans[other][1] > 1:
                made = facts.definitions.get(other)
                if made and other == made.quotient and len(made.dividend.terms) == 1:
                    self.passed.add(Ahead.PRODUCTS)
                    if self._ahead is Ahead.PRODUCTS:
                        yield other, made.equation

    def _is_known(self, variable: int) -> bool:
        low, high = self._spans[variable]
        return low == high or variable in self._facts.selectors or variable in self._solved

    def _has_known_quotient(self, definition: Definition) -> bool:
        return definition.quotient is None or self._is_known(definition.quotient)

    def _condition(self, variable: int) -> int | None:
        """A later equation that says something of the variable, if the sweep looks ahead."""
        if unused := [e for e in self._conditions.get(variable, ()) if e not in self._used]:
            self.passed.add(Ahead.CONDITIONS)
            if self._ahead is Ahead.CONDITIONS and self.goal.holding[variable] == {(variable,)}:
                return unused[0]
        return None

    def _choose(self, variable: int) -> int | None:
        """The equation by which to eliminate a variable, or None to keep it."""
        if variable in self._solved:
            return self._solved[variable]
        definition = self._facts.definitions.get(variable)
        if (
            not definition
            or variable in self._facts.selectors
            or definition.equation in self._entered
        ):
            return None
        if self._has_known_quotient(definition):
            return definition.equation
        if variable == definition.remainder and (ahead := self._chain_to_case(definition)):
            self.passed.add(Ahead.CARRIES)
            self._by_case = set()  # It does this only once.
            if self._ahead is Ahead.CARRIES:
                self._solved |= ahead
                self._entered.update(ahead.values())
                return definition.equation
        replaces_byte = self._keep_carries and not self._is_known(definition.remainder)
        return definition.equation if replaces_byte == (variable == definition.remainder) else None

    def _chain_to_case(self, definition: Definition) -> dict[int, int]:
        """If its carry runs on into one that the case fixes: each carry, and the sum it goes to."""
        facts, carry, chain = self._facts, definition.quotient, dict[int, int]()
        if not self._by_case or carry is None:
            return {}
        if self.goal.holding[carry] or definition.equation in self._used:
            return {}
        while carry not in self._by_case:
            if len(facts.uses[carry]) < 2 or len(chain) > _LONGEST_CHAIN:
                return {}
            chain[carry] = equation = facts.uses[carry][1]
            following = facts.definitions[max(facts.equations[equation].variables)]
            if following.equation != equation:
                return {}
            over = following.quotient
            is_top = over is None or facts.spans[over][0] == facts.spans[over][1]
            carry = following.remainder if over is None or is_top else over
        return chain

    def _note_condition(self, bit: int) -> None:
        definition, spans = self._facts.definitions.get(bit), self._spans
        if definition is None or bit != definition.quotient:
            return
        if spans[bit] == BIT:
            spoken_of = [bit] if bit in self._facts.selectors else []
        else:
            usual = self._facts.spans
            free = (v for v in definition.dividend.variables if spans[v][0] < spans[v][1])
            spoken_of = [v for v in free if usual[v][1] - usual[v][0] > 1]
        for variable in spoken_of:
            self._conditions.setdefault(variable, []).append(definition.equation)

    def _solve_behind(self, variable: int) -> None:
        """A sum of carries whose value is known fixes the latest of them, given the others."""
        while (
            (definition := self._facts.definitions.get(variable))
            and variable == definition.remainder
            and self._has_known_quotient(definition)
        ):
            free = [v for v in definition.dividend.variables if not self._is_known(v)]
            if not free or not definition.dividend.slope(variable := max(free)):
                return
            self._solved[variable] = definition.equation
