"""The squares of a rhombus that a split fills, and those that it leaves empty."""

from collections.abc import Sequence
from typing import NamedTuple

from avrkit.analysis.arithmetic.factors import Split


class Saving(NamedTuple):
    """The places from (i, j) that stay empty, and how many products fewer the split makes."""

    i: int
    j: int
    rows: int
    columns: int
    products: int


class Block(NamedTuple):
    """A square of products that starts at (i, j), after `depth` splits."""

    i: int
    j: int
    size: int
    depth: int = 0
    split: Split | None = None  # The last of them.
    parts: tuple[range, ...] = ()  # The limbs that it took, lowest part first.

    def siblings(self) -> list["Block"]:
        """The products of its lowest part and of its highest, each by its like."""
        assert self.split
        i, j = self.i - self.split.high, self.j - self.split.low
        ends = (self.parts[0], self.parts[-1])
        return [Block(i + x.start, j + x.start, len(x), self.depth - 1) for x in ends]

    def saving(self) -> Saving | None:
        """It stands for two cross products, and lies in the place of one. This is the other."""
        low, high = self.siblings()
        count = 2 * low.size * high.size - self.size**2
        is_saving = len(self.parts) == 2 and count > 0
        return Saving(low.i, high.j, low.size, high.size, count) if is_saving else None

    def holds(self, place: tuple[int, int]) -> bool:
        return 0 <= place[0] - self.i < self.size and 0 <= place[1] - self.j < self.size


def corner(splits: Sequence[Split]) -> tuple[int, int]:
    """A middle product has the columns of the two cross products that it replaces: it takes one."""
    return sum(split.high for split in splits), sum(split.low for split in splits)


def with_siblings(blocks: Sequence[Block]) -> list[Block]:
    return list(dict.fromkeys([*blocks, *(x for block in blocks for x in block.siblings())]))
