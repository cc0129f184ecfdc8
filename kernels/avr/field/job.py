"""What a way of reducing is asked to do, and what it expects of that before any code is made."""

from collections.abc import Iterable
from typing import NamedTuple

from avrkit.targets.avr.builder.fold_plan import Digits, digit_cycles
from avrkit.targets.avr.builder.words import MOST_REPEATS


class Job(NamedTuple):
    """Products of n-byte numbers, over 2^shift, modulo p."""

    n: int
    p: int
    shift: int


class Outlook(NamedTuple):
    estimate: int | None  # Rough cycles for the reduction, or None if this way cannot do the job.
    words: str  # What it would do, or why it cannot.


def work(multiples: Iterable[Digits], n_copies: int, then: str) -> Outlook:
    """That of adding up bytes times these digits, of which `n_copies` are merely copied."""
    every = list(multiples)
    sizes = [abs(digit) for digits in every for digit in digits.values()]
    products = sum(size > MOST_REPEATS for size in sizes)
    additions = max(0, sum(size for size in sizes if size <= MOST_REPEATS) - n_copies)
    words = f"{products} byte products and {additions} byte additions, {then}"
    return Outlook(sum(map(digit_cycles, every)), words)
