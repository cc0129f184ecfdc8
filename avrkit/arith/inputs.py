"""Operands to test with. Each generator is endless, and repeats itself for the same seed.

Uniform operands almost never send a carry through more than two or three bytes, so a kernel
that drops one passes them. The other two generators make long carries on purpose.
"""

from collections.abc import Iterator
from random import Random

import gmpy2

from avrkit.arith.contracts import Contract

Operands = tuple[int, ...]


def uniform(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    random = Random(seed)
    while True:
        yield tuple(random.getrandbits(8 * operand.n_bytes) for operand in contract.operands)


def carry_heavy(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    """Every pair of extreme values, then operands made of long runs of 00 and ff."""
    top = 2**contract.bits - 1
    extremes = [top, 0, 1, top - 1, top // 2, top // 2 + 1]
    if contract.modulus:
        extremes += [contract.modulus + offset for offset in (-1, 0, 1)]
    yield from ((a, b) for a in extremes for b in extremes)
    random = Random(seed)
    while True:
        yield tuple(_patterned(random, operand.n_bytes) for operand in contract.operands)


def result_targeted(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    """Operands worked out backwards from a *result* made of runs of 00 and ff."""
    random = Random(seed)
    n = contract.n_bytes
    while True:
        a = _patterned(random, n) if random.random() < 0.3 else random.getrandbits(8 * n)
        b = _factor_for_residue(random, contract, a) if contract.modulus else _factor(random, n, a)
        if b is not None:
            yield (a, b) if random.random() < 0.5 else (b, a)


def _runs(random: Random, n_bytes: int) -> int:
    chosen = bytearray()
    while len(chosen) < n_bytes:
        length = random.randint(1, random.choice((2, max(2, n_bytes // 2), n_bytes)))
        chosen += random.choice((b"\x00", b"\xff")) * length
        if random.random() < 0.5:
            chosen.append(random.choice((0x01, 0x7F, 0x80, 0xFE, random.getrandbits(8))))
    start = random.randint(0, len(chosen) - n_bytes)
    return int.from_bytes(chosen[start : start + n_bytes], "little")


def _patterned(random: Random, n_bytes: int) -> int:
    """Runs; or halves that are nearly equal, so that Karatsuba's differences are 0 or ±1."""
    if n_bytes % 2 or random.random() < 0.6:
        return _runs(random, n_bytes)
    half_bits = 4 * n_bytes
    low = _patterned(random, n_bytes // 2)
    step = random.choice((-1, 0, 1)) << random.choice((0, 0, random.randrange(half_bits)))
    return low | (low + step) % (1 << half_bits) << half_bits


def _factor(random: Random, n_bytes: int, a: int) -> int | None:
    """b, such that the upper or the lower half of a * b is made of runs."""
    limit = 1 << 8 * n_bytes
    if a % 2 and random.random() < 0.3:
        return int(gmpy2.divm(_runs(random, n_bytes), a, limit))
    if a == 0:
        return None
    # Rounding up lands just past the target and rounding down just short: 00s or ffs.
    divide = random.choice((gmpy2.c_div, gmpy2.f_div))
    b = int(divide(_runs(random, 2 * n_bytes), a))
    return b if b < limit else None


def _factor_for_residue(random: Random, contract: Contract, a: int) -> int | None:
    """b, such that the result is made of runs before or after multiples of p are taken off."""
    p = contract.modulus
    assert p
    if gmpy2.gcd(a, p) != 1:
        return None
    overflow = random.randint(-1, 4) << contract.bits
    target = _runs(random, contract.n_bytes) + overflow + random.randint(-2, 2)
    return int(gmpy2.divm(target << contract.shift, a, p))
