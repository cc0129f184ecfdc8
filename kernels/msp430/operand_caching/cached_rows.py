"""Product scanning with MAC over bands of the rhombus, with the factors cached in registers.

Here a *row* is a band of the rhombus in which no column has more than e products. It is summed by
columns, onto whatever earlier rows left in z. A digit is loaded when the row first needs it and
given up after its last product. The two caching methods differ only in how they cut the rhombus
into rows, and in what they keep from one row to the next.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby

from avrkit.targets.msp430.builder.asm import Asm, load
from avrkit.targets.msp430.builder.sums import SavedCarry
from avrkit.targets.msp430.builder.words import Cell, Digit, Reg, Word

from ..common.columns import Columns, Pair, column
from ..common.rows import digit_count

# By the words in a digit. Of twelve registers, the pointers take four and the carries two.
LARGEST_CACHE = {1: 3, 2: 1}


class CachedRows:
    """z, as the rows are added to it."""

    def __init__(self, asm: Asm, e: int | None) -> None:
        self.asm, self.w = asm, asm.digit_words
        self.e = digit_count("e", e, LARGEST_CACHE[self.w], LARGEST_CACHE[self.w])
        with asm.phase("set up"):
            self._total = Columns(asm)
        self.z = asm.buffer("z")
        self.a, self.b = (self._total.unit.digits(asm.buffer(name)) for name in "ab")
        self._cache: dict[Word, Reg] = {}
        self._written: set[Cell] = set()

    def cut(self, row_of: Callable[[int, int], int]) -> list[list[Pair]]:
        """Put each a[i] * b[j] in row `row_of(i, j)`, in the order of product scanning."""
        n = len(self.a)
        pairs = [pair for k in range(2 * n - 1) for pair in column(k, n)]
        numbers = sorted({row_of(*pair) for pair in pairs})
        return [[pair for pair in pairs if row_of(*pair) == number] for number in numbers]

    def add(self, row: Sequence[Pair], keep: Collection[Digit] = ()) -> None:
        """z += the row's products. The digits in `keep` stay in the cache.

        The new z must end one digit above the row's last column, and the old z below that column.
        """
        asm, w = self.asm, self.w
        carry = None  # Until the row meets words of z that earlier rows wrote.
        columns = [(k, list(pairs)) for k, pairs in groupby(row, sum)]
        for number, (k, pairs) in enumerate(columns):
            with asm.phase("column", k):
                later = [pair for _, each in columns[number + 1 :] for pair in each]
                wanted = {*self._words(later), *(word for digit in keep for word in digit)}
                self._fetch(self._words(pairs), wanted)
                self._total.add(pairs, *map(self._cached, (self.a, self.b)))
                for word in [word for word in self._cache if word not in wanted]:
                    asm.release(self._cache.pop(word))
                cells = self.z[w * k : w * (k + 1 if later else k + 2)]
                if carry is None and self._written.intersection(cells):
                    carry = SavedCarry(asm, "carry of z")
                for cell in cells:
                    if carry and cell not in self._written:
                        asm.mov(0, cell)
                self._written.update(cells)
                (self._total.shift if later else self._total.finish)(cells, carry)

    def _words(self, pairs: Sequence[Pair]) -> list[Word]:
        return [word for i, j in pairs for word in (*self.a[i], *self.b[j])]

    def _fetch(self, needed: Sequence[Word], wanted: Collection[Word]) -> None:
        """Load what a later column wants too. A word that is used once is read where it is."""
        for word in needed:
            has_room = len(self._cache) < 2 * self.e * self.w
            if isinstance(word, Cell) and word in wanted and word not in self._cache and has_room:
                (self._cache[word],) = load(self.asm, [word])

    def _cached(self, digits: Sequence[Digit]) -> list[Digit]:
        return [[self._cache.get(word, word) for word in digit] for digit in digits]
