"""Names for the limbs that a kernel multiplies, and the values by which they are known.

Taint cannot name the factors of Karatsuba's products, which depend on many input limbs. But
over 16 random inputs, named limbs seldom take the same values.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from avrkit.machine.chip import Chip

Signature = tuple[int, ...]  # The value of one limb in each run.
DIFFERENCE, SUM = "Δ", "Σ"


class Split(NamedTuple):
    """Parts of a number made into one. The product of two such is drawn from (high, low).

    For a sum or a difference, those are the limbs at which its two parts start.
    """

    high: int
    low: int
    mark: str  # DIFFERENCE, SUM, or a point at which Toom's method evaluates, such as "(-1)".

    @property
    def is_evaluation(self) -> bool:
        return self.mark not in (DIFFERENCE, SUM)


class Factor(NamedTuple):
    """One limb of a number, or of what `splits` make of it, one after another."""

    name: str
    splits: tuple[Split, ...]
    limb: int

    def __str__(self) -> str:
        text = self.name
        for split in self.splits:
            text = text + split.mark if split.is_evaluation else split.mark + text
        return f"{text}[{self.limb}]"


@dataclass(frozen=True)
class Vector:
    """A named number, and its value in each run."""

    chip: Chip
    name: str
    n_limbs: int
    values: Sequence[int]  # Only their low `n_limbs` limbs count, in two's complement.
    splits: tuple[Split, ...] = ()
    parts: tuple[range, ...] = ()  # The limbs that the last split took, lowest part first.

    @cached_property
    def signatures(self) -> list[Signature]:
        """Each limb's values over the runs."""
        n, n_bytes = self.n_limbs, self.n_limbs * self.chip.limb_bytes
        mask = 256**n_bytes - 1
        data = b"".join((x & mask).to_bytes(n_bytes, "little") for x in self.values)
        limbs = self.chip.limbs(data)
        return [tuple(limbs[i::n]) for i in range(n)]

    def factor(self, limb: int) -> Factor:
        return Factor(self.name, self.splits, limb)

    def part(self, limbs: range) -> list[int]:
        """The number that those limbs make, in each run."""
        bits = self.chip.limb_bits
        mask = (1 << bits * len(limbs)) - 1
        return [x >> bits * limbs.start & mask for x in self.values]


def varies(signature: Signature) -> bool:
    return len(set(signature)) > 1
