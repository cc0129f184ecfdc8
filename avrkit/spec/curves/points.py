"""Reading the scalars and points that people bring."""

from collections.abc import Sequence
from typing import Any

from avrkit.errors import InputError
from avrkit.spec.contracts import Argument
from avrkit.spec.curves.contracts import Coordinates, CurveContract, ScalarMultiplication
from avrkit.spec.numbers import read_number


def read_curve_operands(contract: CurveContract, given: Sequence[Any]) -> tuple[int, ...]:
    """The operands as the chip stores them. A point's x and y may come as a pair, or in a row.

    A scalar multiplication validates its operands on the chip, so here they need only fit.
    """
    takes_scalar = isinstance(contract, ScalarMultiplication)
    scalars, points = (given[:1], given[1:]) if takes_scalar else ((), given)
    values = [read_number(k, "k", contract.bits) for k in scalars]
    numbers = [x for each in points for x in (each if isinstance(each, tuple | list) else [each])]
    count, buffers = contract.n_coordinates, contract.operands
    point = "(x, y)" if count == 2 else "x"
    usage = ", ".join("k" if each.name == "k" else f"{each.name} as {point}" for each in buffers)
    if scalars:
        buffers = buffers[1:]
        if not points:
            numbers = [*contract.curve.generator[:count]]
        elif count == 2 and len(numbers) == 1:  # x then y, as the chip stores them.
            whole = read_number(numbers[0], "point", 2 * contract.bits)
            numbers = [*contract.split(whole, buffers[0])] if whole >> contract.bits else numbers
    if len(numbers) != count * len(buffers):
        default = " Leave the point out for the generator." * takes_scalar
        raise InputError(f"These are not this kernel's operands. Give {usage}.{default}")

    for i, buffer in enumerate(buffers):
        coordinates = _read_point(contract, buffer, numbers[count * i : count * (i + 1)])
        values.append(contract.encode(coordinates, buffer))
    if reason := contract.refusal(values):
        raise InputError(reason)
    return tuple(values)


def _read_point(contract: CurveContract, buffer: Argument, given: Sequence[Any]) -> Coordinates:
    point = tuple(
        read_number(number, f"The {axis} of {buffer.name}", contract.bits)
        for number, axis in zip(given, "xy", strict=False)
    )
    if not isinstance(contract, ScalarMultiplication) and (fault := contract.fault_in(point)):
        raise InputError(fault)
    return point
