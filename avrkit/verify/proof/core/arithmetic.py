"""`Arithmetic`: products and divisions of polynomials, exactly, by adding definitions.

Every instruction is made of these two. An addition of bytes, for one, is a division by 256: the
quotient is the carry, and the remainder is the byte.
"""

from collections.abc import Callable, Container, Mapping
from itertools import product
from math import gcd, prod
from typing import Protocol

from avrkit.verify.proof.core.facts import Definition, Facts, meet
from avrkit.verify.proof.core.polynomial import BIT, Poly, Span

SMALL = 100  # A sum with fewer values than this is taken for a count of carries, not for data.
_MOST_BITS_TRIED = 4


class Guide(Protocol):
    """The search. It hears of each new variable, and may offer the checker arguments about it."""

    @property
    def unfolded(self) -> Container[int]:
        """Remainders and names to replace by their definitions in later sums."""

    @property
    def solved(self) -> Mapping[int, int]:
        """Quotients to replace, each by solving the equation given."""

    def at_step(self, pc: int) -> None: ...

    def defined(self, definition: Definition) -> None: ...

    def before_dividing(self, small: Poly) -> None: ...

    def selecting_by(self, bit: Poly) -> None: ...


class Arithmetic:
    def __init__(self, facts: Facts, guide: Guide) -> None:
        self.facts, self._guide = facts, guide
        self._names: dict[Poly, Poly] = {}
        self._selectors: dict[Poly, Poly] = {}
        self._divisions: dict[tuple[Poly, int], Definition] = {}
        self._aliases: set[int] = set()  # Names made only to remember a span.
        self._factors: dict[int, int] = {}  # A number that divides each remainder.

    def span(self, x: Poly) -> Span:
        """If it multiplies only a few bits together, it tries every value of those."""
        spans, factors = self.facts.spans, {v for m in x.terms if len(m) > 1 for v in m}
        if not factors or not self._are_few_bits(factors):
            return x.span(spans)
        of_bits = Poly((m, c) for m, c in x.terms.items() if factors.issuperset(m))
        rows = product(BIT, repeat=len(factors))
        values = [of_bits.at(dict(zip(factors, row, strict=True))) for row in rows]
        low, high = (x - of_bits).span(spans)
        return low + min(values), high + max(values)

    def name(self, x: Poly, span: Span) -> Poly:
        """x, in few enough terms to multiply by. The caller answers for the span."""
        x = x.simplified(self.facts.spans)
        own = self.span(x)
        span, variables = self.facts.within_both(span, own), x.variables
        if span[0] == span[1]:
            return Poly.of(span[0])
        if span == own and (len(variables) == 1 or self._two_valued(x, own)):
            return x
        if x not in self._names:
            definition = self.facts.define(x, span)
            self._names[x] = Poly.variable(definition.remainder)
            self._guide.defined(definition)
        return self._names[x]

    def times(self, x: Poly, y: Poly) -> Poly:
        return (x * y).simplified(self.facts.spans)

    def divide(self, x: Poly, divisor: int, unfold: bool = True) -> tuple[Poly, Poly]:
        """The quotient, rounded down, and the remainder."""
        x = x.simplified(self.facts.spans)
        if exact := self._divide_exactly(x, divisor):
            return exact
        low, high = self.span(x)
        quotients = (low // divisor, high // divisor)
        # Multiples of the divisor go straight to the quotient. This is what makes a sign
        # extension vanish, and the wraps of a signed byte cancel.
        whole, rest = self.split(x, divisor) if unfold else self._split(x, divisor)
        low, high = self.span(whole)
        parts = (quotients[0] - high, quotients[1] - low)
        part, remainder = self.divide_within(rest, divisor, parts)
        return self.bounded(whole + part, quotients), remainder

    def split(
        self, x: Poly, divisor: int, also: Callable[[int], bool] = lambda _: False
    ) -> tuple[Poly, Poly]:
        """`whole` and `rest`, such that x = divisor * whole + rest, after unfolding x.

        It unfolds the variables that the guide asks for, and `also` picks more.
        """
        whole, rest = self._split(x, divisor)
        while (unfolded := self._unfold(rest, also)) != rest:
            more, rest = self._split(unfolded, divisor)
            whole += more
        return whole, rest

    def half_of_even(self, x: Poly, halves: Span) -> Poly:
        """The caller answers for x being even, and for the span of its half."""
        if (half := x.over(2)) is None:
            definition = self.facts.define(x, (0, 0), 2, halves)
            self._guide.defined(definition)
            assert definition.quotient is not None
            half = Poly.variable(definition.quotient)
        return half

    def bit(self, x: Poly, place: int) -> Poly:
        return self.divide(self.divide(x, 1 << place)[0], 2)[1]

    def in_few_bits(self, bit: Poly) -> Poly:
        """The bit, as a polynomial in a few variables that are bits themselves."""
        if self._are_few_bits(bit.variables):
            return bit
        if bit not in self._selectors:
            self._selectors[bit] = Poly.variable(self.facts.define(bit, BIT).remainder)
        return self._selectors[bit]

    def select_by(self, bit: Poly) -> Poly:
        """The bit, in a form to multiply limbs by."""
        bit = self.in_few_bits(bit)
        self.facts.selectors |= bit.variables
        self._guide.selecting_by(bit)
        return bit

    def _are_few_bits(self, variables: set[int]) -> bool:
        spans = self.facts.spans
        return len(variables) <= _MOST_BITS_TRIED and all(spans[v] == BIT for v in variables)

    def bounded(self, x: Poly, span: Span) -> Poly:
        """x, in a form from which intervals find the span. The caller answers for that."""
        own = self.span(x)
        if meet(own, span) == own:
            return x
        is_new = x not in self._names
        alias = self.name(x, span)
        self._aliases |= alias.variables if is_new else set()
        return alias

    @staticmethod
    def _two_valued(x: Poly, span: Span) -> Poly | None:
        """The bit that tells whether x is at the top of its span, if else it is at the bottom."""
        return (x - span[0]).over(span[1] - span[0])

    def _divide_exactly(self, x: Poly, divisor: int) -> tuple[Poly, Poly] | None:
        """A division that needs no new quotient: it is a constant, or x has only two values."""
        low, high = self.span(x)
        quotient = Poly.of(low // divisor)
        if low // divisor != high // divisor:
            if (bit := self._two_valued(x, (low, high))) is None:
                return None
            quotient += bit * (high // divisor - low // divisor)
        return quotient, self.name(x - divisor * quotient, (0, divisor - 1))

    def _split(self, x: Poly, divisor: int) -> tuple[Poly, Poly]:
        """`whole` and `rest`, such that x = divisor * whole + rest."""
        spans = self.facts.spans
        whole = Poly(
            (monomial, (c + (divisor - 1) // 2) // divisor)
            for monomial, c in x.terms.items()
            if c % divisor == 0 or all(spans[variable] == BIT for variable in monomial)
        )
        return whole, x - divisor * whole

    def _unfold(self, x: Poly, also: Callable[[int], bool]) -> Poly:
        for variable in sorted(x.variables):
            if variable in self._aliases or variable in self._guide.unfolded or also(variable):
                zero = self.facts.equations[self.facts.definitions[variable].equation]
                x += zero * x.cofactor(variable)
        return x.simplified(self.facts.spans)

    def divide_within(self, x: Poly, divisor: int, quotients: Span) -> tuple[Poly, Poly]:
        """As `divide`, but of x as it stands. The caller answers for the span of the quotient."""
        low, high = self.span(x)
        if high - low < SMALL and not self._divide_exactly(x, divisor):
            x = self.name(x, (low, high))
            self._guide.before_dividing(x)
            x = x.simplified(self.facts.spans)
        if exact := self._divide_exactly(x, divisor):
            return exact
        low, high = self.span(x)
        least, most = self.facts.within_both(quotients, (low // divisor, high // divisor))
        x -= divisor * least  # So that a quotient with two values is a bit.
        if (x, divisor) not in self._divisions:
            new = self.facts.define(x, self._remainders(x, divisor), divisor, (0, most - least))
            self._divisions[x, divisor] = new
            self._factors[new.remainder] = self._common_factor(x, divisor)
            self._guide.defined(new)
        definition = self._divisions[x, divisor]
        assert definition.quotient is not None
        quotient = Poly.variable(definition.quotient)
        if (equation := self._guide.solved.get(definition.quotient)) is not None:
            quotient -= self.facts.equations[equation]
        quotient = (quotient + least).simplified(self.facts.spans)
        return quotient, Poly.variable(definition.remainder).simplified(self.facts.spans)

    def _remainders(self, x: Poly, divisor: int) -> Span:
        """Tries every value of a byte that is squared: the square's low byte is at most 249."""
        if len(x.variables) == 1 and max(map(len, x.terms)) > 1:
            low, high = self.facts.spans[min(x.variables)]
            if high - low < 256:
                terms = x.terms.items()
                values = [sum(c * v ** len(m) for m, c in terms) for v in range(low, high + 1)]
                return min(v % divisor for v in values), max(v % divisor for v in values)
        return 0, divisor - self._common_factor(x, divisor)  # A doubled byte is at most 254.

    def _common_factor(self, x: Poly, divisor: int) -> int:
        """It divides both, and so their remainder too."""
        terms = (c * prod(self._factors.get(v, 1) for v in m) for m, c in x.terms.items())
        return gcd(divisor, *terms)
