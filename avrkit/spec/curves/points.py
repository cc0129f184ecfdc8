"""Reading the scalars and points that people bring."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from avrkit.errors import InputError
from avrkit.spec.contracts import Argument
from avrkit.spec.curves.contracts import X25519, Coordinates, CurveContract, ScalarMultiplication
from avrkit.spec.numbers import read_number


def read_curve_operands(contract: CurveContract, given: Sequence[Any]) -> tuple[int, ...]:
    """The operands as the chip stores them. A point's x and y may come as a pair, or in a row.

    A scalar multiplication validates its operands on the chip, so here they need only fit.
    """
    if isinstance(contract, X25519):
        given = [_from_string(each, name) for each, name in zip_longest(given, "ku"[: len(given)])]
    takes_scalar = isinstance(contract, ScalarMultiplication)
    scalars, points = (given[:1], given[1:]) if takes_scalar else ((), given)
    values = [read_number(k, "k", contract.bits) for k in scalars]
    numbers = [x for each in points for x in (each if isinstance(each, tuple | list) else [each])]
    count, buffers = contract.n_coordinates, contract.operands
    point = "(x, y)" if count == 2 else "x"
    usage = ", ".join(
        each.name if each.name in ("k", "u") else f"{each.name} as {point}" for each in buffers
    )
    if scalars:
        buffers = contract.points
    if scalars and buffers:
        if not points:
            numbers = [*contract.curve.generator[:count]]
        elif count == 2 and len(numbers) == 1:  # x then y, as the chip stores them.
            whole = read_number(numbers[0], "point", 2 * contract.bits)
            numbers = [*contract.split(whole, buffers[0])] if whole >> contract.bits else numbers
    if len(numbers) != count * len(buffers):
        default = " Leave the point out for the generator." * (
            takes_scalar and bool(contract.points)
        )
        raise InputError(f"These are not this kernel's operands. Give {usage}.{default}")

    for i, buffer in enumerate(buffers):
        coordinates = _read_point(contract, buffer, numbers[count * i : count * (i + 1)])
        values.append(contract.encode(coordinates, buffer))
    if reason := contract.refusal(values):
        raise InputError(reason)
    return tuple(values)


def _from_string(given: Any, name: str | None) -> Any:
    """X25519's keys are strings of bytes, lowest first, and RFC 7748 and OpenSSL print them so.

    Anything else is left as it is, to be read as a number.
    """
    if isinstance(given, str):
        text = re.sub(r"(?i)^\s*(priv|pub):", "", given).strip()
        digits = re.sub(r"[\s:]", "", text)
        is_decimal = re.fullmatch(r"[1-9][0-9]*|0", text)
        if is_decimal or not re.fullmatch(r"(?i)([0-9a-f]{2}){8,}", digits):
            return given
        given = bytes.fromhex(digits)
    if not name or not isinstance(given, bytes | bytearray):
        return given
    if len(given) != 32:
        raise InputError(
            f"{name} has {len(given)} bytes. Give the 32 of a raw X25519 key, or else a number."
        )
    return int.from_bytes(given, "little")


def _read_point(contract: CurveContract, buffer: Argument, given: Sequence[Any]) -> Coordinates:
    point = tuple(
        read_number(
            number, "u" if buffer.name == "u" else f"The {axis} of {buffer.name}", contract.bits
        )
        for number, axis in zip(given, "xy", strict=False)
    )
    if not isinstance(contract, ScalarMultiplication) and (fault := contract.fault_in(point)):
        raise InputError(fault)
    return point
