"""What a fold adds where, worked out on integers. folds.py emits the instructions.

The result has n bytes. Let R = 256^n, and D = R mod p.

1. Each byte of the input has a *weight*, such as 256^k. That is replaced by a congruent weight
   below R, in signed digits: for P-224, 256^28 becomes 256^12 - 1. Each digit adds or subtracts a
   multiple of the byte in one column, and the columns are summed a *word* at a time.
2. That leaves r + c R, with a small c. The *first fold* adds c D to r.
3. That may overflow once more, and then the *second fold* adds D.

Nothing is ever negative, so no sign need be extended. A word that might be starts with a *bias* on
top, which the next word subtracts. And where D has a negative digit, the first fold adds the
complement of c in place of subtracting c. The last bias and the complements add a constant too
much, which step 1 has subtracted beforehand.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from avrkit.targets.avr.builder.memory import Byte
from avrkit.targets.avr.builder.misuse import misuse

WORD_BYTES = 4
MOST_REPEATS = 2  # Up to this, it is quicker to add a byte again than to multiply it.
_ADD_CYCLES, _MULTIPLY_CYCLES = 3, 7  # Roughly, for one byte from memory.

Digits = dict[int, int]  # Those that are not zero, by column. Each is from -255 to 255.


class Entry(NamedTuple):
    """A multiple of one byte, in one column of a word."""

    column: int
    times: int
    byte: Byte


@dataclass(frozen=True)
class Word:
    """The sum of the entries, the last word's carry and the bias, less the constant."""

    start: int
    n_bytes: int
    entries: list[Entry]
    constant: int
    bias: int
    carry_bytes: int  # How many more bytes the sum may need. They are its carry, with the bias.


@dataclass(frozen=True)
class Plan:
    words: list[Word]
    d: int
    d_digits: Digits

    @property
    def most_added(self) -> int:
        """The most that the first fold adds."""
        return _all_ones(self.words[-1].carry_bytes) * _magnitude(self.d_digits)


def plan_fold(places: list[tuple[Byte, int, int]], n: int, modulus: int) -> Plan:
    """For the sum of byte * times * 256^at, over each (byte, times, at) of `places`."""
    columns: list[dict[Byte, int]] = [{} for _ in range(n)]
    for byte, digits in _weights(places, n, modulus).items():
        for column, digit in digits.items():
            columns[column][byte] = digit
    d = 256**n % modulus
    d_digits = _signed_digits(d, n)
    negative_part = (_magnitude(d_digits) - d) // 2

    bias = carry_bytes = 0
    while True:  # The constant depends on the last word's carry, and may in turn enlarge it.
        constant = bias * d + _all_ones(carry_bytes) * negative_part
        plan = Plan(_words(columns, constant, bias, carry_bytes), d, d_digits)
        if plan.most_added + d >= 256**n:
            raise misuse(
                f"fold needs 2^{8 * n} mod p to be small, but it has {d.bit_length()} bits, where "
                f"about {max(0, 8 * (n - plan.words[-1].carry_bytes))} would do. For such a "
                "modulus, use Montgomery's reduction."
            )
        last = plan.words[-1]
        if (last.bias, last.carry_bytes) == (bias, carry_bytes):
            return plan
        bias, carry_bytes = last.bias, last.carry_bytes


def _weights(places: list[tuple[Byte, int, int]], n: int, modulus: int) -> dict[Byte, Digits]:
    """The cheapest digits for each byte. One that has several places is added only once."""
    weights: dict[Byte, int] = {}
    for byte, times, at in places:
        power = 256**at if 0 <= at < n else pow(256, at, modulus)
        weights[byte] = weights.get(byte, 0) + times * power

    def cheapest(weight: int) -> Digits:
        choices = (weight, weight % modulus, weight % modulus - modulus)
        return min((_signed_digits(w, n) for w in choices if abs(w) < 256**n), key=_cycles)

    return {byte: cheapest(weight) for byte, weight in weights.items()}


def _signed_digits(number: int, n: int) -> Digits:
    """The cheapest n digits that make up a number between -256^n and 256^n."""

    @cache
    def from_column(column: int, rest: int) -> Digits:
        if rest == 0:
            return {}
        if rest % 256 == 0:
            return from_column(column + 1, rest // 256)
        choices = (
            {column: digit} | from_column(column + 1, above)
            for digit in (rest % 256, rest % 256 - 256)
            if abs(above := (rest - digit) // 256) < 256 ** (n - 1 - column)
        )
        return min(choices, key=_cycles)

    return from_column(0, number)


def _cycles(digits: Digits) -> int:
    sizes = map(abs, digits.values())
    return sum(_ADD_CYCLES * size if size <= MOST_REPEATS else _MULTIPLY_CYCLES for size in sizes)


def _words(
    columns: list[dict[Byte, int]], constant: int, last_bias: int, last_carry_bytes: int
) -> list[Word]:
    """The last word gets at least the bias and the carry bytes that the constant was made for."""
    words = []
    bias = most_carried = 0
    for start in range(0, len(columns), WORD_BYTES):
        own = columns[start : start + WORD_BYTES]
        entries = [
            Entry(column, times, byte)
            for column, multiples in enumerate(own)
            for byte, times in multiples.items()
        ]
        size, is_last = 256 ** len(own), start + len(own) == len(columns)
        subtracted = bias + (constant >> 8 * start) % size
        extremes = [255 * entry.times << 8 * entry.column for entry in entries]
        least = sum(each for each in extremes if each < 0) - subtracted
        bias = max(-(least // size), last_bias * is_last)
        most_carried = bias + (most_carried + sum(each for each in extremes if each > 0)) // size
        carry_bytes = max(byte_length(most_carried), last_carry_bytes * is_last)
        words.append(Word(start, len(own), entries, subtracted, bias, carry_bytes))
    return words


def byte_length(number: int) -> int:
    return (number.bit_length() + 7) // 8


def _all_ones(n_bytes: int) -> int:
    return (1 << 8 * n_bytes) - 1


def _magnitude(digits: Mapping[int, int]) -> int:
    """The number that the digits would make if all were positive."""
    return sum(abs(digit) << 8 * column for column, digit in digits.items())
