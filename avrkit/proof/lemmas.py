"""`Lemmas`: guessing, as the program runs, what each dropped carry is. Nothing here is trusted."""

from collections import Counter
from collections.abc import Container, Iterator
from enum import StrEnum

import numpy as np

from avrkit.proof.core.arithmetic import SMALL
from avrkit.proof.core.checker import Argument, Cases, equate, fix_by_congruence, narrow
from avrkit.proof.core.facts import Definition, Facts
from avrkit.proof.core.polynomial import BIT, Poly
from avrkit.proof.samples import Samples
from avrkit.proof.search import Search

_BITS_TRIED = 12


class Lemma(StrEnum):
    NO_CARRY = "no carry"  # A dropped carry is constant, or the wraps of a signed byte cancel.
    CARRY_IS_BIT = "carry is a bit"  # A carry equals an earlier one, such as a sign.
    ZERO_BYTE = "zero byte"  # A byte that is thrown away is zero.
    RANGE = "range"  # A count of carries is 0 or 1.


class Lemmas:
    """The guide of an execution. `dead` has (step, part) for each result that nothing reads."""

    def __init__(
        self,
        facts: Facts,
        samples: Samples,
        search: Search,
        addresses: set[int],
        dead: Container[tuple[int, str]],
    ) -> None:
        self._facts, self._samples, self._search, self._dead = facts, samples, search, dead
        self._addresses = addresses  # The variables that depend on nothing but addresses.
        self._bits: list[Poly] = []  # Signs and masks, which a later carry may equal.
        self._step = self.pc = -1
        self.unfolded: set[int] = set()
        self.solved = search.solved
        self.origins: dict[int, int] = {}  # The pc at which each variable was made.
        self.open: set[int] = set()  # Dropped carries of which nothing was shown.
        self.shown: Counter[Lemma] = Counter()
        self.by_cases = 0

    def at_step(self, step: int, pc: int) -> None:
        self._step, self.pc = step, pc
        self._search.check_time()

    def selecting_by(self, bit: Poly) -> None:
        self._note_bit(bit)

    def before_dividing(self, small: Poly) -> None:
        if small.variables <= self._addresses or (self._step, "mask") not in self._dead:
            return
        for variable in sorted(small.variables):
            x, before = Poly.variable(variable), self._facts.spans[variable]
            low, high = self._samples.span(x)
            if high - low <= 1 < before[1] - before[0]:
                targets = [(low, high)] if low < high else [(low, low + 1), (low - 1, low)]
                if any(self._narrow(variable, target) for target in targets):
                    self.shown[Lemma.RANGE] += 1

    def defined(self, definition: Definition) -> None:
        quotient, remainder = definition.quotient, definition.remainder
        new = {remainder} if quotient is None else {quotient, remainder}
        self.origins |= dict.fromkeys(new, self.pc)
        if definition.dividend.variables <= self._addresses:
            self._addresses |= new
            self.unfolded.add(remainder)
        elif quotient is None:
            if self._is_packing_bits(definition.dividend):
                self.unfolded.add(remainder)
        else:
            self._examine(definition, quotient)

    def _is_packing_bits(self, x: Poly) -> bool:
        """Whether it is a shift, which a later one may undo."""
        is_linear = all(len(monomial) <= 1 for monomial in x.terms)
        return is_linear and any(abs(c) > 1 for monomial, c in x.terms.items() if monomial)

    def _examine(self, definition: Definition, quotient: int) -> None:
        low, high = definition.dividend.span(self._facts.spans)
        is_sign = high - low < 2 * SMALL and len(definition.dividend.variables) == 1
        is_dropped = (self._step, "carry") in self._dead and definition.divisor == 256
        if (is_dropped or is_sign) and self._settle(quotient):
            self._narrow_remainder(definition)
        elif is_dropped or is_sign:
            # Later sums see through the wrap, so that it can cancel against another.
            self.unfolded.add(definition.remainder)
            self.open.add(quotient)
            if is_sign and self._facts.spans[quotient] == BIT:
                self._note_bit(Poly.variable(quotient))
        if (self._step, "byte") in self._dead:
            self._show_zero(definition.remainder)

    def _settle(self, quotient: int) -> bool:
        q = Poly.variable(quotient)
        low, high = self._samples.span(q)
        if low == high and self._narrow(quotient, (low, high)):
            self.shown[Lemma.NO_CARRY] += 1
            return True
        for bit, guess in self._guesses(q) if high - low <= 1 else ():
            argument = self._search.bound(q - guess, (0, 0), sorted(bit.variables))
            if argument is not None and (found := equate(self._facts, q - guess, argument)):
                self.solved[quotient] = found
                self._count(argument)
                self.shown[Lemma.CARRY_IS_BIT] += 1
                return True
        return False

    def _guesses(self, q: Poly) -> Iterator[tuple[Poly, Poly]]:
        """Each recent bit that gives q in all the samples, and how."""
        values = self._samples.values(q)
        for bit in reversed(self._bits[-_BITS_TRIED:]):
            for slope in (1, -1):
                offsets = values - slope * self._samples.values(bit)
                if np.ptp(offsets) == 0:
                    yield bit, slope * bit + int(offsets[0])

    def _narrow(self, variable: int, target: tuple[int, int]) -> bool:
        argument = self._search.bound(Poly.variable(variable), target)
        if argument is not None:
            narrow(self._facts, variable, argument)
            self._count(argument)
        return argument is not None

    def _narrow_remainder(self, definition: Definition) -> None:
        narrow(self._facts, definition.remainder, [(definition.remainder, definition.equation)])

    def _show_zero(self, byte: int) -> None:
        x = Poly.variable(byte)
        if self._samples.span(x) == (0, 0):
            fix_by_congruence(self._facts, byte, 0, self._search.expansion(x, 256))
            self.shown[Lemma.ZERO_BYTE] += self._facts.spans[byte] == (0, 0)

    def _note_bit(self, bit: Poly) -> None:
        if bit.variables and bit not in self._bits[-_BITS_TRIED:]:
            self._bits.append(bit)

    def _count(self, argument: Argument) -> None:
        self.by_cases += isinstance(argument, Cases)
