"""Recognising a byte by the values that it takes over several runs.

Taint cannot name the factors of Karatsuba's products, which depend on many input bytes. But
over 16 random inputs, no two named bytes take the same values.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Split(NamedTuple):
    """The bytes of a number from `start`, taken as two halves and subtracted (or added)."""

    start: int
    half: int


class Factor(NamedTuple):
    """One byte of a number, or of what `splits` make of it, one after another."""

    name: str
    splits: tuple[Split, ...]
    byte: int

    def __str__(self) -> str:
        return f"{'Δ' * len(self.splits)}{self.name}[{self.byte}]"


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
        size = self.n_bytes
        while size % 2 == 0:
            half = size // 2
            modulus = 256**half
            for start in range(0, self.n_bytes, size):
                halves = [divmod((v >> 8 * start) % modulus**2, modulus) for v in self.values]
                ways = [(abs(lo - hi), lo - hi, hi - lo, lo + hi) for hi, lo in halves]
                for way in zip(*ways, strict=True):
                    values = [value % modulus for value in way]
                    yield Vector(self.name, half, values, (*self.splits, Split(start, half)))
            size = half
