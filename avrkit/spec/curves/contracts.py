"""Contracts on the points of a curve. As in any other, an operand is its buffer as one number."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import gmpy2

from avrkit.spec.contracts import Argument, Contract, Operation, Role
from avrkit.spec.curves.curve import Curve

Coordinates = tuple[int, ...]  # (x, y), or (x,) on a Montgomery curve.


@dataclass(frozen=True, kw_only=True)
class CurveContract(Contract, ABC):
    curve: Curve

    @property
    def n_coordinates(self) -> int:
        return 1 if self.curve.is_x_only else 2

    @property
    def points(self) -> tuple[Argument, ...]:
        """The operands that are not the scalar."""
        return tuple(each for each in self.operands if each.name != "k")

    def join(self, numbers: Sequence[int]) -> int:
        return sum(number << self.bits * i for i, number in enumerate(numbers))

    def split(self, value: int, buffer: Argument) -> Coordinates:
        count = buffer.n_bytes // self.n_bytes
        return tuple((value >> self.bits * i) % (1 << self.bits) for i in range(count))

    @abstractmethod
    def encode(self, point: Coordinates, buffer: Argument) -> int:
        """A plain affine point, as the buffer holds it."""

    @abstractmethod
    def decode(self, value: int, buffer: Argument) -> Coordinates:
        """The affine point that the buffer holds, or () for the point at infinity."""

    def fault_in(self, point: Coordinates) -> str | None:
        """Why this is no point of the curve, if it is not."""
        curve, x = self.curve, point[0]
        if max(point) >= curve.p:
            return "A coordinate is not below p. Reduce it with % kernel.modulus."
        if not (
            curve.has_x(x) if curve.is_x_only else curve.y_squared(x) == point[1] ** 2 % curve.p
        ):
            return f"The point is not on the curve, {curve.name}. Try kernel.generator."
        return None


@dataclass(frozen=True, kw_only=True)
class ScalarMultiplication(CurveContract):
    """k times a point, or times the generator if the contract takes no point.

    The kernel validates its input. For an invalid one its status is not 0, and z is zero.
    """

    @property
    def returns_status(self) -> bool:
        return True

    def encode(self, point: Coordinates, buffer: Argument) -> int:
        return self.join(point)

    def decode(self, value: int, buffer: Argument) -> Coordinates:
        return self.split(value, buffer)

    @property
    def statuses(self) -> str:
        """What the kernel returns, as a header says it."""
        return (
            f"Returns 0; or 1 for a bad k,{' or 2 for a bad point,' * bool(self.points)} and then "
            f"z is zero. A good k is above 0 and below the order, {int(self.curve.order):#x}"
        )

    def _point(self, operands: Sequence[int]) -> Coordinates:
        return self.split(operands[1], self.result) if self.points else self.curve.generator

    def objection(self, operands: Sequence[int]) -> str | None:
        k, point = operands[0], self._point(operands)
        if not 0 < k < self.curve.order:
            return "k is out of range. Give a scalar from 1 to kernel.order - 1."
        if fault := self.fault_in(point):
            return fault
        if self.curve.is_x_only and self.curve.multiply_x(4, point[0]) is None:
            return "The point has order 2 or 4, so it hides no secret. Try kernel.generator."
        return None

    def expected(self, operands: Sequence[int]) -> int:
        if self.objection(operands):
            return 0
        k, (x, *y) = operands[0], self._point(operands)
        if self.curve.is_x_only:
            return self.curve.multiply_x(k, x) or 0
        return self.join(self.curve.multiply(k, (x, y[0])) or ())

    def accepts(self, operands: Sequence[int], result: int) -> bool:
        return result == self.expected(operands)


@dataclass(frozen=True, kw_only=True)
class X25519(ScalarMultiplication):
    """RFC 7748's function, which takes any k and u. Its status is not 0 if z is zero."""

    @property
    def statuses(self) -> str:
        return (
            "Any k and u will do, in RFC 7748's byte order. Returns 0; or 2 if z is all zeros, "
            "which means that u has a small order and that z is no secret"
        )

    def objection(self, operands: Sequence[int]) -> str | None:
        if self.expected(operands):
            return None
        return "u has a small order, so z is all zeros and is no secret. Try kernel.generator."

    def expected(self, operands: Sequence[int]) -> int:
        k, u = operands
        clamped = 2**254 + k % 2**254 - k % 8
        return self.curve.multiply_x(clamped, u % 2**255 % self.curve.p) or 0


@dataclass(frozen=True, kw_only=True)
class PointOperation(CurveContract):
    """One addition or doubling, on points as a scalar multiplication keeps them.

    Each coordinate is in Montgomery form, and may be p or more. A buffer with room for a Z is
    projective: x = X / Z on a Montgomery curve, and otherwise x = X / Z^2 and y = Y / Z^3.
    """

    def _powers(self, buffer: Argument) -> tuple[int, ...]:
        """The power of Z in each coordinate, or nothing if the buffer is affine."""
        if buffer.n_bytes == self.n_coordinates * self.n_bytes:
            return ()
        return (1, 1) if self.curve.is_x_only else (2, 3, 1)

    def encode(self, point: Coordinates, buffer: Argument, z: int = 1) -> int:
        if powers := self._powers(buffer):
            point = tuple(c * z**power for c, power in zip((*point, 1), powers, strict=True))
        return self.join([(c << self.shift) % self.curve.p for c in point])

    def decode(self, value: int, buffer: Argument) -> Coordinates:
        p = self.curve.p
        numbers = [int(gmpy2.divm(c, 1 << self.shift, p)) for c in self.split(value, buffer)]
        if not (powers := self._powers(buffer)):
            return tuple(numbers)
        if not (z := numbers.pop()):
            return ()
        return tuple(int(gmpy2.divm(c, z**n, p)) for c, n in zip(numbers, powers, strict=False))

    def _outcome(self, operands: Sequence[int]) -> Coordinates:
        """The affine result, or nothing where the formula does not apply."""
        curve, points = self.curve, list(map(self.decode, operands, self.operands))
        a, *others = points
        if not all(points) or (others and a[0] == others[0][0]):
            return ()
        if not curve.is_x_only:
            b = points[-1]
            return curve.add((a[0], a[1]), (b[0], b[1])) or ()
        if not others:
            doubled = curve.multiply_x(2, a[0])
            return () if doubled is None else (doubled,)
        (x1,), (x2,), (apart,) = points
        if not apart:
            return ()
        return (int(gmpy2.divm((x1 * x2 - 1) ** 2, apart * (x1 - x2) ** 2, curve.p)),)

    def refusal(self, operands: Sequence[int]) -> str | None:
        if self._outcome(operands):
            return None
        return (
            "The formula does not cover these points: one is at infinity or has order 2, or two "
            "to be added share an x. Give others."
        )

    def expected(self, operands: Sequence[int]) -> int:
        """The result with Z = 1. `accepts` takes the same point with any other Z too."""
        return self.encode(self._outcome(operands), self.result)

    def accepts(self, operands: Sequence[int], result: int) -> bool:
        return self.decode(result, self.result) == self._outcome(operands)


def _buffers(curve: Curve, **lengths: int) -> tuple[Argument, ...]:
    """The result and the operands, given how many numbers each holds."""
    return tuple(
        Argument(name, Role.RESULT if name == "z" else Role.OPERAND, count * curve.bits // 8)
        for name, count in lengths.items()
    )


def scalar_multiplication(name: str, curve: Curve) -> Contract:
    count = 1 if curve.is_x_only else 2
    arguments = _buffers(curve, z=count, k=1, point=count)
    equation = f"z = k * point{', x only,' * curve.is_x_only} on {curve.name}"
    return ScalarMultiplication(
        name, curve.bits, equation, Operation.CURVE, arguments, curve.field, curve=curve
    )


def public_key(name: str, curve: Curve) -> Contract:
    equation = f"z = k * generator on {curve.name}"
    arguments = _buffers(curve, z=2, k=1)
    return ScalarMultiplication(
        name, curve.bits, equation, Operation.CURVE, arguments, curve.field, curve=curve
    )


def x25519(name: str, curve: Curve) -> Contract:
    equation = "z = X25519(k, u), as in RFC 7748"
    arguments = _buffers(curve, z=1, k=1, u=1)
    return X25519(name, curve.bits, equation, Operation.CURVE, arguments, curve.field, curve=curve)


def multiple_and_sum(name: str, curve: Curve) -> Contract:
    """The step of a Montgomery curve's doubling that has its constant. It is on numbers."""
    equation = f"z = {curve.a24} * a + b (mod p), p = {curve.field.modulus_text}"
    arguments = _buffers(curve, z=1, a=1, b=1)
    return Contract(
        name, curve.bits, equation, Operation.ADD, arguments, curve.field, factor=curve.a24
    )


def point_addition(name: str, curve: Curve) -> Contract:
    """With x alone, a + b can be found only given the x of a - b. Otherwise b is affine."""
    lengths = (
        {"z": 2, "a": 2, "b": 2, "difference": 1} if curve.is_x_only else {"z": 3, "a": 3, "b": 2}
    )
    return _point_operation(name, curve, "a + b", _buffers(curve, **lengths))


def point_doubling(name: str, curve: Curve) -> Contract:
    count = 2 if curve.is_x_only else 3
    return _point_operation(name, curve, "2a", _buffers(curve, z=count, a=count))


def _point_operation(
    name: str, curve: Curve, formula: str, arguments: tuple[Argument, ...]
) -> Contract:
    equation = f"z = {formula}{', x only,' * curve.is_x_only} on {curve.name}"
    field = curve.field
    return PointOperation(
        name, curve.bits, equation, Operation.CURVE, arguments, field, field.shift, curve=curve
    )
