"""The contracts, by name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import gmpy2

from avrkit.errors import InputError, unknown
from avrkit.spec.contracts import Argument, Contract, Operation, Role
from avrkit.spec.curves.contracts import point_operation, scalar_multiplication
from avrkit.spec.curves.curve import CURVE_BITS, Curve, glv_curve, montgomery_curve, p192_curve
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import (
    OPF_BITS,
    OPF_U,
    P192,
    RSR_SHIFT,
    default_modulus,
    default_u,
    opf_modulus,
)

WHOLE_BYTES = range(8, 2049, 8)
_TWO_OPERANDS = (Operation.MULTIPLY, Operation.ADD, Operation.SUBTRACT)
_FORMULAS = {
    Operation.MULTIPLY: "a * b",
    Operation.SQUARE: "a^2",
    Operation.ADD: "a + b",
    Operation.SUBTRACT: "a - b",
    Operation.INVERT: "1 / a",
    Operation.REDUCE: "a",
}


def _buffers(operation: Operation, z_bits: int, a_bits: int, b_bits: int = 0) -> list[Argument]:
    buffers = [Argument("z", Role.RESULT, z_bits // 8), Argument("a", Role.OPERAND, a_bits // 8)]
    if operation in _TWO_OPERANDS:
        buffers.append(Argument("b", Role.OPERAND, (b_bits or a_bits) // 8))
    return buffers


def _words(bits: int) -> Argument:
    """A size that is not whole words has no count of them to pass."""
    return Argument("words", Role.SETTING, 1, bits // 32, is_passed=bits % 32 == 0)


def _equation(operation: Operation, shift: int, modulus: str) -> str:
    return f"z = {_FORMULAS[operation]}{f' / 2^{shift}' if shift else ''} (mod p), p = {modulus}"


def _whole(name: str, bits: int, operation: Operation) -> Contract:
    arguments = (*_buffers(operation, 2 * bits, bits), _words(bits))
    return Contract(name, bits, f"z = {_FORMULAS[operation]}", operation, arguments)


def _p192(name: str, bits: int, operation: Operation, shift: int = 0) -> Contract:
    arguments = _buffers(operation, bits, 2 * bits if operation is Operation.REDUCE else bits)
    equation = _equation(operation, shift, "2^192 - 2^64 - 1")
    return Contract(name, bits, equation, operation, tuple(arguments), P192, shift)


def _opf(
    name: str, bits: int, operation: Operation, b_bits: int = 0, u: Number | None = None
) -> Contract:
    u = default_u(bits) if u is None else read_number(u, "u")
    if u not in OPF_U:
        raise InputError(
            f"u must have exactly 16 bits. Choose from {OPF_U[0]} to {OPF_U[-1]}, "
            f"or leave it out for {default_u(bits)}."
        )
    is_montgomery = operation in (Operation.MULTIPLY, Operation.SQUARE) and not b_bits
    shift = bits if is_montgomery else 0
    u_argument = Argument("u", Role.SETTING, 2, u, modulus_byte=bits // 8 - 2)
    arguments = (*_buffers(operation, bits, bits, b_bits), _words(bits), u_argument)
    equation = _equation(operation, shift, f"{u} * 2^{bits - 16} + 1")
    return Contract(name, bits, equation, operation, arguments, opf_modulus(bits, u), shift)


def _any_modulus(bits: int, m: int, companion: Argument) -> tuple[Argument, ...]:
    modulus = Argument("m", Role.CONSTANT, bits // 8, m, modulus_byte=0)
    return (*_buffers(Operation.MULTIPLY, bits, bits), _words(bits), modulus, companion)


def _montgomery(name: str, bits: int, modulus: Number | None = None) -> Contract:
    m = default_modulus(bits) if modulus is None else read_number(modulus, "modulus", bits)
    if m < 3 or m % 2 == 0:
        raise InputError("Montgomery's method divides by 2, so give an odd modulus of 3 or more.")
    m_prime = Argument("m_prime", Role.CONSTANT, bits // 8, int(gmpy2.divm(-1, m, 1 << bits)))
    equation = _equation(Operation.MULTIPLY, bits, hex(m))
    arguments = _any_modulus(bits, m, m_prime)
    return Contract(name, bits, equation, Operation.MULTIPLY, arguments, m, bits)


def _modmul(name: str, bits: int, modulus: Number | None = None) -> Contract:
    m = default_modulus(bits) if modulus is None else read_number(modulus, "modulus", bits)
    if m.bit_length() != bits:
        raise InputError(f"The quotient is estimated from the top. Give a {bits}-bit modulus.")
    rho = Argument("rho", Role.CONSTANT, 9, (1 << 128) // (m >> (bits - 64)))
    equation = _equation(Operation.MULTIPLY, 0, hex(m))
    arguments = _any_modulus(bits, m, rho)
    return Contract(name, bits, equation, Operation.MULTIPLY, arguments, m, 0, True, True)


class _Family(NamedTuple):
    make: Callable[..., Contract]
    sizes: Sequence[int]  # In bits.
    parameters: tuple[str, ...] = ()  # That `make` takes beside the name and the size.


def _over_p192(operation: Operation, shift: int = 0) -> _Family:
    return _Family(partial(_p192, operation=operation, shift=shift), (192,))


def _over_opf(operation: Operation, b_bits: int = 0) -> _Family:
    return _Family(partial(_opf, operation=operation, b_bits=b_bits), OPF_BITS, ("u",))


def _on_curves(
    make: Callable[[str, Curve], Contract], curve_of: Callable[..., Curve], *parameters: str
) -> _Family:
    def on_curve(name: str, bits: int, **given: Number) -> Contract:
        return make(name, curve_of(bits, **given))

    return _Family(on_curve, (192,) if curve_of is p192_curve else CURVE_BITS, parameters)


_CONTRACTS = {
    "mul": _Family(partial(_whole, operation=Operation.MULTIPLY), WHOLE_BYTES),
    "sqr": _Family(partial(_whole, operation=Operation.SQUARE), WHOLE_BYTES),
    "p192_mul": _over_p192(Operation.MULTIPLY),
    "p192_add": _over_p192(Operation.ADD),
    "p192_sub": _over_p192(Operation.SUBTRACT),
    "p192_reduce": _over_p192(Operation.REDUCE),
    "rsr_mul": _over_p192(Operation.MULTIPLY, RSR_SHIFT),
    "rsr_sqr": _over_p192(Operation.SQUARE, RSR_SHIFT),
    "montgomery": _Family(_montgomery, WHOLE_BYTES, ("modulus",)),
    "modmul": _Family(_modmul, range(64, 2049, 8), ("modulus",)),
    "opf_mul": _over_opf(Operation.MULTIPLY),
    "opf_sqr": _over_opf(Operation.SQUARE),
    "opf_add": _over_opf(Operation.ADD),
    "opf_sub": _over_opf(Operation.SUBTRACT),
    "opf_mul16": _over_opf(Operation.MULTIPLY, b_bits=16),
    "opf_inv": _over_opf(Operation.INVERT),
    "scalar_mul": _on_curves(scalar_multiplication, p192_curve),
    "glv_scalar_mul": _on_curves(scalar_multiplication, glv_curve),
    "glv_point_add": _on_curves(partial(point_operation, adds=True), glv_curve),
    "glv_point_double": _on_curves(partial(point_operation, adds=False), glv_curve),
    "ladder_scalar_mul": _on_curves(scalar_multiplication, montgomery_curve, "u"),
    "ladder_point_add": _on_curves(partial(point_operation, adds=True), montgomery_curve, "u"),
    "ladder_point_double": _on_curves(partial(point_operation, adds=False), montgomery_curve, "u"),
}


def _family(name: str) -> _Family:
    if not isinstance(name, str) or name not in _CONTRACTS:
        raise unknown("contract", name, _CONTRACTS)
    return _CONTRACTS[name]


def number_contracts() -> list[str]:
    """The names of those whose operands are numbers, not points."""
    return [name for name in _CONTRACTS if "scalar" not in name and "point" not in name]


def contract_sizes(name: str) -> Sequence[int]:
    return _family(name).sizes


def contract_parameters(name: str) -> tuple[str, ...]:
    return _family(name).parameters


def make_contract(name: str, bits: int, **parameters: Number) -> Contract:
    for parameter in parameters.keys() - contract_parameters(name):
        raise unknown(f"{name} parameter", parameter, ("bits", *contract_parameters(name)))
    return _family(name).make(name, bits, **parameters)
