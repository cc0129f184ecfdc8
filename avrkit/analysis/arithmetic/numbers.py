"""The numbers that a kernel may multiply under its contract, and the rhombi that they make."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.spec.contracts import Contract, Operation, Role

Rhombus = tuple[str, str]  # The names of its left and right factors.
MULTIPLICATION, SQUARING, REDUCTION = ("a", "b"), ("a", "a"), ("q", "p")
CONSTANTS = ("p", "c", "c'", "k")  # Their names. In a model, c is an operand instead.
_DOUBLED = ("2a", "a")
_REDUCING = (Operation.MULTIPLY, Operation.SQUARE, Operation.REDUCE)


class Number(NamedTuple):
    name: str
    n_bytes: int
    value: int


class Fold(NamedTuple):
    """The product's part above 2^bits, which a reduction may multiply by 2^bits mod p."""

    high: str
    constant: str
    bits: int


def rhombi(contract: Contract) -> list[Rhombus]:
    """The main one first."""
    if contract.operation is Operation.MODEL:  # Nothing says what it multiplies.
        names = [each.name for each in contract.operands]
        made = [each.name for each in _intermediates(contract, [0] * len(names))]
        return [
            *combinations(names, 2),
            *((name, name) for name in names),
            _DOUBLED,
            ("a", "k"),
            *((left, right) for k, left in enumerate(made) for right in (*names, *made[k:])),
        ]
    main = SQUARING if contract.operation is Operation.SQUARE else MULTIPLICATION
    by_constants = [(x, fold.constant) for fold in folds(contract) for x in (fold.high, "q")]
    return [main, _DOUBLED, REDUCTION, *by_constants]


def numbers(contract: Contract, operands: Sequence[int], chip: Chip) -> Iterator[Number]:
    """Those that change with the operands, and those that are passed in memory."""
    for operand, value in zip(contract.operands, operands, strict=True):
        yield Number(operand.name, operand.n_bytes, value)
    if len(operands) == 1 and contract.operation in (Operation.SQUARE, Operation.MODEL):
        # A square may double a factor. Where it doubles only a part, no bit enters from below.
        n, doubled = contract.n_bytes + 1, 2 * operands[0]
        yield Number("2a", n, doubled)
        lowest_bits = sum(1 << k for k in range(0, 8 * n, chip.limb_bits))
        yield Number("2a", n - 1, doubled & ~lowest_bits)
    if contract.operation is Operation.MODEL:
        yield from _intermediates(contract, operands)
    if (q := contract.quotient(operands)) is not None:
        n_bytes = known_bytes(contract, "q")
        yield Number("q", n_bytes, q)
        if contract.shift == 8 * n_bytes:  # Montgomery's q, for a kernel that subtracts q p.
            yield Number("q", n_bytes, -q)
    for high, _, bits in folds(contract):
        yield Number(high, _bytes(2 * contract.bits - bits), contract.unreduced(operands) >> bits)
    for each in contract.constants:
        yield Number("p" if each.modulus_byte == 0 else each.name, each.n_bytes, each.value)


def known_bytes(contract: Contract, name: str) -> int:
    """The length of an operand, of q or of p. Other numbers may be multiplied only in part: 0."""
    if contract.modulus and has_built_in_modulus(contract) and name in REDUCTION:
        lengths = {"q": contract.shift or contract.bits, "p": contract.modulus.bit_length()}
        return _bytes(lengths[name])
    operands = (each.name for each in contract.operands)
    return contract.n_bytes * (name in (*MULTIPLICATION, *REDUCTION, *operands))


def has_built_in_modulus(contract: Contract) -> bool:
    """Whether it reduces a product by a modulus of which no part is passed."""
    is_passed = any(each.modulus_byte is not None for each in contract.arguments)
    return bool(contract.modulus) and contract.operation in _REDUCING and not is_passed


def folds(contract: Contract) -> list[Fold]:
    """At the operands' length, and at that of the modulus if it is shorter."""
    if not (contract.modulus and has_built_in_modulus(contract)):
        return []
    lengths = dict.fromkeys((contract.bits, contract.modulus.bit_length()))
    return [Fold("h" + "'" * k, "c" + "'" * k, bits) for k, bits in enumerate(lengths)]


def constants(contract: Contract, chip: Chip) -> dict[str, dict[int, int]]:
    """The limbs that a kernel may hold in its code, by name and place."""
    if settings := modulus_settings(contract, chip):
        return {"p": dict(limb for limbs in settings.values() for limb in limbs)}
    values = {}
    if contract.modulus and has_built_in_modulus(contract):
        p, radix = contract.modulus, 1 << contract.shift
        values = {fold.constant: pow(2, fold.bits, p) for fold in folds(contract)}
        values |= {"p": p, "inverse": -pow(p, -1, radix) % radix}  # The inverse finds q.
    elif contract.operation is Operation.MODEL:
        values = {"k": scale(contract)}
    return {name: dict(enumerate(_limbs(value, chip))) for name, value in values.items()}


def scale(contract: Contract) -> int:
    """k, for a model that may multiply a by a constant: what it gains as a goes from 0 to 1."""
    others = [0] * (len(contract.operands) - 1)
    with suppress(InputError):
        return max(contract.unreduced([1, *others]) - contract.unreduced([0, *others]), 0)
    return 0


def modulus_settings(contract: Contract, chip: Chip) -> dict[str, list[tuple[int, int]]]:
    """The arguments in registers that are part of the modulus, with each limb's place and value."""
    return {
        each.name: list(enumerate(limbs, chip.n_limbs(each.modulus_byte)))
        for each in contract.arguments
        if each.role is Role.SETTING and each.modulus_byte is not None
        for limbs in [chip.limbs(each.value.to_bytes(each.n_bytes, "little"))]
    }


def _intermediates(contract: Contract, operands: Sequence[int]) -> Iterator[Number]:
    """What one step makes of a model's operands, as in (a + b) * c or a * a * a."""
    n = contract.n_bytes
    named = list(zip((each.name for each in contract.operands), operands, strict=True))
    for (x, left), (y, right) in combinations(named, 2):
        yield Number(f"({x}+{y})", n + 1, left + right)
        yield Number(f"({x}-{y})", n + 1, left - right)
    for (x, left), (y, right) in combinations_with_replacement(named, 2):
        yield Number(f"({x}·{y})", 2 * n, left * right)


def _bytes(bits: int) -> int:
    return -(-bits // 8)


def _limbs(value: int, chip: Chip) -> list[int]:
    bits = chip.limb_bits
    return [value >> k & (1 << bits) - 1 for k in range(0, value.bit_length(), bits)]
