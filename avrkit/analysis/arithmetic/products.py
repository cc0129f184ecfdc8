"""Which two limbs each multiplication takes, and where their product lies in the rhombus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from avrkit.analysis.arithmetic.factors import Factor, Signature, Split, recognise
from avrkit.analysis.arithmetic.probes import multiplications, probe
from avrkit.analysis.values.dataflow import Dataflow, dataflow
from avrkit.machine.chip import Chip
from avrkit.machine.events import Events
from avrkit.spec.contracts import Operation, Role

Rhombus = tuple[str, str]
_Pair = tuple[Factor, Factor]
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
        return i + self.left.limb, j + self.right.limb


def _corner(splits: Sequence[Split]) -> tuple[int, int]:
    """A middle product has the columns of the two cross products that it replaces: it takes one."""
    return sum(split.high for split in splits), sum(split.low for split in splits)


@dataclass(frozen=True)
class Products:
    chip: Chip
    n_limbs: int
    main: Rhombus
    labelled: list[Product]  # In the order that they ran.
    for_quotient: list[int]  # The steps of multiplications that serve to find q,
    unlabelled: list[int]  # and of those whose factors match nothing.

    def blocks(self, rhombus: Rhombus) -> list[Block]:
        """The products of differences or sums, largest first."""
        paths = {each.left.splits for each in self.labelled if each.rhombus == rhombus} - {()}
        return [
            Block(*_corner(path), last.size, len(path), last.high - last.low, last.is_sum)
            for path in sorted(paths, key=lambda path: (-path[-1].size, path))
            for last in path[-1:]
        ]


def products(events: Events, random_runs: Iterable[Events]) -> Products:
    """`random_runs` are of the same kernel. Factors are known by their values in those."""
    steps, probes = multiplications(events).tolist(), probe(events, random_runs)
    known = recognise(probes.factors, probes.helpers, probes.pairs)
    factors = [[known.get(signature, []) for signature in pair] for pair in probes.pairs]
    if not all(map(all, factors)):
        _add_passed_modulus(events, steps, factors)
        _add_built_in_modulus(events, probes.pairs, factors)

    found = _no_products(events)
    readings = _choose([_readings(xs, ys, (found.main, REDUCTION)) for xs, ys in factors])
    helpers = {vector.name for vector in probes.helpers}
    for step, pair, (xs, ys) in zip(steps, readings, factors, strict=True):
        if pair:
            found.labelled.append(_product(events, step, *pair))
        elif any(factor.name in helpers for factor in xs + ys):
            found.for_quotient.append(step)
        else:
            found.unlabelled.append(step)
    return found


def moved_products(flow: Dataflow) -> Products:
    """From one run alone, the only factors known are limbs of operands that were just moved."""
    found = _no_products(flow.events)
    for step in multiplications(flow.events).tolist():
        copies = filter(None, (holding.value.copy_of for holding in flow.reads[step]))
        factors = [Factor(name, (), limb) for name, limb in copies]
        factors.sort(key=lambda factor: (factor.name, -factor.limb))
        if tuple(factor.name for factor in factors) == found.main:
            found.labelled.append(_product(flow.events, step, *factors))
        else:
            found.unlabelled.append(step)
    return found


def _no_products(events: Events) -> Products:
    chip, contract = events.chip, events.contract
    main = SQUARING if contract.operation is Operation.SQUARE else MULTIPLICATION
    return Products(chip, chip.n_limbs(contract.n_bytes), main, [], [], [])


def _product(events: Events, step: int, left: Factor, right: Factor) -> Product:
    return Product(step, int(events.clock[step]), events.phase(step), left, right)


def _readings(xs: list[Factor], ys: list[Factor], rhombi: Sequence[Rhombus]) -> list[_Pair]:
    """The ways to take two limbs as the left and right factor of a product in some rhombus."""
    pairs = {pair for x in xs for y in ys if x.splits == y.splits for pair in ((x, y), (y, x))}
    return sorted(
        (x, y)
        for x, y in pairs
        if (x.name, y.name) in rhombi and (x.name != y.name or x.limb >= y.limb)
    )


def _choose(readings: list[list[_Pair]]) -> list[_Pair | None]:
    """A wide sum shares limbs with narrow ones. Believe the block that the run fills the most."""
    filled = Counter((x.name, x.splits) for x, _ in {pair for pairs in readings for pair in pairs})

    def merit(pair: _Pair) -> tuple[float, int]:
        size = pair[0].splits[-1].size if pair[0].splits else 1
        return filled[pair[0].name, pair[0].splits] / size**2, size

    return [max(pairs, key=merit, default=None) for pairs in readings]


def _add_passed_modulus(
    events: Events, steps: list[int], factors: list[list[list[Factor]]]
) -> None:
    """The limbs of a setting never vary, so those of the modulus are known by their origin."""
    if starts := {name: first for name, first, _ in _modulus_settings(events)}:
        reads = dataflow(events).reads
        for step, pair in zip(steps, factors, strict=True):
            for side, holding in enumerate(reads[step]):
                if (source := holding.value.copy_of) and source[0] in starts:
                    pair[side] = [Factor("p", (), starts[source[0]] + source[1])]


def _add_built_in_modulus(
    events: Events, pairs: list[tuple[Signature, Signature]], factors: list[list[list[Factor]]]
) -> None:
    """A kernel may hold a setting as a constant of its code. Then it is known by its value."""
    places: dict[int, list[int]] = {}
    for _, first, limbs in _modulus_settings(events):
        for place, limb in enumerate(limbs, first):
            places.setdefault(limb, []).append(place)
    met: Counter[tuple[Signature, Signature]] = Counter()
    for signatures, pair in zip(pairs, factors, strict=True):
        for side, signature in enumerate(signatures):
            if not pair[side] and len(set(signature)) == 1 and (equal := places.get(signature[0])):
                # Equal limbs cannot be told apart, so they take turns.
                pair[side] = [Factor("p", (), equal[met[signatures] % len(equal)])]
                met[signatures] += 1


def _modulus_settings(events: Events) -> Iterable[tuple[str, int, Sequence[int]]]:
    """The arguments in registers that are part of the modulus: name, first place and limbs."""
    chip = events.chip
    for each in events.contract.arguments:
        if each.role is Role.SETTING and each.modulus_byte is not None:
            limbs = chip.limbs(each.value.to_bytes(each.n_bytes, "little"))
            yield each.name, chip.n_limbs(each.modulus_byte), limbs
