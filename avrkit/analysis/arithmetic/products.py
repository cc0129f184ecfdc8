"""Which two limbs each multiplication takes, and where their product lies in the rhombus."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

from avrkit.analysis.arithmetic import numbers
from avrkit.analysis.arithmetic.blocks import Block, corner
from avrkit.analysis.arithmetic.factors import Factor, Signature, Split, Vector, varies
from avrkit.analysis.arithmetic.numbers import Rhombus
from avrkit.analysis.arithmetic.probes import Probes, multiplications, probe
from avrkit.analysis.arithmetic.readings import (
    Candidates,
    Reading,
    add_constants,
    candidates,
    choose,
    readings,
    without_chance_constants,
)
from avrkit.analysis.arithmetic.splits import find_splits
from avrkit.analysis.values.dataflow import Dataflow, dataflow
from avrkit.machine.actions import Kind
from avrkit.machine.chip import Chip
from avrkit.machine.events import Events
from avrkit.spec.contracts import Contract, Operation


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
        i, j = corner(self.left.splits)
        return i + self.left.limb, j + self.right.limb

    @property
    def has_column(self) -> bool:
        """One of Toom's has a place, but is added to several columns."""
        return not any(split.is_evaluation for split in self.left.splits)


@dataclass(frozen=True)
class Products:
    """Every multiplication of a run is in just one of the lists, in the order that they ran."""

    chip: Chip
    contract: Contract
    vectors: list[Vector]  # The numbers whose limbs were looked for, and their splits.
    labelled: list[Product] = field(default_factory=list)
    for_quotient: list[int] = field(default_factory=list)  # The steps of those that find q,
    by_zero: list[int] = field(default_factory=list)  # that have a factor which is always 0,
    by_constant: list[int] = field(default_factory=list)  # or always some other number,
    unlabelled: list[int] = field(default_factory=list)  # and whose factors match nothing.
    # A multiplier of wider operands makes several products at once. How often one was started:
    n_started: int = 0

    @property
    def n_limbs(self) -> int:
        return self.chip.n_limbs(self.contract.n_bytes)

    @property
    def undrawn(self) -> list[int]:
        return [*self.for_quotient, *self.by_zero, *self.by_constant, *self.unlabelled]

    @property
    def are_made_together(self) -> bool:
        return 0 < self.n_started < len(self.labelled) + len(self.undrawn)

    @cached_property
    def rhombi(self) -> list[Rhombus]:
        """The main one, and each other that has a product. A model's main one is the first used."""
        used, known = {each.rhombus for each in self.labelled}, numbers.rhombi(self.contract)
        if not used or self.contract.operation is not Operation.MODEL:
            used.add(known[0])
        return [each for each in known if each in used]

    @property
    def main(self) -> Rhombus:
        return self.rhombi[0]

    def sides(self, rhombus: Rhombus) -> tuple[int, int]:
        """The places along i and along j. An uneven split, or a carry, reaches beyond the limbs."""
        places = [each.place for each in self.labelled if each.rhombus == rhombus]
        places += [(x.i + x.size - 1, x.j + x.size - 1) for x in self.blocks(rhombus)]
        rows, columns = (1 + max((place[k] for place in places), default=0) for k in (0, 1))
        left, right = (self.chip.n_limbs(numbers.known_bytes(self.contract, x)) for x in rhombus)
        if left == right and left:
            return (max(left, rows, columns),) * 2
        return max(left, rows), max(right, columns)

    def seats(self) -> list[tuple[int, int]]:
        """For each labelled product: which it is, of how many different ones in its place.

        A sum's carry, or a long top part, makes a block spill over into the next.
        """
        blocks = (block for each in self._blocks.values() for block in each)
        if all(block.size <= min(map(len, block.parts)) for block in blocks):
            return [(0, 1)] * len(self.labelled)
        sharing: dict[tuple[Rhombus, tuple[int, int]], dict[tuple[Split, ...], int]] = {}
        places = [sharing.setdefault((x.rhombus, x.place), {}) for x in self.labelled]
        pairs = zip(places, self.labelled, strict=True)
        seats = [place.setdefault(each.left.splits, len(place)) for place, each in pairs]
        return list(zip(seats, map(len, places), strict=True))

    def blocks(self, rhombus: Rhombus) -> list[Block]:
        """The products of differences, sums or evaluations, largest first."""
        return self._blocks.get(rhombus, [])

    @cached_property
    def _blocks(self) -> dict[Rhombus, list[Block]]:
        sizes: dict[tuple[Rhombus, tuple[Split, ...]], int] = {}
        for each in self.labelled:
            if path := each.left.splits:
                size = 1 + max(each.left.limb, each.right.limb)
                sizes[each.rhombus, path] = max(size, sizes.get((each.rhombus, path), 0))
        shapes: dict[tuple[str, tuple[Split, ...]], list[Vector]] = {}
        for vector in self.vectors:
            shapes.setdefault((vector.name, vector.splits), []).append(vector)
        found: dict[Rhombus, list[Block]] = {}
        for (rhombus, path), size in sorted(sizes.items(), key=lambda x: (-x[1], x[0])):
            # Where the parts' lengths were in doubt, take the shortest that were all multiplied.
            fitting = [x for x in shapes[rhombus[0], path] if x.n_limbs >= size]
            parts = min(fitting or shapes[rhombus[0], path], key=lambda x: x.n_limbs).parts
            block = Block(*corner(path), size, len(path), path[-1], parts)
            found.setdefault(rhombus, []).append(block)
        return found


def products(events: Events, random_runs: Iterable[Events]) -> Products:
    """`random_runs` are of the same kernel. Factors are known by their values in those.

    Where that fails, a factor is still known if it is a limb of an operand that was only moved.
    """
    contract, steps = events.contract, multiplications(events).tolist()
    rhombi, probes = set(numbers.rhombi(contract)), probe(events, random_runs)
    named = {name for rhombus in rhombi for name in rhombus}
    vectors, factors = _by_value(probes, named) if probes else ([], [[[], []] for _ in steps])
    settings, flow = (
        numbers.modulus_settings(contract, events.chip),
        cache(partial(dataflow, events)),
    )
    constants = numbers.constants(contract, events.chip)
    if probes and (constants.keys() - {"p"} or not all(map(all, factors))):
        if settings:
            _add_passed_modulus(flow(), steps, factors)
        add_constants(constants, probes.pairs, factors)
    options = [readings(xs, ys, rhombi) for xs, ys in factors]
    chosen = choose(without_chance_constants(options, constants))

    started = events.steps(lambda action: action.kind is Kind.PRODUCT and action.is_counted)
    found = Products(events.chip, contract, vectors, n_started=len(started))
    pairs: Sequence[Sequence[Signature]] = probes.pairs if probes else [()] * len(steps)
    for step, reading, pair, (xs, ys) in zip(steps, chosen, pairs, factors, strict=True):
        if reading:
            found.labelled.append(_product(events, step, reading))
        elif any(factor.name not in named for factor in xs + ys):
            found.for_quotient.append(step)
        elif settings or all(map(varies, pair)):  # A setting is the same in every probe.
            found.unlabelled.append(step)
        else:
            (found.by_constant if all(map(any, pair)) else found.by_zero).append(step)
    return _with_moved(found, flow(), rhombi) if found.unlabelled else found


def _by_value(probes: Probes, named: Collection[str]) -> tuple[list[Vector], list[Candidates]]:
    """The numbers with their splits, and the names that each multiplication's factors may have."""
    helpers = [vector for vector in probes.numbers if vector.name not in named]
    # What a helper multiplies, to find a quotient, needs no name.
    helping = {signature for vector in helpers for signature in vector.signatures}
    wanted = {x for pair in probes.pairs if helping.isdisjoint(pair) for x in pair}
    plain = [vector for vector in probes.numbers if vector.name in named]
    zero = (0,) * len(probes.pairs[0][0])
    if zero in wanted and _is_widened(plain, zero, probes):
        wanted.remove(zero)
    elif zero in wanted:
        plain = [_padded(x, zero, probes) if x.name in ("a", "b") else x for x in plain]
    vectors = find_splits(plain, wanted)
    return vectors, candidates([*vectors, *helpers], probes.pairs)


def _is_widened(plain: Sequence[Vector], zero: Signature, probes: Probes) -> bool:
    """Whether even low limbs meet zero, as when C widens a byte. Then zero is no padding."""
    low = {x for vector in plain for x in vector.signatures[: max(vector.n_limbs // 2, 1)]}
    return any(x in low for pair in probes.pairs if zero in pair for x in pair)


def _padded(operand: Vector, zero: Signature, probes: Probes) -> Vector:
    """With the zeros that lengthen its top part, if the kernel multiplies them."""
    top = operand.signatures[-1]
    meetings = Counter(probes.pairs)
    count = meetings[top, zero] + meetings[zero, top]
    return replace(operand, n_limbs=operand.n_limbs + count)


def _with_moved(found: Products, flow: Dataflow, rhombi: Collection[Rhombus]) -> Products:
    labelled, unlabelled = list(found.labelled), []
    for step in found.unlabelled:
        copies = [holding.value.copy_of for holding in flow.reads[step]]
        xs, ys = (
            [Factor(copy[0], (), copy[1])] if copy else [] for copy in (copies[0], copies[-1])
        )
        if options := readings(xs, ys, rhombi):
            labelled.append(_product(flow.events, step, options[0]))
        else:
            unlabelled.append(step)
    return replace(found, labelled=sorted(labelled, key=lambda x: x.step), unlabelled=unlabelled)


def _product(events: Events, step: int, reading: Reading) -> Product:
    return Product(step, int(events.clock[step]), events.phase(step), *reading)


def _add_passed_modulus(flow: Dataflow, steps: list[int], factors: list[Candidates]) -> None:
    """The limbs of a setting never vary, so those of the modulus are known by their origin."""
    settings = numbers.modulus_settings(flow.events.contract, flow.events.chip)
    for step, pair in zip(steps, factors, strict=True):
        for side, holding in enumerate(flow.reads[step]):
            if (source := holding.value.copy_of) and source[0] in settings:
                pair[side] = [Factor("p", (), settings[source[0]][source[1]][0])]
