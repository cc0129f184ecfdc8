"""Which byte product each `mul` computes, and where that lies in the rhombus."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from avrkit.analysis.dataflow import dataflow
from avrkit.analysis.factors import Factor, Split, recognise
from avrkit.analysis.probes import multiplications, probe
from avrkit.arith.contracts import Operation, Role
from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace

Rhombus = tuple[str, str]
MULTIPLICATION, SQUARING, REDUCTION = ("a", "b"), ("a", "a"), ("q", "p")


class Block(NamedTuple):
    """A square of products that starts at (i, j), after `depth` levels of differences or sums."""

    i: int
    j: int
    size: int
    depth: int = 0
    apart: int = 0  # How far apart the two stretches lie that were subtracted or added.
    is_sum: bool = False

    def siblings(self) -> tuple["Block", "Block", "Block"]:
        """For a middle product: the low and high ones beside it, and the square that is saved."""
        i, j, apart = self.i, self.j, self.apart
        corners = ((i - apart, j), (i, j + apart), (i - apart, j + apart))
        low, high, saved = (Block(*corner, self.size, self.depth - 1) for corner in corners)
        return low, high, saved

    def holds(self, place: tuple[int, int]) -> bool:
        return 0 <= place[0] - self.i < self.size and 0 <= place[1] - self.j < self.size


@dataclass(frozen=True)
class Product:
    step: int
    cycle: int
    phase: tuple[str, ...]
    left: Factor
    right: Factor

    @property
    def rhombus(self) -> Rhombus:
        return self.left.name, self.right.name

    @property
    def place(self) -> tuple[int, int]:
        """(i, j), such that the product is added to column i + j. In a square, i >= j."""
        i, j = _corner(self.left.splits)
        return i + self.left.byte, j + self.right.byte


def _corner(splits: Sequence[Split]) -> tuple[int, int]:
    """A middle product has the columns of the two cross products that it replaces: it takes one."""
    return sum(split.high for split in splits), sum(split.low for split in splits)


@dataclass(frozen=True)
class Products:
    n_bytes: int
    main: Rhombus
    labelled: list[Product]  # In the order that they ran.
    for_quotient: list[int]  # The steps of multiplications that serve to find q,
    unlabelled: list[int]  # and of those whose factors match nothing.

    def blocks(self, rhombus: Rhombus) -> list[Block]:
        """The products of differences or sums, largest first."""
        sizes: dict[tuple[Split, ...], int] = {}
        for product in self.labelled:
            if product.rhombus == rhombus and (path := product.left.splits):
                sizes[path] = max(sizes.get(path, 0), product.left.byte + 1)
        return [
            Block(*_corner(path), size, len(path), path[-1].high - path[-1].low, path[-1].is_sum)
            for path, size in sorted(sizes.items(), key=lambda item: (-item[1], item[0]))
        ]


def products(call: Call) -> Products:
    trace, contract = call.trace, call.routine.contract
    steps = multiplications(trace).tolist()
    probes = probe(call)
    known = recognise(probes.factors, probes.helpers, probes.pairs)
    factors = [[known.get(signature) for signature in pair] for pair in probes.pairs]
    if any(None in pair for pair in factors):
        _add_modulus_bytes(trace, steps, factors)

    main = SQUARING if contract.operation is Operation.SQUARE else MULTIPLICATION
    helpers = {vector.name for vector in probes.helpers}
    found = Products(contract.n_bytes, main, [], [], [])
    for step, (x, y) in zip(steps, factors, strict=True):
        if pair := _in_order(x, y, (main, REDUCTION)):
            found.labelled.append(Product(step, int(trace.clock[step]), trace.phase(step), *pair))
        elif any(factor and factor.name in helpers for factor in (x, y)):
            found.for_quotient.append(step)
        else:
            found.unlabelled.append(step)
    return found


def _in_order(
    x: Factor | None, y: Factor | None, rhombi: Sequence[Rhombus]
) -> tuple[Factor, Factor] | None:
    """The factors as the left and right of a product, if they belong together in a rhombus."""
    if x and y and x.splits == y.splits:
        for left, right in sorted([(x, y), (y, x)], key=lambda pair: -pair[0].byte):
            if (left.name, right.name) in rhombi:
                return left, right
    return None


def _add_modulus_bytes(trace: Trace, steps: list[int], factors: list[list[Factor | None]]) -> None:
    """The bytes of a setting never vary, so those of the modulus are known by their origin."""
    starts = {
        each.name: each.modulus_byte
        for each in trace.layout.contract.arguments
        if each.role is Role.SETTING and each.modulus_byte is not None
    }
    if not starts:
        return
    reads = dataflow(trace).reads
    for step, pair in zip(steps, factors, strict=True):
        for side, holding in enumerate(reads[step]):
            if (source := holding.value.copy_of) and source[0] in starts:
                pair[side] = Factor("p", (), starts[source[0]] + source[1])
