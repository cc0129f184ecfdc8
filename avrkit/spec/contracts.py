"""What a kernel promises, as data. Tests, labels, the leakage check and exports all read it."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import gmpy2

from avrkit.errors import InputError
from avrkit.spec.numbers import Number, read_number


class Role(Enum):
    RESULT = auto()  # A buffer that the kernel fills. It overlaps no other.
    OPERAND = auto()  # A secret, read-only buffer. Operands may be the same buffer.
    CONSTANT = auto()  # A public, read-only buffer, such as the modulus.
    SETTING = auto()  # A public number in registers, which a fixed-size kernel may ignore.


class Operation(Enum):
    MULTIPLY = auto()
    SQUARE = auto()
    ADD = auto()
    SUBTRACT = auto()
    INVERT = auto()  # Also returns a uint8_t: 0, or non-zero if there is no inverse.
    REDUCE = auto()
    CURVE = auto()  # On points of an elliptic curve. The contract is a `CurveContract`.
    MODEL = auto()  # Whatever a subclass of `Contract` says, in `expected` and `accepts`.


@dataclass(frozen=True)
class Argument:
    name: str
    role: Role
    n_bytes: int
    value: int = 0  # Of a constant or a setting.
    modulus_byte: int | None = None  # Where it starts within the modulus, if it is part of that.
    is_passed: bool = True  # If not, its registers are still reserved, but may hold anything.

    @property
    def n_registers(self) -> int:
        return self.n_bytes if self.role is Role.SETTING else 2


@dataclass(frozen=True)
class Field:
    """The integers modulo `modulus`, which need not be prime, as kernels store and pass them.

    x is stored in `bits` bits as x * 2^shift. Plain form has a shift of 0, and Montgomery form one
    of `bits`.
    """

    bits: int
    modulus: int
    modulus_text: str  # As an equation shows it.
    shift: int = 0
    # What a user sets to choose it, such as u, with the defaults filled in.
    parameters: Mapping[str, int] = dataclasses.field(default_factory=dict, hash=False)
    arguments: tuple[Argument, ...] = ()  # They pass it to a kernel, after the operands.
    is_reduced: bool = False  # Whether numbers are below the modulus, or may be anything that fits.


@dataclass(frozen=True)
class Contract:
    """An operation over a field or, if it has none, over the integers.

    z is the operation's result. In a field, z is congruent to that result over 2^shift.
    """

    name: str
    bits: int
    equation: str
    operation: Operation
    arguments: tuple[Argument, ...]
    field: Field | None = None
    shift: int = 0  # The field's shift where its elements are multiplied, and otherwise 0.
    factor: int = 1  # A constant by which the first operand is multiplied beforehand.

    @property
    def modulus(self) -> int | None:
        return self.field.modulus if self.field else None

    @property
    def reduced_result(self) -> bool:
        """Whether z must be below the modulus. Then so must the operands."""
        return bool(self.field and self.field.is_reduced)

    @property
    def n_bytes(self) -> int:
        return self.bits // 8

    @property
    def result(self) -> Argument:
        return self.arguments[0]

    @cached_property
    def operands(self) -> tuple[Argument, ...]:
        return self._having(Role.OPERAND)

    @cached_property
    def constants(self) -> tuple[Argument, ...]:
        return self._having(Role.CONSTANT)

    @cached_property
    def buffers(self) -> tuple[Argument, ...]:
        return (self.result, *self.operands, *self.constants)

    @property
    def job(self) -> tuple[object, ...]:
        """What it computes, but for the shift and for how the modulus reaches the kernel."""
        sizes = tuple(each.n_bytes for each in (self.result, *self.operands))
        is_general = self.operation in (Operation.CURVE, Operation.MODEL) or self.factor != 1
        return self.name if is_general else self.operation, sizes, self.modulus, self.reduced_result

    @property
    def returns_status(self) -> bool:
        """Whether the kernel returns a uint8_t, which is 0 unless it refuses its operands."""
        return self.operation is Operation.INVERT

    def _having(self, role: Role) -> tuple[Argument, ...]:
        return tuple(argument for argument in self.arguments if argument.role is role)

    def read_operands(self, given: Sequence[Number]) -> tuple[int, ...]:
        if len(given) != len(self.operands):
            names = " and ".join(operand.name for operand in self.operands)
            count = "1 operand" if len(self.operands) == 1 else f"{len(self.operands)} operands"
            raise InputError(f"Give {count}, {names}, not {len(given)}.")
        values = tuple(
            read_number(value, operand.name, 8 * operand.n_bytes)
            for value, operand in zip(given, self.operands, strict=True)
        )
        if reason := self.refusal(values):
            raise InputError(reason)
        return values

    def refusal(self, operands: Sequence[int]) -> str | None:
        """Why the contract does not cover these operands, if it does not."""
        if self.field and self.field.is_reduced and max(operands) >= self.field.modulus:
            return "The operands must be below the modulus. Reduce them with % kernel.modulus."
        if self.operation is Operation.INVERT and gmpy2.gcd(operands[0], self.modulus) != 1:
            return (
                "a has no inverse, for it is zero modulo p or shares a factor with p. "
                "Give another number."
            )
        return None

    def objection(self, operands: Sequence[int]) -> str | None:
        """Why the kernel itself must refuse these operands, with a non-zero status, if it must."""
        return None

    def unreduced(self, operands: Sequence[int]) -> int:
        a, b = gmpy2.mpz(operands[0]) * self.factor, operands[-1]
        if self.operation is Operation.INVERT:
            return int(gmpy2.invert(a, self.modulus))
        linear = {Operation.ADD: a + b, Operation.SUBTRACT: a - b, Operation.REDUCE: a}
        return int(linear[self.operation] if self.operation in linear else a * b)

    def expected(self, operands: Sequence[int]) -> int:
        """The result by gmpy2, fully reduced."""
        if self.modulus is None:
            return self.unreduced(operands)
        return int(gmpy2.divm(self.unreduced(operands), 1 << self.shift, self.modulus))

    def accepts(self, operands: Sequence[int], result: int) -> bool:
        reduced = result % self.modulus if self.modulus and not self.reduced_result else result
        return 0 <= result < 256**self.result.n_bytes and reduced == self.expected(operands)

    def quotient(self, operands: Sequence[int]) -> int | None:
        """The q of the reduction. With a shift q * p is added, and without one it is subtracted."""
        if self.modulus is None:
            return None
        if not self.shift:
            return self.unreduced(operands) // self.modulus % (1 << self.bits)
        return int(gmpy2.divm(-self.unreduced(operands), self.modulus, 1 << self.shift))
