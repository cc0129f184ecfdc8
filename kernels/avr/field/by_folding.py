"""Reduction by `fold`: each byte outside z's range is replaced by a few multiples inside it.

The shift decides which bytes are outside. With none they are the upper half. With half the size,
as in the range shifted representation (RSR), they are the lowest quarter and the highest.
"""

from avrkit.builder import Asm, Term, fold
from avrkit.targets.avr.builder.fold_plan import (
    Digits,
    TopFirst,
    cheapest_digits,
    digit_cycles,
    plan_fold,
    spread,
)
from avrkit.targets.avr.builder.words import Value

from .job import Job, Outlook, work
from .product import product_to_reduce


def generate(asm: Asm, job: Job) -> None:
    with product_to_reduce(asm, job.n) as product:
        times, at = _scale(job.shift)
        fold(asm, product.point_at_z(asm), job.p, Term(product.bytes, times, at, product.cells))


def outlook(job: Job) -> Outlook:
    n, p = job.n, job.p
    times, at = _scale(job.shift)
    weights = [_digits(times, k, n, p) for k in range(at, at + 2 * n)]
    entries = [entry for digits in weights for entry in spread(Value("byte"), digits)]
    plan = plan_fold(entries, n, p)
    if not plan:
        length = (256**n % p).bit_length()
        return Outlook(None, f"2^{8 * n} mod p has {length} bits: a folded carry would not shrink")
    passes = "in one pass" if isinstance(plan, TopFirst) else "then two folds of the carry"
    return work(weights, n, passes)


def best_shift(n: int, p: int) -> int:
    """The whole number of bytes, from 0 to n, that leaves the cheapest bytes outside."""
    cycles = [digit_cycles(_digits(1, k, n, p)) for k in range(-n, 2 * n)]
    return 8 * min(range(n + 1), key=lambda k: sum(cycles[n - k : 3 * n - k]))


def _scale(shift: int) -> tuple[int, int]:
    """times and at, such that times * 256^at = 1 / 2^shift."""
    return 2 ** (-shift % 8), -shift // 8


def _digits(times: int, at: int, n: int, p: int) -> Digits:
    return cheapest_digits(times * (256**at if 0 <= at < n else pow(256, at, p)), n, p)
