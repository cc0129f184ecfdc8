"""What a fold adds where, worked out on integers. folds.py emits the instructions.

The result has n bytes, and R = 256^n. Each byte of the input has a *weight*, such as 256^k. That
is replaced by a congruent weight below R, in signed digits: for P-224, 256^28 becomes 256^12 - 1.
Each digit adds or subtracts a multiple of the byte in one column. The sum of the columns may still
be a little outside the range from 0 to R, and there are two ways to bring it in.

`TopFirst` needs one pass, and a modulus that leaves *slack*, as 2^255 - 19 leaves a bit. It sums
the top columns first, and folds their bits from 2^k up into the lowest columns. Then the slack has
room for the carry from below.

`TwoFolds` needs no slack. The columns sum to r + c R, with a small c. With D = R mod p, the *first
fold* adds c D to r. That may overflow once more, and then the *second fold* adds D.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from avrkit.targets.avr.builder.words import (
    MOST_REPEATS,
    Bounds,
    Entry,
    Value,
    bounds,
    constant,
    multiples,
)

_ADD_CYCLES, _MULTIPLY_CYCLES = 3, 7  # Roughly, for one byte from memory.
_MOST_TOP_BYTES = 3
_MOST_TRIES = 20

Digits = Mapping[int, int]  # Those that are not zero, by column. Each is from -255 to 255.


@dataclass(frozen=True)
class TopFirst:
    """The columns from `start` up, plus `offset`, sum to u = m 2^split + rest, where m >= 0.

    The result is the other columns, plus rest 256^start + m e + `correction`.
    """

    start: int
    offset: int
    most: int  # Of u.
    split: int
    e: int  # Congruent to 2^split 256^start.
    correction: int  # It takes the offset off again.


@dataclass(frozen=True)
class TwoFolds:
    """The columns and `offset`, which is a multiple of p, sum to r + c R. c has only one sign."""

    offset: list[Entry]
    c: Bounds
    d: int

    @property
    def most_added(self) -> int:
        """The most that the first fold adds or subtracts."""
        return max(self.c.most, -self.c.least) * self.d


def plan_fold(entries: list[Entry], n: int, modulus: int) -> TopFirst | TwoFolds | None:
    """How to bring the entries' sum into range, if either way will."""
    return _top_first(entries, n, modulus) or _two_folds(entries, n, modulus)


def _top_first(entries: list[Entry], n: int, modulus: int) -> TopFirst | None:
    """With the fewest top columns that will do, if a few will."""
    length = modulus.bit_length()
    k = max(length - (modulus < 3 << length >> 2), 8 * n - 8)  # 2^k is nearest to p, if p is long.
    e = min((2**k % modulus, 2**k % modulus - modulus), key=abs)
    for start in reversed(range(max(1, n - _MOST_TOP_BYTES), n) if k < 8 * n else ()):
        split = k - 8 * start
        top = bounds([entry for entry in entries if entry.column >= start], start)
        low = bounds(entry for entry in entries if entry.column < start)
        margin = 0  # This much of the top is not folded, so that the result cannot be negative.
        for _ in range(_MOST_TRIES):
            m = [(each - margin) >> split for each in top]
            least, most = sorted(each * e for each in m)
            if low.least + least + (margin << 8 * start) < 0:
                margin = -((low.least + least) >> 8 * start)
            elif low.most + most + (margin + 2**split - 1 << 8 * start) < 256**n:
                lift = max(0, -m[0])
                offset = (lift << split) - margin
                correction = (margin << 8 * start) - lift * e
                return TopFirst(start, offset, top.most + offset, split, e, correction)
    return None


def _two_folds(entries: list[Entry], n: int, modulus: int) -> TwoFolds | None:
    r, d = 256**n, 256**n % modulus
    least, most = bounds(entries)
    if least >= -r and most < r:  # A difference: c is 0 or -1. D < R / 2, so that always works.
        return TwoFolds([], Bounds(least // r, 0), d)
    times = max(0, -(least // (r - d)))
    offset = constants(times, n) + constants(-times * d)
    plan = TwoFolds(offset, Bounds(0, (most + times * (r - d)) // r), d)
    return plan if plan.most_added + d <= r else None  # So that the second fold cannot overflow.


def spread(value: Value, digits: Digits, at: int = 0) -> list[Entry]:
    """The entries of value * digits * 256^at."""
    return [entry for k, digit in digits.items() for entry in multiples(at + k, digit, value)]


def constants(number: int, at: int = 0) -> list[Entry]:
    return [constant(at + k, digit) for k, digit in signed_digits(number).items()]


def cheapest_digits(weight: int, n: int, modulus: int) -> Digits:
    """At most n digits, which make up a number that is congruent to the weight."""
    choices = (weight, weight % modulus, weight % modulus - modulus)
    return min((signed_digits(w, n) for w in choices if abs(w) < 256**n), key=digit_cycles)


@lru_cache(maxsize=4096)
def signed_digits(number: int, n: int | None = None) -> Digits:
    """The cheapest digits of a number. If it is between -256^n and 256^n, at most n of them."""
    n = number.bit_length() // 8 + 2 if n is None else n
    # The cheapest way to each rest, of which there are at most two. Its cycles come first.
    ways: dict[int, tuple[int, dict[int, int]]] = {number: (0, {})}
    for column in range(n):
        earlier, ways = ways, {}
        for rest, (cycles, digits) in earlier.items():
            for digit in (rest % 256, rest % 256 - 256) if rest % 256 else (0,):
                above, cost = (rest - digit) // 256, cycles + _cycles(abs(digit))
                if above not in ways or cost < ways[above][0]:
                    ways[above] = cost, digits | {column: digit} if digit else digits
    return ways[0][1]


def digit_cycles(digits: Digits) -> int:
    """Roughly what it costs to add a byte times these."""
    return sum(_cycles(abs(digit)) for digit in digits.values())


def _cycles(size: int) -> int:
    return _ADD_CYCLES * size if size <= MOST_REPEATS else _MULTIPLY_CYCLES
