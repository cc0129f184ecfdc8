"""Finding how a kernel splits its operands, from the limbs that it multiplies.

No list of known splits is tried. The lowest limb of a sum or a difference depends only on the
lowest limb of each part, so every two limbs of a number are combined and looked up among the
factors that have no name yet. A match is then extended upwards, for as long as its limbs are
factors too. What is found may itself be split.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product, takewhile
from operator import mul

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.arithmetic.factors import DIFFERENCE, SUM, Signature, Split, Vector, varies

_MOST_VECTORS = 20_000  # At one depth.
_MOST_SIGN_GUESSES = 16
_TOOM_PARTS = (3, 4)
# Each point as a fraction, which is scaled to keep the value whole.
_TOOM_POINTS = {
    "(1)": (1, 1),
    "(-1)": (-1, 1),
    "(2)": (2, 1),
    "(-2)": (-2, 1),
    "(1/2)": (1, 2),
    "(-1/2)": (-1, 2),
    "(3)": (3, 1),
}

_Limbs = NDArray[np.int64]  # A row for each limb, and a column for each run.


def find_splits(numbers: Sequence[Vector], factors: Collection[Signature]) -> list[Vector]:
    """The numbers, and all that is made of their parts and has its limbs among the factors."""
    found, fresh = list(numbers), list(numbers)
    unnamed = set(filter(varies, factors))
    while fresh:
        unnamed.difference_update(*(vector.signatures for vector in fresh))
        if not unnamed:
            break
        search = _Search(factors, unnamed, numbers[0].chip.limb_bits)
        fresh = _some(map(search.of_two_parts, fresh)) or _some(map(search.evaluations, found))
        found += fresh
    return found


def _some(groups: Iterable[Iterable[Vector]]) -> list[Vector]:
    return list(islice((vector for group in groups for vector in group), _MOST_VECTORS))


class _Search:
    def __init__(self, factors: Collection[Signature], unnamed: set[Signature], bits: int) -> None:
        self.factors, self.mask = factors, (1 << bits) - 1
        signatures = sorted(unnamed)
        self.mixer = np.random.default_rng(0).integers(1 << 40, size=len(signatures[0]))
        self.unnamed: dict[int, list[Signature]] = {}
        for key, signature in zip(self._keys(np.array(signatures)), signatures, strict=True):
            self.unnamed.setdefault(key, []).append(signature)

    def of_two_parts(self, number: Vector) -> Iterator[Vector]:
        """Karatsuba's sums and differences: of halves, or of any two digits."""
        limbs = np.array(number.signatures)
        lows, highs = np.triu_indices(number.n_limbs, 1)
        for mark, weight in ((DIFFERENCE, 1), (SUM, -1)):
            for k, signs in self._matches(limbs[highs] - weight * limbs[lows]):
                low, high = int(lows[k]), int(highs[k])
                weights = [(-weight * sign, sign) for sign in signs]
                yield from self._extended(number, Split(high, low, mark), weights)

    def evaluations(self, number: Vector) -> Iterator[Vector]:
        """Toom's: the parts are a polynomial's coefficients, and it is taken at small points."""
        limbs, n = np.array(number.signatures), number.n_limbs
        for count in _TOOM_PARTS:
            shapes = [
                range(low, low + count * size, size)
                for size in range(1, n)
                for low in range(0, n - (count - 1) * size, size)
            ]
            digits = limbs[np.array(shapes, int).reshape(-1, count)]
            points: dict[range, list[str]] = {}
            for mark, (top, bottom) in _TOOM_POINTS.items():
                powers = [top**k * bottom ** (count - 1 - k) for k in range(count)]
                for k, signs in self._matches(np.einsum("spr,p->sr", digits, powers)):
                    starts, marks = shapes[k], points.setdefault(shapes[k], [])
                    marks += [mark] * (mark not in marks)
                    # Its product has a share in several columns. The points take the places of
                    # the inner coefficients in turn, along the rhombus's upper edges.
                    i = min(len(marks), count - 1)
                    split = Split(starts[i], starts[min(len(marks) - i, count - 1)], mark)
                    weights = [[sign * power for power in powers] for sign in signs]
                    yield from self._evaluated(number, split, starts, weights)

    def _keys(self, limbs: _Limbs) -> list[int]:
        """A hash of each row, which is the same if the limb is negated in any of the runs."""
        keys: list[int] = (np.minimum(limbs & self.mask, -limbs & self.mask) @ self.mixer).tolist()
        return keys

    def _matches(self, limbs: _Limbs) -> Iterator[tuple[int, tuple[int, ...]]]:
        """The rows that are an unnamed factor, with the sign that each run must give them.

        That covers x - y, y - x and |x - y|. Where a limb is its own negative, both are tried.
        """
        for k, key in enumerate(self._keys(limbs)):
            for signature in self.unnamed.get(key, ()):
                pairs = zip(limbs[k].tolist(), signature, strict=True)
                options = [[s for s in (1, -1) if s * x & self.mask == y] for x, y in pairs]
                yield from ((k, signs) for signs in islice(product(*options), _MOST_SIGN_GUESSES))

    def _extended(
        self, number: Vector, split: Split, weights: Sequence[Sequence[int]]
    ) -> Iterator[Vector]:
        """Both parts go on for as long as they can. Then either may go on alone."""
        high, low, end = split.high, split.low, number.n_limbs

        def made(low_stop: int, high_stop: int) -> Vector:
            return _combined(number, split, (range(low, low_stop), range(high, high_stop)), weights)

        room = min(high - low, end - high)
        both = self._multiplied(made(low + room, high + room), room)
        yield self._trimmed(made(low + both, high + both))
        for stop in range(low + both + 1, self._stop(made(high, high + both), low, high)):
            yield self._trimmed(made(stop, high + both))
        for stop in range(high + both + 1, self._stop(made(low + both, end), high, end)):
            yield self._trimmed(made(low + both, stop))

    def _evaluated(
        self, number: Vector, split: Split, starts: range, weights: Sequence[Sequence[int]]
    ) -> Iterator[Vector]:
        """The top part may be shorter or longer than the others. Take the length that fits best."""
        parts = [range(start, start + starts.step) for start in starts[:-1]]
        stops = range(starts[-1] + 1, min(starts.stop + len(starts), number.n_limbs) + 1)
        tried = [_combined(number, split, (*parts, range(starts[-1], x)), weights) for x in stops]
        yield self._trimmed(max(tried, key=self._fit))

    def _multiplied(self, vector: Vector, most: int) -> int:
        """How many of its limbs, from the lowest, are factors."""
        return len(list(takewhile(self.factors.__contains__, vector.signatures[:most])))

    def _fit(self, vector: Vector) -> int:
        return sum(x in self.factors for x in vector.signatures if varies(x))

    def _stop(self, vector: Vector, start: int, stop: int) -> int:
        """One beyond the furthest that the part from `start` might stop."""
        return start + self._multiplied(vector, stop - start) + 1

    def _trimmed(self, vector: Vector) -> Vector:
        """Without its top limb, a carry or a sign, unless that is a factor too."""
        if vector.signatures[-1] in self.factors:
            return vector
        return replace(vector, n_limbs=vector.n_limbs - 1)


def _combined(
    number: Vector, split: Split, parts: tuple[range, ...], weights: Sequence[Sequence[int]]
) -> Vector:
    """The sum of the parts under each run's weights, with one more limb than the longest."""
    runs = zip(weights, *map(number.part, parts), strict=True)
    values = [sum(map(mul, weight, digits)) for weight, *digits in runs]
    n_limbs = max(map(len, parts)) + 1
    return Vector(number.chip, number.name, n_limbs, values, (*number.splits, split), parts)
