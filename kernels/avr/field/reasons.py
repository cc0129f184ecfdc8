"""The choice of plan.py in words: the shape of the modulus, and why each other option lost."""

from avrkit.spec.field_plan import FieldPlan, Option
from avrkit.spec.moduli import signed_bits

from . import plan
from .product import product_method

_MOST_SPARSE_TERMS = 8


def explain(n: int, p: int, shift: int | None = None) -> FieldPlan:
    """For n-byte operands, at that shift or at the best."""
    best = plan.choose(n, p, shift)
    others = [_rejected(each, best, shift) for each in plan.ways(n, p, shift) if each != best]
    others.sort(key=lambda each: (each.cycles is None, each.cycles))
    product = "merged with the reduction"
    if best.method.is_separate:
        methods = dict.fromkeys(product_method(n, is_square) for is_square in (False, True))
        product = "; for a square, ".join(methods)
    return FieldPlan(
        *(8 * n, p, shape(n, p), product, best.method.name, best.job.shift),
        *(plan.cycles(best, is_draft=False), best.outlook.words, tuple(others)),
    )


def _rejected(way: plan.Way, best: plan.Way, shift: int | None) -> Option:
    estimate, words = way.outlook
    if estimate is None:
        return Option(way.method.name, way.job.shift, None, words)
    if way not in plan.contenders(way.job.n, way.job.p, shift):
        return Option(way.method.name, way.job.shift, None, f"far more work, with {words}")
    extra = plan.cycles(way) - plan.cycles(best)
    verdict = f"its draft is slower by {extra:,}" if extra else "its draft is no faster"
    return Option(way.method.name, way.job.shift, plan.cycles(way), f"{verdict}, with {words}")


def shape(n: int, p: int) -> str:
    """Each pattern in p that some reduction can use. The choice rests on costs, not on these."""
    found = []
    k = min(p.bit_length(), p.bit_length() - 1, key=lambda k: abs(p - 2**k))
    c, terms = p - 2**k, len(signed_bits(p))
    if c == -1:
        found.append(f"Mersenne: 2^{k} - 1")
    elif 3 * abs(c).bit_length() < k:
        sign = "+" if c > 0 else "-"
        found.append(f"pseudo-Mersenne: 2^{k} {sign} c, where c has {abs(c).bit_length()} bits")
    elif terms <= _MOST_SPARSE_TERMS:
        found.append(f"sparse: {terms} signed powers of two")
    for sign, even in (("1", p - 1), ("-1", p + 1)):
        if (zeros := (even & -even).bit_length() - 1) >= 8:
            found.append(f"Montgomery-friendly: {sign} modulo 2^{zeros}")
    spare = 8 * n - p.bit_length()
    return "; ".join(
        [*(found or ["none"]), *[f"{spare} spare bit{'s' * (spare > 1)}"] * bool(spare)]
    )
