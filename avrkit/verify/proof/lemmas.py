"""`Lemmas`: guessing, as the program runs, what each dropped carry is. Nothing here is trusted."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from itertools import islice

import numpy as np

from avrkit.verify.proof.core.arithmetic import SMALL
from avrkit.verify.proof.core.checker import clear, equate, narrow
from avrkit.verify.proof.core.facts import Definition, Facts
from avrkit.verify.proof.core.polynomial import BIT, Poly, Span
from avrkit.verify.proof.hints import Hints
from avrkit.verify.proof.samples import Samples
from avrkit.verify.proof.search import Search

_BITS_TRIED = 12
_CARRIES_TRIED = 100
_GUESSES = 4
_WORK_OF_A_STEP = _WORK_OF_A_DEFINITION = 10


class Lemma(StrEnum):
    NO_CARRY = "no carry"  # A dropped carry is constant, or the wraps of a signed byte cancel.
    CARRY_IS_BIT = "carry is a bit"  # A carry equals an earlier one, such as a sign.
    ZERO_BYTE = "zero byte"  # A byte that is thrown away is zero.
    RANGE = "range"  # A count of carries is 0 or 1.


class Lemmas:
    """The guide of an execution."""

    def __init__(
        self, facts: Facts, samples: Samples, search: Search, hints: Hints, addresses: set[int]
    ) -> None:
        self._facts, self._samples, self._search, self._hints = facts, samples, search, hints
        self._addresses = addresses  # The variables that depend on nothing but addresses.
        self._bits: list[Poly] = []  # Signs and masks, which a later carry may equal.
        self._step = self._pc = -1
        self.unfolded: set[int] = set()
        self.solved = search.solved
        self.origins: dict[int, int] = {}  # The pc at which each variable was made.
        self.open: set[int] = set()  # Dropped carries of which nothing was shown.
        self.shown: Counter[Lemma] = Counter()

    def at_step(self, step: int, pc: int) -> None:
        self._step, self._pc = step, pc
        self._search.budget.spend(_WORK_OF_A_STEP)

    def selecting_by(self, bit: Poly) -> None:
        self._note_bit(bit)

    def before_dividing(self, small: Poly) -> None:
        if small.variables <= self._addresses or self._step not in self._hints.masks:
            return
        for variable in sorted(small.variables):
            x, before = Poly.variable(variable), self._facts.spans[variable]
            low, high = self._samples.span(x)
            if high - low <= 1 < before[1] - before[0]:
                targets = [(low, high)] if low < high else [(low, low + 1), (low - 1, low)]
                if any(self._narrow(variable, target) for target in targets):
                    self.shown[Lemma.RANGE] += 1

    def defined(self, definition: Definition) -> None:
        self._search.budget.spend(_WORK_OF_A_DEFINITION + len(definition.dividend.terms))
        quotient, remainder = definition.quotient, definition.remainder
        new = {remainder} if quotient is None else {quotient, remainder}
        self.origins |= dict.fromkeys(new, self._pc)
        if definition.dividend.variables <= self._addresses:
            self._addresses |= new
            self.unfolded.add(remainder)
        elif quotient is None:
            x = definition.dividend
            if self._is_packing_bits(x) or self._is_masking_a_wrap(x):
                self.unfolded.add(remainder)
        else:
            self._examine(definition, quotient)

    def _is_packing_bits(self, x: Poly) -> bool:
        """Whether it is a shift, which a later one may undo."""
        is_linear = all(len(monomial) <= 1 for monomial in x.terms)
        return is_linear and any(abs(c) > 1 for monomial, c in x.terms.items() if monomial)

    def _is_masking_a_wrap(self, x: Poly) -> bool:
        """Whether it is a signed byte under a mask, whose wrap has yet to cancel."""
        masked = x.variables - self._facts.selectors
        return len(masked) == 1 and masked != x.variables and masked <= self.unfolded

    def _examine(self, definition: Definition, quotient: int) -> None:
        low, high = definition.dividend.span(self._facts.spans)
        is_sign = high - low < 2 * SMALL and len(definition.dividend.variables) == 1
        is_dropped = self._step in self._hints.dropped_carries and definition.divisor == 256
        if (is_dropped or is_sign) and self._settle(quotient):
            self._narrow_remainder(definition)
        elif is_dropped or is_sign:
            # Later sums see through the wrap, so that it can cancel against another.
            self.unfolded.add(definition.remainder)
            self.open.add(quotient)
            if is_sign and self._facts.spans[quotient] == BIT:
                self._note_bit(Poly.variable(quotient))
        if self._step in self._hints.dropped_bytes:
            self._show_zero(definition.remainder)

    def _settle(self, quotient: int) -> bool:
        q = Poly.variable(quotient)
        low, high = self._samples.span(q)
        if low == high and self._narrow(quotient, (low, high)):
            self.shown[Lemma.NO_CARRY] += 1
            return True
        for bit, guess in islice(self._guesses(quotient), _GUESSES if high - low <= 1 else 0):
            argument = self._search.bound(q - guess, (0, 0), sorted(bit.variables))
            if argument is not None and (found := equate(self._facts, q - guess, argument)):
                self.solved[quotient] = found
                self.shown[Lemma.CARRY_IS_BIT] += 1
                return True
        return False

    def _guesses(self, quotient: int) -> Iterator[tuple[Poly, Poly]]:
        """Each recent sign or carry that gives the quotient in all the samples, and how."""
        values = self._samples.values(Poly.variable(quotient))
        bits = self._bits[: -_BITS_TRIED - 1 : -1]
        if np.ptp(values):  # If not, every carry too rare for the samples would match.
            recent = range(quotient - 1, max(quotient - _CARRIES_TRIED, 0), -1)
            bits += (Poly.variable(v) for v in recent if self._facts.spans[v] == BIT)
        for bit in dict.fromkeys(bits):
            for slope in (1, -1):
                offsets = values - slope * self._samples.values(bit)
                if np.ptp(offsets) == 0:
                    yield bit, slope * bit + int(offsets[0])

    def _narrow(self, variable: int, target: Span) -> bool:
        argument = self._search.bound(Poly.variable(variable), target)
        if argument is not None:
            narrow(self._facts, variable, argument)
        return argument is not None

    def _narrow_remainder(self, definition: Definition) -> None:
        narrow(self._facts, definition.remainder, [(definition.remainder, definition.equation)])

    def _show_zero(self, byte: int) -> None:
        x = Poly.variable(byte)
        if self._samples.span(x) == (0, 0):
            clear(self._facts, byte, self._search.expansion(x, 256))
            self.shown[Lemma.ZERO_BYTE] += self._facts.spans[byte] == (0, 0)

    def _note_bit(self, bit: Poly) -> None:
        if bit.variables and bit not in self._bits[-_BITS_TRIED:]:
            self._bits.append(bit)
