"""The contracts that have names. Each is an operation over a field, the integers or a curve."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from avrkit.errors import InputError, unknown
from avrkit.spec import fields
from avrkit.spec.contracts import Argument, Contract, Field, Operation, Role
from avrkit.spec.curves.contracts import (
    multiple_and_sum,
    point_addition,
    point_doubling,
    public_key,
    scalar_multiplication,
    x25519,
)
from avrkit.spec.curves.curve import (
    CURVE_BITS,
    NIST_BITS,
    Curve,
    curve25519,
    glv_curve,
    montgomery_curve,
    nist_curve,
    p256_curve,
)
from avrkit.spec.moduli import read_modulus
from avrkit.spec.numbers import Number
from avrkit.spec.primes import OPF_BITS

WHOLE_BYTES = range(8, fields.MOST_BITS + 1, 8)
USUAL_BITS = 192
_Member = TypeVar("_Member", covariant=True)


@dataclass(frozen=True)
class _Family(Generic[_Member]):
    """Fields, or curves, of one kind. `make(bits, **parameters)` gives one of them."""

    make: Callable[..., _Member]
    sizes: Sequence[int]  # In bits.
    parameters: tuple[str, ...] = ()


_INTEGERS = _Family(lambda bits: None, WHOLE_BYTES)
_ANY_FIELD = _Family(fields.any_field, WHOLE_BYTES, ("modulus", "shift"))
_P192 = _Family(fields.p192_field, (192,))
_P256 = _Family(lambda bits: replace(p256_curve().field, parameters={}), (256,))
_P25519 = _Family(lambda bits: replace(curve25519().field, parameters={}), (256,))
_RSR = _Family(fields.rsr_field, (192,))
_MONTGOMERY = _Family(fields.montgomery_field, WHOLE_BYTES, ("modulus",))
_REDUCED = _Family(fields.reduced_field, range(64, 2049, 8), ("modulus",))
_OPF = _Family(fields.opf_field, OPF_BITS, ("u",))
_NIST_CURVES = _Family(nist_curve, NIST_BITS)
_CURVE25519 = _Family(curve25519, (256,))
_GLV_CURVES = _Family(glv_curve, CURVE_BITS)
_MONTGOMERY_CURVES = _Family(montgomery_curve, CURVE_BITS, ("u",))

_ON_NUMBERS: dict[str, tuple[Operation, _Family[Field | None]]] = {
    "mul": (Operation.MULTIPLY, _INTEGERS),
    "sqr": (Operation.SQUARE, _INTEGERS),
    "p192_mul": (Operation.MULTIPLY, _P192),
    "p192_add": (Operation.ADD, _P192),
    "p192_sub": (Operation.SUBTRACT, _P192),
    "p192_reduce": (Operation.REDUCE, _P192),
    "rsr_mul": (Operation.MULTIPLY, _RSR),
    "rsr_sqr": (Operation.SQUARE, _RSR),
    "montgomery": (Operation.MULTIPLY, _MONTGOMERY),
    "modmul": (Operation.MULTIPLY, _REDUCED),
    "opf_mul": (Operation.MULTIPLY, _OPF),
    "opf_sqr": (Operation.SQUARE, _OPF),
    "opf_add": (Operation.ADD, _OPF),
    "opf_sub": (Operation.SUBTRACT, _OPF),
    "opf_mul16": (Operation.MULTIPLY, _OPF),
    "opf_inv": (Operation.INVERT, _OPF),
    "p256_reduce": (Operation.REDUCE, _P256),
    "p25519_reduce": (Operation.REDUCE, _P25519),
    "field_mul": (Operation.MULTIPLY, _ANY_FIELD),
    "field_sqr": (Operation.SQUARE, _ANY_FIELD),
    "field_add": (Operation.ADD, _ANY_FIELD),
    "field_sub": (Operation.SUBTRACT, _ANY_FIELD),
}
_SHORT_B_BITS = {"opf_mul16": 16}  # Here b is a small plain integer, and no element of the field.
_ON_POINTS: dict[str, tuple[Callable[[str, Curve], Contract], _Family[Curve]]] = {
    "scalar_mul": (scalar_multiplication, _NIST_CURVES),
    "public_key": (public_key, _NIST_CURVES),
    "x25519": (x25519, _CURVE25519),
    "p25519_a24": (multiple_and_sum, _CURVE25519),
    "glv_scalar_mul": (scalar_multiplication, _GLV_CURVES),
    "glv_point_add": (point_addition, _GLV_CURVES),
    "glv_point_double": (point_doubling, _GLV_CURVES),
    "ladder_scalar_mul": (scalar_multiplication, _MONTGOMERY_CURVES),
    "ladder_point_add": (point_addition, _MONTGOMERY_CURVES),
    "ladder_point_double": (point_doubling, _MONTGOMERY_CURVES),
}
_FAMILIES = {name: family for name, (_, family) in (_ON_NUMBERS | _ON_POINTS).items()}
_FORMULAS = {
    Operation.MULTIPLY: "a * b",
    Operation.SQUARE: "a^2",
    Operation.ADD: "a + b",
    Operation.SUBTRACT: "a - b",
    Operation.INVERT: "1 / a",
    Operation.REDUCE: "a",
}


def is_contract(name: object) -> bool:
    return isinstance(name, str) and name in _FAMILIES


def takes_any_field(name: object) -> bool:
    """Whether it is a `field_*` contract, whose modulus and shift are the user's to choose."""
    return isinstance(name, str) and _FAMILIES.get(name) is _ANY_FIELD


def number_contracts() -> list[str]:
    """The names of those whose operands are numbers, not points."""
    return list(_ON_NUMBERS)


def contract_sizes(name: str) -> Sequence[int]:
    return _family(name).sizes


def contract_parameters(name: str) -> tuple[str, ...]:
    return _family(name).parameters


def default_bits(name: object, parameters: Mapping[str, Number], sizes: Sequence[int] = ()) -> int:
    """The size where none is given. That of a `field_*` contract just holds its modulus.

    `sizes` are a kernel's, and by default the contract's. If there is only one, that is it.
    """
    if takes_any_field(name) and "modulus" in parameters:
        least = min(fields.whole_bytes(read_modulus(parameters["modulus"])), fields.MOST_BITS)
        return next((bits for bits in sizes if bits >= least), least)
    sizes = sizes or (contract_sizes(str(name)) if is_contract(name) else ())
    return sizes[0] if len(sizes) == 1 else USUAL_BITS


def make_contract(name: str, bits: int, /, **parameters: Number) -> Contract:
    for parameter in parameters.keys() - contract_parameters(name):
        raise unknown(f"{name} parameter", parameter, ("bits", *contract_parameters(name)))
    if name in _ON_POINTS:
        on_points, curves = _ON_POINTS[name]
        return on_points(name, curves.make(bits, **parameters))
    operation, family = _ON_NUMBERS[name]
    return _on_numbers(name, bits, operation, family.make(bits, **parameters))


def field_contract(name: str, over: Contract) -> Contract:
    """The contract of that name, with the size of `over` and the parameters of its field."""
    assert over.field
    known = {"modulus": over.field.modulus, "shift": over.field.shift, **over.field.parameters}
    return make_contract(name, over.bits, **{key: known[key] for key in contract_parameters(name)})


def same_job(name: str, asked: Contract) -> Contract | None:
    """The contract of that name that does the job of `asked`, at any shift, if there is one."""
    p, bits = asked.modulus, asked.bits
    if bits not in contract_sizes(name) or (contract_parameters(name) and not p):
        return None
    known = {"modulus": p, "shift": asked.shift, "u": p >> max(0, bits - 16)} if p else {}
    try:
        found = make_contract(name, bits, **{key: known[key] for key in contract_parameters(name)})
    except InputError:  # That kind of field cannot have this modulus.
        return None
    return found if found.job == asked.job else None


def _family(name: str) -> _Family[object]:
    if not is_contract(name):
        raise unknown("contract", name, _FAMILIES)
    return _FAMILIES[name]


def _on_numbers(name: str, bits: int, operation: Operation, field: Field | None) -> Contract:
    z_bits = bits if field else 2 * bits
    a_bits = 2 * bits if operation is Operation.REDUCE else bits
    buffers = [Argument("z", Role.RESULT, z_bits // 8), Argument("a", Role.OPERAND, a_bits // 8)]
    if operation in (Operation.MULTIPLY, Operation.ADD, Operation.SUBTRACT):
        buffers.append(Argument("b", Role.OPERAND, _SHORT_B_BITS.get(name, bits) // 8))
    equation = f"z = {_FORMULAS[operation]}"
    if field is None:
        return Contract(name, bits, equation, operation, (*buffers, fields.word_count(bits)))
    # Two stored elements each carry a factor 2^shift, and their product must carry only one.
    is_product = operation in (Operation.MULTIPLY, Operation.SQUARE) and name not in _SHORT_B_BITS
    shift = field.shift if is_product else 0
    equation += f" / 2^{shift}" * bool(shift) + f" (mod p), p = {field.modulus_text}"
    return Contract(name, bits, equation, operation, (*buffers, *field.arguments), field, shift)
