"""Reading `--at` and `--by-value`: where a routine that is not called as ours are wants things."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

from avrkit.errors import InputError, unknown
from avrkit.machine.chip import Chip
from avrkit.machine.entry import AS_C, Placement
from avrkit.machine.program import Program
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.spec.numbers import Number, read_number

At = Mapping[str, Number] | Iterable[str] | str | None

_FORMS = "a=r15:r14, a=0x1100, a=SYMBOL or r10=8"
_INTEGER_BYTES = (1, 2, 4, 8)


class Places(ABC):
    """A target's subclass says how its registers are named, and how C fills them."""

    chip: ClassVar[Chip]  # Any of the target's, as they have the same registers.
    numbers: ClassVar[range]  # Of the registers that may hold an argument.
    other_names: ClassVar[Mapping[str, int]] = {}  # In upper case.
    pair_form: ClassVar[str]  # These two are examples, for messages.
    pointer_form: ClassVar[str]

    @abstractmethod
    def argument_places(
        self, arguments: Sequence[Argument], placement: Placement
    ) -> Mapping[Argument, Sequence[int]]:
        """The registers in which each argument, or its address, arrives."""

    @abstractmethod
    def as_values(self, contract: Contract) -> Placement:
        """As C passes and returns unsigned integers. An operand is widened to the next type."""

    def read(
        self,
        contract: Contract,
        at: At,
        by_value: bool,
        program: Program | None = None,
        entry: str = "",
    ) -> Placement:
        """Without a `program`, its symbols are not looked up, and all else is checked."""
        pairs = read_at(at)
        start = self.as_values(contract) if by_value else AS_C
        if not pairs:
            return start
        registers, pointers = dict(start.registers), dict(start.pointers)
        addresses, presets = {}, dict(start.presets)
        arguments = {argument.name: argument for argument in contract.arguments}
        for name, place in pairs.items():
            registers.pop(name, None)
            pointers.pop(name, None)
            if name not in arguments:
                presets |= self._preset(name, place, arguments)
            elif numbers := self._pointer(place):
                pointers[name] = numbers
            elif numbers := self._registers(place):
                registers[name] = numbers
            else:
                addresses[name] = _address(name, place, program)
        placement = Placement(registers, pointers, addresses, presets, follows_c=False)
        self._require_sense(contract, placement)
        return placement

    def _registers(self, text: str) -> tuple[int, ...]:
        """From the least significant, given "r15:r14" or "r15-r12", which have it last."""
        known = {f"R{number}": number for number in self.numbers} | dict(self.other_names)
        if not known.keys() >= set(re.split("[:-]", text.upper())):
            if re.fullmatch(r"r\d+([:-]r?\d+)*", text, re.IGNORECASE):
                raise InputError(
                    f"--at: `{text}` is no list of r{self.numbers[0]} to r{self.numbers[-1]}. "
                    f"Write it as {self.pair_form}."
                )
            return ()
        numbers: list[int] = []
        for stretch in text.upper().split(":"):
            ends = [known[name] for name in stretch.split("-")]
            step = 1 if ends[0] <= ends[-1] else -1
            numbers += range(ends[0], ends[-1] + step, step)
        if len(set(numbers)) < len(numbers):
            raise InputError(
                f"--at: `{text}` has a register twice. Give each {self.chip.limb} its own."
            )
        return tuple(reversed(numbers))

    def _pointer(self, text: str) -> tuple[int, ...]:
        """The registers of "[r25:r24]", "[X]" or plain "X"; or nothing."""
        inner = text.removeprefix("[").removesuffix("]")
        if named := self.chip.pointers.get(inner if inner == text else inner.upper()):
            return named
        if inner != text and len(self._registers(inner)) != self.chip.n_limbs(2):
            raise InputError(f"--at: `{text}` is no pointer. Write it as {self.pointer_form}.")
        return () if inner == text else self._registers(inner)

    def _preset(self, name: str, value: str, arguments: Mapping[str, Argument]) -> dict[int, int]:
        if not (numbers := self._pointer(name) or self._registers(name)):
            raise unknown("argument to place", name, (*arguments, "or a register to preset"))
        n_bytes = self.chip.limb_bytes * len(numbers)
        content = read_number(value, name, 8 * n_bytes).to_bytes(n_bytes, "little")
        return dict(zip(numbers, self.chip.limbs(content), strict=True))

    def _require_sense(self, contract: Contract, placement: Placement) -> None:
        holders = dict.fromkeys(placement.presets, "a preset value")
        for argument, numbers in self.argument_places(contract.arguments, placement).items():
            name = argument.name
            is_placed = name in placement.registers or name in placement.pointers
            if argument.role is Role.SETTING and not is_placed:
                continue  # It gives way to whatever is put in its registers.
            what = name if name in placement.registers else f"the address of {name}"
            for number in numbers:
                if holders.setdefault(number, what) != what:
                    raise InputError(
                        f"--at: r{number} cannot hold both {holders[number]} and {what}. An "
                        "argument that is not placed stays where C passes it, so place each one."
                    )
        for argument in contract.arguments:
            name, count = argument.name, self.chip.n_limbs(argument.n_bytes)
            is_in_memory = name in placement.addresses or name in placement.pointers
            has_room = name not in placement.registers or len(placement.registers[name]) >= count
            if argument.role is Role.SETTING and (is_in_memory or not has_room):
                example = register_names(self.numbers[len(self.numbers) // 2 :][:count])
                raise InputError(
                    f"--at: {name} is passed in registers. Write it as {name}={example}."
                )


def read_at(at: At) -> dict[str, str]:
    """Places by name, from a table, from "NAME=PLACE" texts, or from one text with several."""
    if isinstance(at, Mapping):
        at = [f"{name}={place}" for name, place in at.items()]
    texts = [at] if isinstance(at, str) else at or ()
    if not isinstance(texts, Iterable) or not all(isinstance(each, str) for each in list(texts)):
        raise InputError(f'Give `at` as a table, such as {{"a": "r19:r18"}}, not {at!r}.')
    pairs: dict[str, str] = {}
    for text in re.sub(r"\s*([=:+-])\s*", r"\1", " ".join(texts)).replace(",", " ").split():
        name, _, place = text.partition("=")
        if not (name and place) or name in pairs:
            problem = f"{name} is placed twice" if place and name else f"`{text}` is no NAME=PLACE"
            raise InputError(f"--at: {problem}. Give each once, as in {_FORMS}.")
        pairs[name] = place
    return pairs


def register_names(numbers: Sequence[int]) -> str:
    return ":".join(f"r{number}" for number in reversed(numbers))


def integer_bytes(argument: Argument) -> int:
    if argument.n_bytes > _INTEGER_BYTES[-1]:
        raise InputError(
            f"{argument.name} has {8 * argument.n_bytes} bits, and C's longest integer has 64. "
            "Give the operands' size with --bits, or leave out --by-value and pass pointers."
        )
    return next(size for size in _INTEGER_BYTES if size >= argument.n_bytes)


def _address(name: str, place: str, program: Program | None) -> int:
    if not (found := re.fullmatch(r"([A-Za-z_.][\w.]*)(?:\+(\w+))?", place)):
        return read_number(re.sub(r"^\$", "0x", place), f"The address of {name}", 16)
    offset = read_number(found[2] or 0, f"The offset in {place}", 16)
    if program is None:
        return offset
    symbols = program.data_symbols
    spelt = [each for each in symbols if each.lower() == found[1].lower()]  # As Atmel's syntax is.
    if found[1] not in symbols and len(spelt) != 1:
        if not symbols:
            raise InputError(
                f"--at: the program has no variable `{found[1]}`, nor any other in RAM. "
                f"Give the address of {name} as a number."
            )
        raise unknown("variable in RAM", found[1], symbols)
    return symbols.get(found[1], symbols[spelt[0]]) + offset
