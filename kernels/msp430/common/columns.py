"""Columns with MAC: the multiplier itself sums the products of a column.

A *digit* is what the multiplier takes: one word, or two with `multiplier=32`. It sums two digits,
and SUMEXT holds the carry of the last MAC only, so a register counts those carries. When a column
ends, the sum moves down a digit:

    z[k] := RESLO        RESLO := RESHI        RESHI := the count
"""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm, load, store
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import SavedCarry, Sum
from avrkit.targets.msp430.builder.words import WORD_BITS, Cell, Digit, Reg, Word, largest

from .rows import rewind

Pair = tuple[int, int]  # (i, j) stands for the product of digit i of a and digit j of b.


def column(k: int, n: int) -> list[Pair]:
    """The products with i + j = k, from the lowest i up."""
    return [(i, k - i) for i in range(n) if 0 <= k - i < n]


class Columns:
    """The sum in the multiplier. It takes a register, and one more while it counts. Changes C."""

    def __init__(self, asm: Asm) -> None:
        self.asm = asm
        self.unit = Multiplier(asm, accumulates=True)
        self._digit_bits = WORD_BITS * self.unit.width
        self.clear()

    def clear(self) -> None:
        """Start a new sum. That costs nothing, since its first product will be by MPY."""
        self.bound = 0
        self._count: Reg | None = None
        self._held: int | None = None  # The i for which digit i of a is waiting in MAC.
        self._has_carry = False

    def add(self, pairs: Sequence[Pair], a: Sequence[Digit], b: Sequence[Digit]) -> None:
        """Add a column's products, starting with that whose first factor is already in place."""
        others = [pair for pair in pairs if pair[0] != self._held]
        if len(others) * self.unit.width > 2:
            rewind(self.asm, a[others[0][0]][0])
        for i, j in [pair for pair in pairs if pair not in others] + others:
            if i != self._held:
                self.unit.hold(a[i], accumulate=self.bound > 0)
                self._held = i if self.bound else None
            self._count_carry()  # That of the product before, which has had time to finish.
            self.unit.times(b[j])
            self.bound += largest(a[i]) * largest(b[j])
            self._has_carry = self.bound >> 2 * self._digit_bits > 0

    def take(self, end: int) -> Sum:
        """Move the whole sum to registers, as a `Sum` of at most `end` words."""
        total = Sum(self.asm, end)
        if self.bound:
            words = load(self.asm, self.unit.result) + self._counted()
            total.adopt(0, words, self.bound)
        self.clear()
        return total

    def shift(self, z: Sequence[Cell], carry: SavedCarry | None = None) -> None:
        """Move the low digit to z, or add it there with a carry. The rest moves down."""
        w = self.unit.width
        self._put(z, carry)
        words: list[Word] = [*self.unit.result[w:], *self._counted(), *[0] * w]
        store(self.asm, words[: 2 * w], self.unit.result)
        self.bound >>= self._digit_bits

    def finish(self, z: Sequence[Cell], carry: SavedCarry | None = None) -> None:
        """Move the whole sum to z, which it must fit. So the last MAC has no carry."""
        self._put(z, carry, is_last=True)
        self.asm.release(self._count or 0)
        self.clear()

    def _put(self, z: Sequence[Cell], carry: SavedCarry | None, is_last: bool = False) -> None:
        result = self.unit.result[: len(z)]
        if self.unit.width == 2:  # While the product is not ready, point at its low words.
            self.unit.aim(result[0])
        if carry is None:
            store(self.asm, result, z)
        else:
            carry.add(result, z, is_last)

    def _count_carry(self) -> None:
        if self._has_carry and self._count:
            self.asm.add(self.unit.carry, self._count)
        elif self._has_carry:
            self._count = self.asm.take("carries")
            self.asm.mov(self.unit.carry, self._count)
        self._has_carry = False

    def _counted(self) -> list[Reg]:
        """The count, if there can be one. Its register is then the caller's."""
        self._count_carry()
        count, self._count = self._count, None
        return [count] if count else []
