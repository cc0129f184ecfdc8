"""Operands to test with. Each generator is endless, and repeats itself for the same seed.

Uniform operands almost never send a carry through more than two or three bytes, so a kernel
that drops one passes them. The other two generators make long carries on purpose.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

import gmpy2

from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.curves.contracts import CurveContract
from avrkit.spec.inputs.curves import edge_points, valid_points

Operands = tuple[int, ...]


def uniform(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    random = Random(seed)
    if isinstance(contract, CurveContract):
        yield from valid_points(contract, random, lambda n: random.getrandbits(8 * n))
    while True:
        yield from _covered(
            contract, [random.getrandbits(8 * x.n_bytes) for x in contract.operands]
        )


def carry_heavy(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    """Every combination of extreme values, then operands made of long runs of 00 and ff."""
    if isinstance(contract, CurveContract):
        yield from edge_points(contract)
        yield from _patterned_operands(contract, seed)
    for values in product(*(_extremes(contract, x.n_bytes) for x in contract.operands)):
        yield from _covered(contract, values)
    yield from _patterned_operands(contract, seed)


def _patterned_operands(contract: Contract, seed: int) -> Iterator[Operands]:
    random = Random(seed)
    if isinstance(contract, CurveContract):
        yield from valid_points(contract, random, lambda n: _patterned(random, n))
    while True:
        yield from _covered(contract, [_patterned(random, x.n_bytes) for x in contract.operands])


def result_targeted(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    """Operands worked out backwards from a *result* made of runs of 00 and ff."""
    if contract.operation in (Operation.MODEL, Operation.CURVE):  # No inverse is known for these.
        yield from _patterned_operands(contract, seed + 1)
    random = Random(seed)
    n = contract.operands[-1].n_bytes
    while True:
        free = _patterned(random, n) if random.random() < 0.3 else random.getrandbits(8 * n)
        aim = _aim_at_residue if contract.modulus else _aim_at_product
        if values := aim(random, contract, free):
            is_symmetric = contract.operation is Operation.MULTIPLY and n == contract.n_bytes
            yield from _covered(contract, values[:: random.choice((1, -1)) if is_symmetric else 1])


def _covered(contract: Contract, values: Sequence[int]) -> Iterator[Operands]:
    """The values, reduced if the contract needs that; or nothing, if it refuses them."""
    if contract.field and contract.field.is_reduced:
        values = [value % contract.field.modulus for value in values]
    if not contract.refusal(values):
        yield tuple(map(int, values))


def _extremes(contract: Contract, n_bytes: int) -> list[int]:
    top = 256**n_bytes - 1
    near_modulus = [contract.modulus + step for step in (-1, 0, 1)] if contract.modulus else []
    return [x for x in (top, 0, 1, top - 1, top // 2, top // 2 + 1, *near_modulus) if x <= top]


def runs(random: Random, n_bytes: int) -> int:
    """A number made of runs of 00 and ff bytes, with other single bytes between some of them."""
    chosen = bytearray()
    while len(chosen) < n_bytes:
        length = random.randint(1, random.choice((2, max(2, n_bytes // 2), n_bytes)))
        chosen += random.choice((b"\x00", b"\xff")) * length
        if random.random() < 0.5:
            chosen.append(random.choice((0x01, 0x7F, 0x80, 0xFE, random.getrandbits(8))))
    start = random.randint(0, len(chosen) - n_bytes)
    return int.from_bytes(chosen[start : start + n_bytes], "little")


def _patterned(random: Random, n_bytes: int) -> int:
    """Runs of 00 and ff, or two nearly equal halves, whose difference in Karatsuba's method is
    then 0 or a power of two.
    """
    if n_bytes % 2 or random.random() < 0.6:
        return runs(random, n_bytes)
    half_bits = 4 * n_bytes
    low = _patterned(random, n_bytes // 2)
    step = random.choice((-1, 0, 1)) << random.choice((0, 0, random.randrange(half_bits)))
    return low | (low + step) % (1 << half_bits) << half_bits


def _aim_at_product(random: Random, contract: Contract, free: int) -> Operands | None:
    """Operands such that the upper or the lower half of their product is made of runs."""
    n, limit = contract.n_bytes, 1 << contract.bits
    # Rounding up puts the product just above the target, and rounding down just below it. There a
    # borrow turns a run of 00 into ff.
    rounding = random.getrandbits(1)
    if contract.operation is Operation.SQUARE:
        return (min(gmpy2.isqrt(runs(random, 2 * n)) + rounding, limit - 1),)
    if free % 2 and random.random() < 0.3:
        return free, gmpy2.divm(runs(random, n), free, limit)
    other = runs(random, 2 * n) // free + rounding if free else limit
    return (free, other) if other < limit else None


def _aim_at_residue(random: Random, contract: Contract, free: int) -> Operands | None:
    """Operands whose result is made of runs before or after multiples of p are taken off."""
    p, limit = contract.modulus, 1 << contract.bits
    assert p
    target = runs(random, contract.n_bytes) + random.randint(-1, 4) * limit + random.randint(-2, 2)
    if random.random() < 0.5:
        # A result just beyond a power of 256, or its negative, so that the last correction by p
        # carries or borrows through every byte below that power.
        power = 256 ** random.randrange(contract.n_bytes)
        target = random.choice((-1, 1)) * (power + random.randint(1, 2))
    target = (target << contract.shift) % p

    def spread(residue: int) -> int:
        """Any number that fits and is congruent."""
        return residue % p + p * random.randint(0, (limit - 1 - residue % p) // p)

    match contract.operation:
        case Operation.MULTIPLY if gmpy2.gcd(free, p) == 1:
            return spread(int(gmpy2.divm(target, free, p))), free
        case Operation.SQUARE:
            return (spread(square_root(target, p)),)
        case Operation.ADD:
            return spread(int(gmpy2.divm(target - free, contract.factor, p))), free
        case Operation.SUBTRACT:
            return spread(target + free), free
        case Operation.INVERT if gmpy2.gcd(target, p) == 1:
            return (spread(int(gmpy2.invert(target, p))),)
        case Operation.REDUCE:
            upper = free - free % limit
            return (upper + spread(target - upper),)
    return None


def square_root(x: int, p: int) -> int:
    """A root of x modulo the prime p. If there is none, some other number, which does no harm."""
    if p % 4 == 3:
        return int(gmpy2.powmod(x, (p + 1) // 4, p))
    # By a Lucas sequence. Tonelli's method would crawl, since p - 1 has so many factors of two.
    t = next((t for t in range(1, 64) if gmpy2.jacobi(x * t * t - 4, p) == -1), None)
    if t is None or gmpy2.gcd(t, p) != 1:
        return x
    return int(gmpy2.divm(gmpy2.lucasv_mod((x * t * t - 2) % p, 1, (p - 1) // 4, p), t, p))
