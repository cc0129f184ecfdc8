"""What a circuit's waveform says: where the clocks go, and which digits each product takes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

from avrkit.analysis.arithmetic.factors import SUM, Factor, Split, Vector
from avrkit.analysis.arithmetic.numbers import MULTIPLICATION, REDUCTION
from avrkit.analysis.arithmetic.products import Product, Products
from avrkit.machine.waveform import Use, Waveform
from avrkit.spec.contracts import Contract

_Signature = tuple[tuple[int, ...], ...]  # A product's two factors in each run, the smaller first.


@dataclass(frozen=True)
class ClockBreakdown:
    """Each table accounts for every clock, by what the digit multiplier does in it."""

    cycles: Counter[Use]
    phases: dict[str, Counter[Use]]

    @property
    def total(self) -> int:
        return self.cycles.total()


def clock_breakdown(waveform: Waveform) -> ClockBreakdown:
    found = ClockBreakdown(Counter(), {})
    for phase in waveform.phases:
        if uses := [clock.use for clock in waveform.clocks if clock.phase == phase]:
            found.phases[phase] = Counter(uses)
            found.cycles.update(uses)
    return found


def digit_products(contract: Contract, run: Waveform, probes: Sequence[Waveform]) -> Products:
    """Name each product by the values that entered the multiplier, in the run and in the probes.

    The probes are runs with a random modulus and random operands, where no two digits agree by
    chance. What matches no digits has a factor of another kind, with which q is found.
    """
    runs, chip = [run, *probes], run.chip
    known = dict(_candidates(runs))
    inputs = zip(*([clock.factors or () for _, clock in x.products] for x in runs), strict=True)
    found = Products(chip, replace(contract, shift=0), [])  # So q is as long as a, in any digits.
    for (k, clock), pairs in zip(run.products, inputs, strict=True):
        if factors := known.get(tuple(tuple(sorted(pair)) for pair in pairs)):
            found.labelled.append(Product(k, k, (clock.phase,), *factors))
        else:
            found.for_quotient.append(k)
    for each in found.labelled:
        for split in each.left.splits:
            parts = range(split.low, split.low + 1), range(split.high, split.high + 1)
            parts = (min(parts, key=min), max(parts, key=min))
            found.vectors.append(Vector(chip, each.left.name, 1, (), (split,), parts))
    return found


def _candidates(runs: Sequence[Waveform]) -> Iterator[tuple[_Signature, tuple[Factor, Factor]]]:
    """Each digit by each digit, and each sum of two digits by its like."""
    places = range(len(runs[0].digits["a"]))
    for left, right in (MULTIPLICATION, REDUCTION):
        numbers = [(run.digits[left], run.digits[right]) for run in runs]
        for i, j in product(places, places):
            signature = tuple(tuple(sorted((x[i], y[j]))) for x, y in numbers)
            yield signature, (Factor(left, (), i), Factor(right, (), j))
        for j, i in combinations(places, 2):
            signature = tuple(tuple(sorted((x[i] + x[j], y[i] + y[j]))) for x, y in numbers)
            # A look-ahead multiplies high digits of q by low ones of p, so there a pair takes the
            # other of its two places.
            pair = (Split(j, i, SUM) if left == "q" else Split(i, j, SUM),)
            yield signature, (Factor(left, pair, 0), Factor(right, pair, 0))
