"""Columns with MAC: the multiplier itself sums the products of a column.

A *digit* is what the multiplier takes: one word, or two with `multiplier=32`. It sums two digits,
and SUMEXT holds the carry of the last MAC only, so a register counts those carries. When a column
ends, the sum moves down a digit:

    z[k] := RESLO        RESLO := RESHI        RESHI := the count
"""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm, add, store
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import SavedCarry
from avrkit.targets.msp430.builder.words import WORD_BITS, Cell, Digit, Word, largest

from .rows import rewind

Pair = tuple[int, int]  # (i, j) stands for the product of digit i of a and digit j of b.


def column(k: int, n: int) -> list[Pair]:
    """The products with i + j = k, from the lowest i up."""
    return [(i, k - i) for i in range(n) if 0 <= k - i < n]


class Columns:
    """The sum in the multiplier. It takes two registers. Every method changes C."""

    def __init__(self, asm: Asm) -> None:
        self.asm = asm
        self.unit = Multiplier(asm, accumulates=True)
        self._count = asm.take("carries")
        self._digit_bits = WORD_BITS * self.unit.width
        self.clear()

    def clear(self) -> None:
        """Start a new sum. That costs nothing, since its first product will be by MPY."""
        self.bound = 0
        self._held: int | None = None  # The i for which digit i of a is waiting in MAC.
        self._is_counting = self._has_carry = False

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

    def read(self) -> list[Word]:
        """The sum's words: two digits, then the count if there can be one."""
        self._count_carry()
        return [*self.unit.result, *[self._count] * self._is_counting]

    def shift(self, z: Sequence[Cell], carry: SavedCarry | None = None) -> None:
        """Move the low digit to z, or add it there with a carry. The rest moves down."""
        w = self.unit.width
        self._put(z, carry)
        words = [*self.read()[w:], *[0] * w]
        store(self.asm, words[:w], self.unit.result[:w])
        for word, port in zip(words[w:], self.unit.result[w:], strict=False):
            self.asm.mov(word, port)
        self.bound >>= self._digit_bits
        self._is_counting = False

    def finish(self, z: Sequence[Cell], carry: SavedCarry | None = None) -> None:
        """Move the whole sum to z, which it must fit. So the last MAC has no carry."""
        self._put(z, carry)
        self.clear()

    def _put(self, z: Sequence[Cell], carry: SavedCarry | None) -> None:
        result = self.unit.result[: len(z)]
        if self.unit.width == 2:  # While the product is not ready, point at its low words.
            self.unit.aim(result[0], keep_carry=False)
        if carry is None:
            store(self.asm, result, z)
            return
        with carry.resumed():
            add(self.asm, result, z, with_carry=True)

    def _count_carry(self) -> None:
        if self._has_carry:
            (self.asm.add if self._is_counting else self.asm.mov)(self.unit.carry, self._count)
            self._is_counting, self._has_carry = True, False
