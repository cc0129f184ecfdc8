"""What a kernel promises, as data. Tests, labels, the leakage check and exports all read it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import gmpy2

from avrkit.arith.numbers import Number, read_number
from avrkit.arith.primes import OPF_U, P192, RSR_SHIFT, default_u, opf_modulus
from avrkit.errors import InputError, unknown


class Role(Enum):
    RESULT = auto()  # A buffer that the kernel fills. It overlaps no other.
    OPERAND = auto()  # A secret, read-only buffer. Operands may be the same buffer.
    SETTING = auto()  # A public number in registers, which a fixed-size kernel may ignore.


@dataclass(frozen=True)
class Argument:
    name: str
    role: Role
    n_bytes: int
    value: int = 0  # Of a setting.
    modulus_byte: int | None = None  # Where it starts within the modulus, if it is part of that.

    @property
    def n_registers(self) -> int:
        return self.n_bytes if self.role is Role.SETTING else 2


@dataclass(frozen=True)
class Contract:
    """z = a * b; or, given a modulus, any z below 2^bits that is congruent to a * b / 2^shift."""

    name: str
    bits: int
    equation: str
    arguments: tuple[Argument, ...]
    modulus: int | None = None
    shift: int = 0

    @property
    def n_bytes(self) -> int:
        return self.bits // 8

    @property
    def result(self) -> Argument:
        return self.arguments[0]

    @property
    def operands(self) -> tuple[Argument, ...]:
        return tuple(argument for argument in self.arguments if argument.role is Role.OPERAND)

    @property
    def buffers(self) -> tuple[Argument, ...]:
        return (self.result, *self.operands)

    @property
    def settings(self) -> tuple[Argument, ...]:
        return tuple(argument for argument in self.arguments if argument.role is Role.SETTING)

    def read_operands(self, given: Sequence[Number]) -> tuple[int, ...]:
        if len(given) != len(self.operands):
            names = " and ".join(operand.name for operand in self.operands)
            raise InputError(f"Give {len(self.operands)} operands, {names}, not {len(given)}.")
        return tuple(
            read_number(value, operand.name, 8 * operand.n_bytes)
            for value, operand in zip(given, self.operands, strict=True)
        )

    def expected(self, operands: Sequence[int]) -> int:
        """The result by gmpy2, fully reduced."""
        product = gmpy2.mpz(operands[0]) * operands[1]
        if self.modulus is None:
            return int(product)
        return int(gmpy2.divm(product, 1 << self.shift, self.modulus))

    def accepts(self, operands: Sequence[int], result: int) -> bool:
        reduced = result % self.modulus if self.modulus else result
        return 0 <= result < 256**self.result.n_bytes and reduced == self.expected(operands)

    def quotient(self, operands: Sequence[int]) -> int | None:
        """Montgomery's q, for which a * b + q * modulus is a multiple of 2^shift."""
        if self.modulus is None or not self.shift:
            return None
        return int(gmpy2.divm(-operands[0] * operands[1], self.modulus, 1 << self.shift))


def _buffers(bits: int, result_bits: int) -> tuple[Argument, ...]:
    operands = (Argument(name, Role.OPERAND, bits // 8) for name in "ab")
    return (Argument("z", Role.RESULT, result_bits // 8), *operands)


def _words(bits: int) -> Argument:
    return Argument("words", Role.SETTING, 1, bits // 32)


def _mul(bits: int) -> Contract:
    return Contract("mul", bits, "z = a * b", (*_buffers(bits, 2 * bits), _words(bits)))


def _rsr_mul(bits: int) -> Contract:
    equation = f"z = a * b / 2^{RSR_SHIFT} (mod p), p = 2^192 - 2^64 - 1"
    return Contract("rsr_mul", bits, equation, _buffers(bits, bits), P192, RSR_SHIFT)


def _opf_mul(bits: int, u: Number | None = None) -> Contract:
    u = default_u(bits) if u is None else read_number(u, "u")
    if u not in OPF_U:
        raise InputError(
            f"u must have exactly 16 bits. Choose from {OPF_U[0]} to {OPF_U[-1]}, "
            f"or leave it out for {default_u(bits)}."
        )
    u_argument = Argument("u", Role.SETTING, 2, u, modulus_byte=bits // 8 - 2)
    equation = f"z = a * b / 2^{bits} (mod p), p = {u} * 2^{bits - 16} + 1"
    arguments = (*_buffers(bits, bits), _words(bits), u_argument)
    return Contract("opf_mul", bits, equation, arguments, opf_modulus(bits, u), bits)


# Each contract's maker, and the parameters that it takes beside the size.
_CONTRACTS: dict[str, tuple[Callable[..., Contract], tuple[str, ...]]] = {
    "mul": (_mul, ()),
    "rsr_mul": (_rsr_mul, ()),
    "opf_mul": (_opf_mul, ("u",)),
}


def make_contract(name: str, bits: int, **parameters: Number) -> Contract:
    if name not in _CONTRACTS:
        raise unknown("contract", name, _CONTRACTS)
    make, known = _CONTRACTS[name]
    for parameter in parameters:
        if parameter not in known:
            raise unknown(f"{name} parameter", parameter, ("bits", *known))
    return make(bits, **parameters)
