"""Recognising a limb by the values that it takes over several runs.

Taint cannot name the factors of Karatsuba's products, which depend on many input limbs. But
over 16 random inputs, no two named limbs take the same values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice
from typing import NamedTuple

from avrkit.machine.chip import Chip

Signature = tuple[int, ...]  # The value of one limb in each run.

_WORD_BYTES = 4  # The rolled kernels split their numbers between words of this size.
_MOST_DIGIT_SUMS = 1000
_MOST_VECTORS = 20_000  # At one depth. Bounds the search when some factors match nothing.
_WIDEST_DIGIT = 16


class Split(NamedTuple):
    """Two stretches of a number, from limbs `high` and `low`, subtracted or added."""

    high: int
    low: int
    size: int
    is_sum: bool


class Factor(NamedTuple):
    """One limb of a number, or of what `splits` make of it, one after another."""

    name: str
    splits: tuple[Split, ...]
    limb: int

    def __str__(self) -> str:
        marks = "".join("Σ" if split.is_sum else "Δ" for split in reversed(self.splits))
        return f"{marks}{self.name}[{self.limb}]"


@dataclass(frozen=True)
class Vector:
    """A named number, and its value in each run."""

    chip: Chip
    name: str
    n_limbs: int
    values: Sequence[int]
    splits: tuple[Split, ...] = ()

    def signatures(self) -> dict[Signature, Factor]:
        """Each limb's values over the runs, and which limb that is."""
        n, n_bytes = self.n_limbs, self.n_limbs * self.chip.limb_bytes
        limbs = self.chip.limbs(b"".join(x.to_bytes(n_bytes, "little") for x in self.values))
        return {tuple(limbs[i::n]): Factor(self.name, self.splits, i) for i in range(n)}

    def differences(self) -> Iterator["Vector"]:
        """What one level of Karatsuba might make of this number, or of a half, a quarter..."""
        word = self.chip.n_limbs(_WORD_BYTES)
        for low, size, length in dict.fromkeys(_halvings(0, self.n_limbs, word)):
            top = self._weight(length - size)
            pairs = [(x % top, y) for x, y in self._stretches(low + size, low, size)]
            ways = [(abs(x - y), x - y, y - x) for x, y in pairs]
            for way in zip(*ways, strict=True):
                yield self._made(Split(low + size, low, size, False), way)
            yield self._made(Split(low + size, low, size, True), list(map(sum, pairs)))

    def digit_sums(self) -> Iterator["Vector"]:
        """The sum of any two digits, as in Blümel et al. (2005), at each width."""
        for size in range(min(self.n_limbs // 2, _WIDEST_DIGIT), 0, -1):
            if self.n_limbs % size == 0:
                for low, high in combinations(range(0, self.n_limbs, size), 2):
                    sums = list(map(sum, self._stretches(high, low, size)))
                    yield self._made(Split(high, low, size, True), sums)

    def _weight(self, limbs: int) -> int:
        return 1 << self.chip.limb_bits * limbs

    def _stretches(self, high: int, low: int, size: int) -> list[tuple[int, int]]:
        bits, mask = self.chip.limb_bits, self._weight(size) - 1
        return [(x >> bits * high & mask, x >> bits * low & mask) for x in self.values]

    def _made(self, split: Split, values: Sequence[int]) -> "Vector":
        weight = self._weight(split.size)
        trimmed = [value % weight for value in values]
        return Vector(self.chip, self.name, split.size, trimmed, (*self.splits, split))


def _halvings(start: int, length: int, word: int) -> Iterator[tuple[int, int, int]]:
    """(start, size of the low part, length) for a stretch, its halves, and so on down."""
    sizes = {length // 2} if length % 2 == 0 else set()
    if length % (2 * word) == word < length:  # An odd number of words: the low part has one more.
        sizes.add((length + word) // 2)
    for size in sorted(sizes):
        yield start, size, length
        yield from _halvings(start, size, word)
        yield from _halvings(start + size, length - size, word)


def recognise(
    factors: Sequence[Vector],
    helpers: Sequence[Vector],
    pairs: Sequence[tuple[Signature, Signature]],
) -> dict[Signature, list[Factor]]:
    """All that each signature in `pairs` might be, going deeper while any is unknown.

    `helpers` are constants that serve only to find a quotient. What they multiply needs no name.
    """
    known = {x: [factor] for helper in helpers for x, factor in helper.signatures().items()}
    # A limb that never varies, such as one of a fixed modulus, is no difference of anything.
    wanted = {x for pair in pairs if known.keys().isdisjoint(pair) for x in pair if len(set(x)) > 1}

    vectors = list(factors)
    while vectors:
        used = []
        for vector in vectors:
            signatures = vector.signatures()
            # Part of whatever Karatsuba splits again is multiplied as it is. So one that is
            # seen nowhere, or only by a limb that it shares with another, is a dead end.
            if len(wanted & signatures.keys()) >= min(2, vector.n_limbs) or not vector.splits:
                used.append(vector)
            for signature in wanted & signatures.keys():
                known.setdefault(signature, []).append(signatures[signature])
        if wanted <= known.keys():
            break
        deeper: Iterator[Vector] = chain.from_iterable(vector.differences() for vector in used)
        if not vectors[0].splits:
            deeper = chain(deeper, *(islice(x.digit_sums(), _MOST_DIGIT_SUMS) for x in factors))
        vectors = list(islice(deeper, _MOST_VECTORS))
    return known
