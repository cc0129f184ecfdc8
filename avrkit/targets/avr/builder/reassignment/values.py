"""Straight-line code as *values*: stretches of time for which a register must keep its number.

A value starts at the instruction that fills a register, lasts through those that update it in
place, and ends at the last that reads it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from avrkit.targets.avr.chips import POINTERS
from avrkit.targets.avr.instructions import OPS, Effect, Op
from avrkit.targets.listing import Line

ANYWHERE = frozenset(range(2, 32))

_OPS = {op.mnemonic: op for op in OPS}
_ALIASES = {"clr": "eor", "lsl": "add", "rol": "adc"}  # Each names its register twice.
_ONLY_FLAGS = ("sec", "clc", "cli")
_COMMUTATIVE = ("add", "adc", "and", "or", "eor")
_CANCELLING = ("eor", "sub", "sbc")  # With one register twice, its contents do not matter.
_IN_LINE = (Effect.NONE, Effect.LOAD, Effect.STORE, Effect.PUSH, Effect.POP, Effect.IN, Effect.OUT)
_ADDRESS = re.compile(r"-?(?P<pointer>[XYZ])\+?\d*")
_REGISTER = re.compile(r"\br(\d+)\b")


@dataclass(eq=False)
class Value:
    register: int
    start: int
    end: int
    allowed: frozenset[int] = ANYWHERE
    # If it is the sum of two values that end there, it may take the register of either.
    parents: tuple["Value", ...] = ()

    def pin(self) -> None:
        self.allowed = frozenset([self.register])


class Step(NamedTuple):
    """An instruction, with a value for each register that it names. A `movw` is two `mov`s."""

    line: Line
    mnemonic: str
    operands: list[Value]
    is_high_half: bool = False  # Of a `movw`.
    result: Value | None = None  # Only if that has parents.


class Code:
    """Step t reads its values just before time t, and writes at time t. Time 0 is the entry."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.steps: list[Step] = []
        self.values: list[Value] = []
        self._held: dict[int, Value] = {}
        for line in lines:
            mnemonic, text = _parts(line)
            numbers = [int(each) for each in _REGISTER.findall(text)]
            if mnemonic == "movw":
                for half in (0, 1):
                    operands = self._operands("mov", text, [each + half for each in numbers])
                    self.steps.append(Step(line, "mov", operands, is_high_half=bool(half)))
            else:
                operands = self._operands(mnemonic, text, numbers) if numbers else []
                self.steps.append(Step(line, mnemonic, operands))
        self._split_at_sums()

    def _operands(self, mnemonic: str, text: str, numbers: list[int]) -> list[Value]:
        """The next step's values, which it makes last until now, or starts."""
        op, time = _op(mnemonic), len(self.steps) + 1
        named = dict(zip(_fields(op), numbers * (1 + (mnemonic in _ALIASES)), strict=True))
        is_cancelled = op.mnemonic in _CANCELLING and named["d"] == named["r"]
        reads = "" if is_cancelled else op.reads
        values = {each: self._use(named[each], time) for each in named if each in reads}
        if address := _ADDRESS.search(text):
            is_stepped = not re.fullmatch(r"\w|\w\+\d+", address[0])
            self._pin_pair(POINTERS[address["pointer"]], time + is_stepped)
        if "D" in op.writes:
            return self._pin_pair(named["d"], time + 1)[:1]
        if "d" in op.writes:
            values["d"] = values.get("d") or self._new(named["d"], time)
            values["d"].end = time + 1
        operands = [values.get(each) or values["d"] for each in _fields(op)[: len(numbers)]]
        for value in operands:
            value.allowed = value.allowed.intersection(op.registers) or value.allowed
        return operands

    def _new(self, register: int, time: int) -> Value:
        value = self._held[register] = Value(register, time, time + 1)
        if time == 0 or register < 2:  # It is the caller's, or belongs to `mul`.
            value.pin()
        self.values.append(value)
        return value

    def _use(self, register: int, until: int) -> Value:
        value = self._held.get(register) or self._new(register, 0)
        value.end = max(value.end, until)
        return value

    def _pin_pair(self, low: int, until: int) -> list[Value]:
        pair = [self._use(low, until), self._use(low + 1, until)]
        for value in pair:
            value.pin()
        return pair

    def _split_at_sums(self) -> None:
        """Where `add d, r` is the last use of r, `add r, d` would do as well."""
        latest: dict[Value, Value] = {}  # The last part of each value that has been split.
        for time, step in enumerate(self.steps, 1):
            unsplit = list(step.operands)
            step.operands[:] = [latest.get(value, value) for value in unsplit]
            if step.mnemonic not in _COMMUTATIVE:
                continue
            d, r = step.operands
            if r.end == time and min(len(d.allowed), len(r.allowed)) > 1:
                total = latest[unsplit[0]] = Value(d.register, time, d.end, d.allowed, (d, r))
                d.end = time
                self.values.append(total)
                self.steps[time - 1] = step._replace(result=total)


def _parts(line: Line) -> tuple[str, str]:
    """The mnemonic and the operands."""
    mnemonic, _, operands = line.text.partition(";")[0].strip().partition(" ")
    return mnemonic, operands.strip()


def _op(mnemonic: str) -> Op:
    return _OPS[_ALIASES.get(mnemonic, mnemonic)]


def _fields(op: Op) -> list[str]:
    return [each for each in op.operands.split(",") if each in ("d", "r")]


def is_straight(lines: Sequence[Line]) -> bool:
    """Whether each line is one instruction that leads to the next, and that `Code` can read."""
    return all(_is_plain(*_parts(line)) for line in lines)


def _is_plain(mnemonic: str, operands: str) -> bool:
    if mnemonic not in _OPS and mnemonic not in _ALIASES:
        return mnemonic in _ONLY_FLAGS and not operands
    op = _op(mnemonic)
    return (
        op.effect in _IN_LINE
        and op.words == 1
        and bool(re.fullmatch(r"[-+, rXYZ\dxa-f]*", operands))
        and len(_REGISTER.findall(operands)) == len(_fields(op)) - (mnemonic in _ALIASES)
        and bool(_ADDRESS.search(operands)) == (op.pointer is not None)
    )


def rewritten(step: Step) -> Line:
    """The step's line, with its values' present registers."""
    values, (_, _, comment) = step.operands, step.line.text.partition("; ")
    if step.result and step.result.register != values[0].register:
        values, comment = values[::-1], ", ".join(comment.split(", ")[::-1])
    registers = (f"r{value.register}" for value in values)
    text = f"{step.mnemonic:<4} {_REGISTER.sub(lambda _: next(registers), _parts(step.line)[1])}"
    text = f"{text:<20}; {comment}" if comment else text.rstrip()
    return step.line._replace(text=f"        {text}")
