"""`Join`: one state for both arms of a branch, with c * x + (1 - c) * y for each value.

If that were all, each arm would keep a carry chain of its own, about which little holds in the runs
that avoid the arm. So the two chains are made into one, as if the kernel had used masks. Where
x = s - B * p and y = t - B * q, the joined limb is the remainder of c * s + (1 - c) * t, and
the quotient is c * p + (1 - c) * q. That equation, a *link*, takes p and q out of the next sum.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from avrkit.verify.proof.core.arithmetic import SMALL, Arithmetic
from avrkit.verify.proof.core.facts import Facts, meet
from avrkit.verify.proof.core.paths import PathGuide
from avrkit.verify.proof.core.polynomial import BIT, Poly, Span

_MOST_CONDITIONS = 8
_MOST_BETWEEN = 48  # Variables, between a bit and the conditions that it is made from.


class _Sum(NamedTuple):
    """A limb, as total - base * carry."""

    total: Poly
    carry: Poly
    carries: Span


class Join:
    """Made before the arms are executed. In each pair, the first is from the arm for bit = 0."""

    def __init__(self, bit: Poly, math: Arithmetic, guide: PathGuide, base: int) -> None:
        self._math, self._facts, self._guide, self._base = math, math.facts, guide, base
        self._bit = math.in_few_bits(bit)
        self._facts.conditions |= self._bit.variables
        self._first = len(self._facts.spans)  # The variables from here on are the arms' own,
        self._own = range(0)  # up to the end of the arms.
        self._links: list[Poly] = []  # Each is zero.

    def either(self, if_clear: Poly, if_set: Poly) -> Poly:
        return self._linked(if_clear + self._math.times(self._bit, if_set - if_clear))

    def limbs(self, pairs: Sequence[tuple[Poly, Poly]]) -> list[Poly]:
        """All the limbs that differ, once both arms have been executed."""
        self._own = range(self._first, len(self._facts.spans))
        sums = {pair: [self._as_sum(limb) for limb in pair] for pair in pairs}
        waiting = sorted(sums, key=lambda pair: max((pair[0] - pair[1]).variables, default=0))
        joined = {}
        while waiting:
            # A limb comes after those whose carries it takes in.
            totals = ((pair, self.either(*(s.total for s in sums[pair]))) for pair in waiting)
            pair = next((pair for pair, total in totals if not self._own_terms(total)), waiting[0])
            waiting.remove(pair)
            joined[pair] = self._limb(*sums[pair])
        return [joined[pair] for pair in pairs]

    def _as_sum(self, limb: Poly) -> _Sum:
        definitions, base = self._facts.definitions, self._base

        def is_own_byte(variable: int) -> bool:
            if variable not in self._own or not (definition := definitions.get(variable)):
                return False
            return variable == definition.remainder and definition.divisor in (0, base)

        whole, total = self._math.split(limb, base, is_own_byte)
        low, high = self._math.span(total)
        return _Sum(total, 0 - whole, meet(self._math.span(0 - whole), (low // base, high // base)))

    def _limb(self, if_clear: _Sum, if_set: _Sum) -> Poly:
        math, base, spans = self._math, self._base, (if_clear.carries, if_set.carries)
        total = self.either(if_clear.total, if_set.total)
        carry = self.either(if_clear.carry, if_set.carry)
        if any(len(m) > 1 and not self._bit.variables.isdisjoint(m) for m in total.terms):
            math.select_by(self._bit)
        self._guide.joining(if_clear.carry + if_set.carry)
        low, high = math.span(total)
        if high - low < SMALL:
            quotient, limb = math.divide(total, base)
        else:
            # Each arm's carry is counted from its least value, so a borrow and a carry make a bit.
            lows, width = [low for low, _ in spans], max(high - low for low, high in spans)
            if max(high for _, high in spans) - min(lows) == width:
                lows = [min(lows)] * 2
            least = lows[0] + self._bit * (lows[1] - lows[0])
            quotient, limb = math.divide_within(total - base * least, base, (0, width))
            quotient += least
        if self._own_terms(carry):
            self._links.append(carry - quotient)
        return limb

    def _linked(self, x: Poly) -> Poly:
        """The same value, with as few of the arms' own variables as the links allow."""
        spans = self._facts.spans
        x = x.simplified(spans)
        for link in reversed(self._links):
            if not self._own_terms(x):
                break
            if not x.variables.isdisjoint(link.variables):
                x = min((x, x - link, x + link), key=self._own_terms)
        return x.simplified(spans)

    def _own_terms(self, x: Poly) -> int:
        return sum(any(variable in self._own for variable in monomial) for monomial in x.terms)


def in_conditions(bit: Poly, facts: Facts) -> Poly:
    """The bit as a polynomial in those of earlier branches and masks, if it follows from a few.

    A kernel may count two signs, and test whether the count is odd. This gives s + t - 2 * s * t.
    """
    bit = bit.simplified(facts.spans)
    if not facts.conditions:
        return bit
    values: dict[int, int] = {}
    conditions: list[int] = []
    between: set[int] = set()
    waiting = bit.variables
    while waiting:
        variable = max(waiting)
        waiting.remove(variable)
        low, high = facts.spans[variable]
        if low == high:
            values[variable] = low
        elif (low, high) == BIT and (variable in facts.conditions or variable in facts.selectors):
            conditions.append(variable)
        elif variable in facts.definitions and len(between) < _MOST_BETWEEN:
            between.add(variable)
            waiting |= facts.definitions[variable].dividend.variables
        else:
            return bit
    if not between or len(conditions) > _MOST_CONDITIONS:
        return bit
    # Each row of the truth table adds the term that is 1 there, and 0 in all the rows before it.
    result = Poly()
    for row in product(BIT, repeat=len(conditions)):
        values.update(zip(conditions, row, strict=True))
        for variable in sorted(between):
            definition = facts.definitions[variable]
            value = definition.dividend.at(values)
            if definition.divisor:
                value = divmod(value, definition.divisor)[variable == definition.remainder]
            values[variable] = value
        if (value := bit.at(values)) not in BIT:  # No run has this row, but the result is a bit.
            value = 0
        ones = tuple(sorted(variable for variable in conditions if values[variable]))
        result += Poly([(ones, value - result.at(values))])
    return result
