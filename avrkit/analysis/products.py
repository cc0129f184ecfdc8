"""Which byte product each `mul` computes, and where that lies in the rhombus."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avrkit.analysis.dataflow import dataflow
from avrkit.analysis.factors import Factor, Split, Vector
from avrkit.arith.inputs import uniform
from avrkit.isa.table import Group
from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace

MULTIPLICATION, REDUCTION = ("a", "b"), ("q", "p")

_PROBES = 16
_FEWEST_PROBES = 6
_MOST_VECTORS = 4000  # Of one depth. Bounds the search when some factors match nothing.


class Block(NamedTuple):
    """A square of products that starts at (i, j), after `depth` levels of differences."""

    i: int
    j: int
    size: int
    depth: int

    def siblings(self) -> tuple["Block", "Block", "Block"]:
        """For a middle product: the low and high ones beside it, and the square that is saved."""
        i, j, size, depth = self
        corners = ((i - size, j), (i, j + size), (i - size, j + size))
        low, high, saved = (Block(*corner, size, depth - 1) for corner in corners)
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
    def rhombus(self) -> tuple[str, str]:
        return self.left.name, self.right.name

    @property
    def place(self) -> tuple[int, int]:
        """(i, j), such that the product is added to column i + j."""
        i, j = _corner(self.left.splits)
        return i + self.left.byte, j + self.right.byte


def _corner(splits: Sequence[Split]) -> tuple[int, int]:
    """A middle product has the columns of the two cross products that it replaces: it takes one."""
    return sum(split.start + split.half for split in splits), sum(split.start for split in splits)


@dataclass(frozen=True)
class Products:
    n_bytes: int
    labelled: list[Product]  # In the order that they ran.
    unlabelled: list[int]  # The steps of multiplications whose factors match nothing.

    @property
    def blocks(self) -> list[Block]:
        """Karatsuba's middle products, outermost first."""
        paths = {p.left.splits[: n + 1] for p in self.labelled for n in range(len(p.left.splits))}
        return [
            Block(*_corner(path), path[-1].half, len(path))
            for path in sorted(paths, key=lambda path: (-path[-1].half, path))
        ]


def products(call: Call) -> Products:
    trace, contract = call.trace, call.routine.contract
    steps = _multiplications(trace).tolist()
    operands, pairs = _probe(call)
    known = _recognise(call, operands, {signature for pair in pairs for signature in pair})
    factors = [[known.get(signature) for signature in pair] for pair in pairs]
    if any(None in pair for pair in factors):
        _add_modulus_bytes(trace, steps, factors)

    labelled, unlabelled = [], []
    for step, (x, y) in zip(steps, factors, strict=True):
        if x and y and (y.name, x.name) in (MULTIPLICATION, REDUCTION):
            x, y = y, x
        if x and y and (x.name, y.name) in (MULTIPLICATION, REDUCTION) and x.splits == y.splits:
            labelled.append(Product(step, int(trace.clock[step]), trace.phase(step), x, y))
        else:
            unlabelled.append(step)
    return Products(contract.n_bytes, labelled, unlabelled)


def _multiplications(trace: Trace) -> NDArray[np.intp]:
    pcs = [pc for pc, instruction in trace.code.items() if instruction.group is Group.MULTIPLY]
    return np.flatnonzero(np.isin(trace.pc, pcs))


def _probe(call: Call) -> tuple[list[tuple[int, ...]], list[tuple[bytes, bytes]]]:
    """Random operands that run the same `mul`s as `call`, and each `mul`'s factors over them."""
    order = call.trace.pc[_multiplications(call.trace)]
    operands, left, right = [], [], []
    for probe in islice(uniform(call.routine.contract), _PROBES):
        trace = call.routine.call(probe, max_cycles=call.cycles * 4 + 100_000).trace
        steps = _multiplications(trace)
        if np.array_equal(trace.pc[steps], order):
            operands.append(probe)
            left.append(trace.d[steps])
            right.append(trace.r[steps])
    if len(operands) < _FEWEST_PROBES:
        return [], [(b"", b"")] * len(order)
    rows = zip(np.stack(left, axis=1), np.stack(right, axis=1), strict=True)
    return operands, [(d.tobytes(), r.tobytes()) for d, r in rows]


def _recognise(
    call: Call, operands: list[tuple[int, ...]], wanted: set[bytes]
) -> dict[bytes, Factor]:
    """Name as many of the `wanted` signatures as can be, going a level deeper while any remain."""
    contract = call.routine.contract
    vectors = [
        Vector(operand.name, operand.n_bytes, [values[position] for values in operands])
        for position, operand in enumerate(contract.operands)
    ]
    quotients = [q for values in operands if (q := contract.quotient(values)) is not None]
    known = Vector("q", contract.shift // 8, quotients).signatures()
    # A byte that never varies, such as one of the modulus, is no difference of anything.
    missing = {signature for signature in wanted if len(set(signature)) > 1} - known.keys()
    while missing and vectors:
        for vector in vectors:
            for signature, factor in vector.signatures().items():
                known.setdefault(signature, factor)
        missing -= known.keys()
        deeper = (made for vector in vectors for made in vector.differences())
        vectors = list(islice(deeper, _MOST_VECTORS)) if missing else []
    return known


def _add_modulus_bytes(trace: Trace, steps: list[int], factors: list[list[Factor | None]]) -> None:
    """Constant bytes all look alike, so those of the modulus are known by where they came from."""
    arguments = trace.layout.contract.arguments
    starts = {each.name: each.modulus_byte for each in arguments if each.modulus_byte is not None}
    if not starts:
        return
    reads = dataflow(trace).reads
    for step, pair in zip(steps, factors, strict=True):
        for side, holding in enumerate(reads[step]):
            if (source := holding.value.copy_of) and source[0] in starts:
                pair[side] = Factor("p", (), starts[source[0]] + source[1])
