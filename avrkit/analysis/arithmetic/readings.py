"""Choosing names for the two factors of each multiplication, among all that their values allow."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from avrkit.analysis.arithmetic.factors import Factor, Signature, Split, Vector, varies
from avrkit.analysis.arithmetic.numbers import Rhombus

Reading = tuple[Factor, Factor]
Candidates = list[list[Factor]]  # For each of a multiplication's two factors.
_Pair = tuple[Signature, Signature]


def candidates(vectors: Iterable[Vector], pairs: Sequence[_Pair]) -> list[Candidates]:
    """For each multiplication, the limbs that its factors might be."""
    names: dict[Signature, dict[Factor, None]] = {}
    for vector in vectors:
        for limb, signature in enumerate(vector.signatures):
            if vector.name != "q" or any(signature):  # A short q is not padded with zeros.
                names.setdefault(signature, {})[vector.factor(limb)] = None
    known = {signature: list(factors) for signature, factors in names.items()}
    return [[known.get(x, []), known.get(y, [])] for x, y in pairs]


def add_constants(
    constants: Mapping[str, Mapping[int, int]], pairs: Sequence[_Pair], found: list[Candidates]
) -> None:
    """A limb that the code holds is known by its one value. Equal limbs take turns."""
    places: dict[int, dict[str, list[int]]] = {}
    for name, limbs in constants.items():
        for place, limb in limbs.items():
            places.setdefault(limb, {}).setdefault(name, []).append(place)
    met: Counter[tuple[Signature, int]] = Counter()
    for pair, factors in zip(pairs, found, strict=True):
        for side, signature in enumerate(pair):
            is_open = all(factor.splits or factor.name != "p" for factor in factors[side])
            if signature[0] in places and is_open and not varies(signature):
                meeting = pair[1 - side], signature[0]
                factors[side] = factors[side] + [
                    Factor(name, (), equal[met[meeting] % len(equal)])
                    for name, equal in places[signature[0]].items()
                ]
                met[meeting] += 1


def readings(xs: list[Factor], ys: list[Factor], rhombi: Collection[Rhombus]) -> list[Reading]:
    """The ways to take two limbs as the left and right factor of a product in some rhombus."""
    pairs = {pair for x in xs for y in ys if x.splits == y.splits for pair in ((x, y), (y, x))}
    return sorted(
        (x, y)
        for x, y in pairs
        if (x.name, y.name) in rhombi and (x.name != y.name or x.limb >= y.limb)
    )


def without_chance_constants(
    options: list[list[Reading]], constants: Mapping[str, Mapping[int, int]]
) -> list[list[Reading]]:
    """Less the readings as a product with a constant that is not p, where a match is only chance.

    q and the product's high half share most limbs, and 0 and 1 are limbs of many constants. So
    such a rhombus must have its left factor's lowest limb times each limb above 1. A later
    fold multiplies the top limbs again, but in other columns, so only the first meeting counts.
    """
    doubted = constants.keys() - {"p"}
    if not doubted:
        return options
    met: dict[Rhombus, set[int]] = {}
    for x, y in chain.from_iterable(options):
        if y.name in doubted and x.limb == 0:
            met.setdefault((x.name, y.name), set()).add(y.limb)
    telling = {name: {j for j, limb in constants[name].items() if limb > 1} for name in doubted}
    believed = {each for each, js in met.items() if telling[each[1]] and telling[each[1]] <= js}
    seen: Counter[Reading] = Counter()

    def is_kept(reading: Reading) -> bool:
        x, y = reading
        seen[reading] += 1
        return y.name not in doubted or ((x.name, y.name) in believed and seen[reading] == 1)

    return [list(filter(is_kept, each)) for each in options]


def choose(options: Sequence[list[Reading]]) -> list[Reading | None]:
    """One reading of each multiplication, if it has any.

    Some limbs are nearly always equal: the top ones of a long part, and of its difference with a
    short one. Of such readings, take one that has not been taken, then one whose limbs are
    multiplied elsewhere, and then one in the block that the kernel is working on.
    """
    chosen = [each[0] if len(each) == 1 else None for each in options]
    if all(len(each) <= 1 for each in options):
        return chosen
    taken = Counter(filter(None, chosen))
    certain = {factor for reading in taken for factor in reading}
    times: dict[tuple[Rhombus, tuple[Split, ...]], list[int]] = {}
    for k, reading in enumerate(chosen):
        if reading:
            times.setdefault(_block(reading), []).append(k)

    def doubt(k: int, reading: Reading) -> tuple[int, int, bool, int]:
        ran, before = times.get(_block(reading), []), chosen[k - 1] if k else None
        at = bisect_left(ran, k)
        distance = min((abs(k - x) for x in ran[max(at - 1, 0) : at + 1]), default=len(options))
        is_change = not before or _block(before) != _block(reading)
        return taken[reading], sum(x not in certain for x in reading), is_change, distance

    for k, each in enumerate(options):
        if len(each) > 1:
            chosen[k] = best = min((doubt(k, reading), reading) for reading in each)[1]
            taken[best] += 1
            certain.update(best)
    return chosen


def _block(reading: Reading) -> tuple[Rhombus, tuple[Split, ...]]:
    left, right = reading
    return (left.name, right.name), left.splits
