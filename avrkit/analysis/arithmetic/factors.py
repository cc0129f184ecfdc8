"""Recognising a byte by the values that it takes over several runs.

Taint cannot name the factors of Karatsuba's products, which depend on many input bytes. But
over 16 random inputs, no two named bytes take the same values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, islice
from typing import NamedTuple

_MOST_DIGIT_SUMS = 1000
_MOST_VECTORS = 20_000  # At one depth. Bounds the search when some factors match nothing.
_WIDEST_DIGIT = 16


class Split(NamedTuple):
    """Two stretches of a number, from bytes `high` and `low`, subtracted or added."""

    high: int
    low: int
    size: int
    is_sum: bool


class Factor(NamedTuple):
    """One byte of a number, or of what `splits` make of it, one after another."""

    name: str
    splits: tuple[Split, ...]
    byte: int

    def __str__(self) -> str:
        marks = "".join("Σ" if split.is_sum else "Δ" for split in reversed(self.splits))
        return f"{marks}{self.name}[{self.byte}]"


@dataclass(frozen=True)
class Vector:
    """A named number, and its value in each run."""

    name: str
    n_bytes: int
    values: Sequence[int]
    splits: tuple[Split, ...] = ()

    def signatures(self) -> dict[bytes, Factor]:
        """Each byte's values over the runs, and which byte that is."""
        rows = [value.to_bytes(self.n_bytes, "little") for value in self.values]
        return {
            bytes(column): Factor(self.name, self.splits, index)
            for index, column in enumerate(zip(*rows, strict=True))
        }

    def differences(self) -> Iterator["Vector"]:
        """What one level of Karatsuba might make of this number, or of a half, a quarter..."""
        for low, size, length in dict.fromkeys(_halvings(0, self.n_bytes)):
            pairs = [
                (x % 256 ** (length - size), y) for x, y in self._stretches(low + size, low, size)
            ]
            ways = [(abs(x - y), x - y, y - x) for x, y in pairs]
            for way in zip(*ways, strict=True):
                yield self._made(Split(low + size, low, size, False), way)
            yield self._made(Split(low + size, low, size, True), list(map(sum, pairs)))

    def digit_sums(self) -> Iterator["Vector"]:
        """The sum of any two digits, as in Blümel et al. (2005), at each width."""
        for size in range(min(self.n_bytes // 2, _WIDEST_DIGIT), 0, -1):
            if self.n_bytes % size == 0:
                for low, high in combinations(range(0, self.n_bytes, size), 2):
                    sums = list(map(sum, self._stretches(high, low, size)))
                    yield self._made(Split(high, low, size, True), sums)

    def _stretches(self, high: int, low: int, size: int) -> list[tuple[int, int]]:
        mask = 256**size - 1
        return [(value >> 8 * high & mask, value >> 8 * low & mask) for value in self.values]

    def _made(self, split: Split, values: Sequence[int]) -> "Vector":
        trimmed = [value % 256**split.size for value in values]
        return Vector(self.name, split.size, trimmed, (*self.splits, split))


def _halvings(start: int, length: int) -> Iterator[tuple[int, int, int]]:
    """(start, size of the low part, length) for a stretch, its halves, and so on down."""
    sizes = {length // 2} if length % 2 == 0 else set()
    if length % 8 == 4 and length > 4:  # An odd number of 32-bit words: the low part has one more.
        sizes.add(length // 2 + 2)
    for size in sorted(sizes):
        yield start, size, length
        yield from _halvings(start, size)
        yield from _halvings(start + size, length - size)


def recognise(
    factors: Sequence[Vector], helpers: Sequence[Vector], pairs: Sequence[tuple[bytes, bytes]]
) -> dict[bytes, list[Factor]]:
    """All that each signature in `pairs` might be, going deeper while any is unknown.

    `helpers` are constants that serve only to find a quotient. What they multiply needs no name.
    """
    known = {x: [factor] for helper in helpers for x, factor in helper.signatures().items()}
    # A byte that never varies, such as one of a fixed modulus, is no difference of anything.
    wanted = {x for pair in pairs if known.keys().isdisjoint(pair) for x in pair if len(set(x)) > 1}

    vectors = list(factors)
    while vectors:
        used = []
        for vector in vectors:
            signatures = vector.signatures()
            # Part of whatever Karatsuba splits again is multiplied as it is. So one that is
            # seen nowhere, or only by a byte that it shares with another, is a dead end.
            if len(wanted & signatures.keys()) >= min(2, vector.n_bytes) or not vector.splits:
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
