"""`Lemmas`: guessing, as the program runs, what each dropped carry is. Nothing here is trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import islice

import numpy as np

from avrkit.verify.proof.branches import Branches
from avrkit.verify.proof.core.arithmetic import SMALL
from avrkit.verify.proof.core.checker import Argument, Cases, clear, equate, narrow, propagate
from avrkit.verify.proof.core.facts import Definition, Stuck
from avrkit.verify.proof.core.paths import Meeting, Path
from avrkit.verify.proof.core.polynomial import BIT, Poly, Span
from avrkit.verify.proof.hints import Hint, Hints
from avrkit.verify.proof.samples import Samples
from avrkit.verify.proof.search import Search

MAX_STEPS = 150_000  # Of one execution. The proof of a longer one would need gigabytes.
_FEW_SAMPLES = 8
_BITS_TRIED = 12
_CARRIES_TRIED = 100
_GUESSES = 4
_STEPS_TO_ZERO = 300  # For a byte that is kept, and so is more likely only to be rarely nonzero.
_MOST_WRAPS = 3
_WORK_OF_A_STEP = _WORK_OF_A_DEFINITION = 10


class Lemma(StrEnum):
    NO_CARRY = "no carry"  # A dropped carry is constant, or the wraps of a signed byte cancel.
    CARRY_IS_BIT = "carry is a bit"  # A carry equals an earlier one, such as a sign.
    ZERO_BYTE = "zero byte"  # A byte is zero, as the low ones of Montgomery's sum are.
    RANGE = "range"  # A count of carries is 0 or 1.
    ONE_WAY = "one way"  # No run takes one arm of a branch.


class Lemmas:
    """The guide of an execution."""

    def __init__(
        self,
        path: Path,
        samples: Samples,
        search: Search,
        hints: Hints,
        branches: Branches,
        addresses: set[int],
        base: int,
    ) -> None:
        self._path, self._facts, self._branches = path, path.facts, branches
        self._samples, self._search, self._hints = samples, search, hints
        self._addresses = addresses  # The variables that depend on nothing but addresses.
        self._base = base  # Of a number's limbs.
        self._bits: list[Poly] = []  # Signs and masks, which a later carry may equal.
        self._steps, self._pc, self._hint = 0, -1, Hint()
        self._visits: dict[int, int] = {}
        self._wraps: dict[frozenset[int], Definition] = {}  # Of open carries, by their variables.
        self._dropped_in_arms: set[int] = set()  # Carries, to be examined once they are joined.
        self.unfolded: set[int] = set()
        self.solved = search.solved
        self.origins: dict[int, int] = {}  # The pc at which each variable was made.
        self.open: set[int] = set()  # Dropped carries of which nothing was shown.
        self.shown: Counter[Lemma] = Counter()

    def at_step(self, pc: int) -> None:
        visit = self._visits[pc] = self._visits.get(pc, -1) + 1
        self._steps, self._pc, self._hint = self._steps + 1, pc, self._hints.at(pc, visit)
        self._search.budget.spend(_WORK_OF_A_STEP)
        if self._steps > MAX_STEPS:
            raise Stuck(f"the prover has followed {MAX_STEPS:,} instructions, which is its limit")

    def carrying_into(self, registers: Sequence[int]) -> None:
        self._hint = self._hint._replace(drops_carry=self._hint.dropped.issuperset(registers))

    def before_branching(self, bit: Poly) -> None:
        if not self._branches.may_depend or self._path.open_joins or len(bit.variables) > 1:
            return
        # If no sample goes one of the ways, then perhaps no run does.
        low, high = self._samples.span(Poly.variable(variable := min(bit.variables)))
        if low == high and self._narrow(variable, (low, high)):
            self.shown[Lemma.ONE_WAY] += 1
        elif variable not in self._facts.conditions | self._facts.selectors:
            self._match(variable)  # As in C, where `sum < x` recovers a carry.

    def meeting(self) -> Meeting | None:
        return self._branches.meeting(self._pc, self._path.open_joins)

    def assumed(self, variable: int, value: int) -> None:
        self._samples.keep(variable, value)
        # A flag may be made of other bits, as Z is after a chain. See which of them it fixes.
        facts, waiting = self._facts, [variable]
        for bit in waiting:
            if (definition := facts.definitions.get(bit)) and definition.quotient is None:
                for other in sorted(definition.dividend.variables, reverse=True):
                    if facts.spans[other] == BIT:
                        narrow(facts, other, Cases(other, {}))
                        propagate(facts, other)
                    if facts.spans[other] in ((0, 0), (1, 1)) and other not in waiting:
                        waiting.append(other)

    def joining(self, carries: Poly) -> None:
        made = [variable for variable in sorted(carries.variables) if variable in self.origins]
        self._pc = self.origins[made[-1]] if made else self._pc
        self._hint = Hint(drops_carry=not self._dropped_in_arms.isdisjoint(made))

    def selecting_by(self, bit: Poly) -> None:
        self._note_bit(bit)

    def before_dividing(self, small: Poly) -> None:
        if small.variables <= self._addresses or not self._hint.makes_mask:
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
        is_dropped = self._hint.drops_carry and definition.divisor == self._base
        if self._path.open_joins:  # Little holds of it in the runs that avoid the arm.
            if is_dropped:
                self._dropped_in_arms.add(quotient)
            if is_dropped or is_sign:
                self.unfolded.add(definition.remainder)
            return
        self._settle_carry_beside_mask(definition.dividend)
        if is_dropped and self._hint.drops_byte and self._show_zero(definition.remainder):
            # The instruction says only that two bytes are equal.
            narrow(self._facts, quotient, [(quotient, definition.equation)])
            self._search.solve_if_fixed(definition)
            return
        if self._hint.takes_sign and self._match_wrap(definition, quotient):
            return
        # A byte within a chain needs no lemma, however small. Nor does one that may wrap.
        hint = self._hint
        is_within_chain = not (is_dropped or hint.drops_byte or hint.makes_mask)
        is_needed = definition.divisor != self._base or not (is_within_chain or hint.may_wrap)
        if (is_dropped or is_sign) and self._settle(quotient, is_needed):
            self._narrow_remainder(definition)
        elif is_dropped or is_sign:
            # Later sums see through the wrap, so that it can cancel against another. But the low
            # byte of a product, such as Montgomery's quotient, is a number in its own right.
            wraps_little = self._facts.spans[quotient][1] < _MOST_WRAPS
            if self._hint.may_wrap or (wraps_little and not self._hint.multiplies):
                self.unfolded.add(definition.remainder)
            self.open.add(quotient)
            self._wraps[frozenset(definition.dividend.variables)] = definition
            if is_sign and self._facts.spans[quotient] == BIT:
                self._note_bit(Poly.variable(quotient))
        self._show_zero(definition.remainder)

    def _settle_carry_beside_mask(self, total: Poly) -> None:
        """A masked negation leaves its mask's bit as the borrow, and the next chain may use that.

        To the core, that borrow is the mask's bit and a carry. The carry has to be shown zero.
        """
        unmasked = total.variables - self._facts.selectors
        if unmasked != total.variables and len(unmasked) == 3:  # Two bytes, and that carry.
            carry = max(unmasked)
            if self._facts.spans[carry] == BIT:
                self._show_constant(carry)

    def _settle(self, quotient: int, is_needed: bool) -> bool:
        """Looks nearby; and then, if a lemma is needed, through the whole program.

        A constant comes first. To equal another carry says less, if nothing is known of that one.
        """
        for show in (self._show_constant, self._show_bit):
            with self._search.nearby():
                if show(quotient):
                    return True
            if is_needed and show(quotient):
                return True
        return False

    def _show_constant(self, quotient: int) -> bool:
        low, high = self._samples.span(Poly.variable(quotient))
        constants = [low] * (low == high)
        if len(self._samples) < _FEW_SAMPLES and self._facts.has_assumptions:
            constants = list(dict.fromkeys([*constants, *self._facts.spans[quotient]]))
        if any(self._narrow(quotient, (value, value)) for value in constants):
            self.shown[Lemma.NO_CARRY] += 1
            return True
        return False

    def _show_bit(self, quotient: int) -> bool:
        low, high = self._samples.span(Poly.variable(quotient))
        return high - low <= 1 and not self._hint.may_wrap and self._match(quotient)

    def _match(self, quotient: int) -> bool:
        """Whether it is shown to equal an earlier bit."""
        for guess in islice(self._guesses(quotient), _GUESSES):
            zero, bits = Poly.variable(quotient) - guess, sorted(guess.variables)
            if self._equate(quotient, guess, self._search.bound(zero, (0, 0), bits)):
                return True
        return False

    def _match_wrap(self, doubled: Definition, quotient: int) -> bool:
        """A byte that holds a signed sum is negative just when that sum has wrapped.

        That is so if the sum fits, in which case the quotient of its double has two values.
        """
        wrap = self._wraps.get(frozenset(doubled.dividend.variables))
        if wrap is None or wrap.quotient is None:
            return False
        if (offset := (2 * wrap.dividend - doubled.dividend).constant) is None:
            return False
        carry = Poly.variable(wrap.quotient)
        gap = self._samples.span(Poly.variable(quotient) - carry)[0]
        most = 2 * gap + offset // self._base
        if not self._narrow(quotient, (most - 1, most)):
            return False
        steps = [(quotient, doubled.equation), (max(wrap.dividend.variables), wrap.equation)]
        low, high = self._facts.spans[wrap.quotient]
        cases = Cases(wrap.quotient, dict.fromkeys(range(low, high + 1), steps))
        return self._equate(quotient, carry + gap, cases)

    def _equate(self, quotient: int, guess: Poly, argument: Argument | None) -> bool:
        zero = Poly.variable(quotient) - guess
        if argument is None or (found := equate(self._facts, zero, argument)) is None:
            return False
        self.solved[quotient] = found
        self.shown[Lemma.CARRY_IS_BIT] += 1
        return True

    def _guesses(self, quotient: int) -> Iterator[Poly]:
        """Each recent sign or carry that gives the quotient in all the samples, and how."""
        values = self._samples.values(Poly.variable(quotient))
        bits = self._bits[: -_BITS_TRIED - 1 : -1]
        if np.ptp(values):  # If not, every carry too rare for the samples would match.
            recent = range(quotient - 1, max(quotient - _CARRIES_TRIED, 0), -1)
            bits += (Poly.variable(v) for v in recent if self._facts.spans[v] == BIT)
        for bit in dict.fromkeys(bit for bit in bits if max(bit.variables) < quotient):
            for slope in (1, -1):
                offsets = values - slope * self._samples.values(bit)
                if np.ptp(offsets) == 0:
                    yield slope * bit + int(offsets[0])

    def _narrow(self, variable: int, target: Span) -> bool:
        argument = self._search.bound(Poly.variable(variable), target)
        if argument is not None:
            self._search.narrow(variable, argument)
        return argument is not None

    def _narrow_remainder(self, definition: Definition) -> None:
        narrow(self._facts, definition.remainder, [(definition.remainder, definition.equation)])

    def _show_zero(self, byte: int) -> bool:
        """As Montgomery's quotient makes the low bytes, which a kernel may store or use again."""
        x = Poly.variable(byte)
        if self._facts.spans[byte] != (0, 0) == self._samples.span(x):
            most_steps = None if self._hint.drops_byte else _STEPS_TO_ZERO
            clear(self._facts, byte, self._base, self._search.expansion(x, self._base, most_steps))
            if self._facts.spans[byte] == (0, 0):
                self.shown[Lemma.ZERO_BYTE] += 1
                return True
        return False

    def _note_bit(self, bit: Poly) -> None:
        if bit.variables and bit not in self._bits[-_BITS_TRIED:]:
            self._bits.append(bit)
