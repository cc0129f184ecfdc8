"""Operands whose product has a run of 00 or ff that is longer than either of them.

Dividing a chosen product by one operand gives a run as long as the other, and no longer. These come
from numbers that are known to factor, with w a large power of two and d small:

    w^2 - d^2   = (w + d) (w - d)
    4 w^4 + d^4 = (2 w^2 + 2 w d + d^2) (2 w^2 - 2 w d + d^2)
"""

from collections.abc import Iterator
from random import Random

from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.inputs.general import Operands

_FEWEST_BYTES = 3


def factored(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    """Endless for a product of whole operands, and empty for any other contract."""
    n, random = contract.n_bytes, Random(seed)
    sizes = [operand.n_bytes for operand in contract.operands]
    while contract.operation is Operation.MULTIPLY and sizes == [n, n] and n >= _FEWEST_BYTES:
        # With other bytes below a factor, the run appears in a partial sum of the product's rows.
        below = [random.choice((0, 0, 0, 1, random.randint(0, n // 2))) for _ in sizes]
        bits = 8 * (n - max(below)) - random.choice((1, 1, 2, random.randint(1, 8)))
        factors = zip(_factors(random, bits), below, strict=True)
        operands = tuple(_filled(random, factor, n, low) for factor, low in factors)
        yield () if contract.refusal(operands) else operands


def _factors(random: Random, bits: int) -> list[int]:
    """Two numbers near 2^bits, or near half of it, in either order."""
    is_quartic = random.getrandbits(1)
    exponent = (bits - 1) // 2 if is_quartic else bits
    w, d = 1 << exponent, 1 + random.getrandbits(random.randint(0, exponent // 2))
    steps = random.sample((d, -d), 2)
    return [2 * w * w + 2 * w * x + x * x if is_quartic else w + x for x in steps]


def _filled(random: Random, factor: int, n_bytes: int, low_bytes: int) -> int:
    """A multiple of the factor that fits above `low_bytes` of other bytes."""
    multiple = random.randint(1, max(1, (256 ** (n_bytes - low_bytes) - 1) // factor))
    zeros = random.randrange(multiple.bit_length())
    low = random.choice((random.getrandbits(8 * low_bytes), 256**low_bytes - 1))
    return int((factor * (multiple >> zeros << zeros) << 8 * low_bytes | low) % 256**n_bytes)
