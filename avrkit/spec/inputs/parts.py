"""Operands aimed at a product that a kernel computes on the way to its result.

Karatsuba's middle product is of differences of halves, so its long carries are as rare under
inputs aimed at the whole result as under uniform ones.
"""

from collections.abc import Iterator
from itertools import count
from random import Random

from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.inputs.general import Operands, result_targeted
from avrkit.spec.named_contracts import make_contract

_WHOLE_PRODUCTS = {Operation.MULTIPLY: "mul", Operation.SQUARE: "sqr"}
_FEWEST_BITS = 24


def part_targeted(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    """Endless for a product or a square of whole operands, and empty for any other contract."""
    name = _WHOLE_PRODUCTS.get(contract.operation)
    if not name or any(operand.n_bytes != contract.n_bytes for operand in contract.operands):
        return
    sizes = [contract.bits]
    while sizes[-1] % 16 == 0 and sizes[-1] >= 2 * _FEWEST_BITS:
        sizes.append(sizes[-1] // 2)
    parts = [result_targeted(make_contract(name, bits), seed) for bits in sizes]
    # Without a modulus, the whole product is the result, at which other inputs aim.
    depths = range(not contract.modulus, len(sizes))
    random = Random(seed)
    for _ in count() if depths else ():
        depth = random.choice(depths)
        operands = next(parts[depth])
        for bits in sizes[depth:0:-1]:
            place = random.choice(("low", "high", "difference", "difference"))
            operands = tuple(_holding(random, part, bits, place) for part in operands)
        if not contract.refusal(operands):
            yield operands


def _holding(random: Random, part: int, bits: int, place: str) -> int:
    """A number twice as long, which has `part` as a half or as the difference of its halves."""
    if place == "difference":
        smaller = random.randrange((1 << bits) - part)
        low, high = random.sample((smaller, smaller + part), 2)
    else:
        low, high = (part, random.getrandbits(bits))[:: 1 if place == "low" else -1]
    return low | high << bits
