"""Reading `--at` and `--by-value`: where a routine that is not called as ours are wants things."""

import re
from collections.abc import Iterable, Mapping, Sequence

from avrkit.errors import InputError, unknown
from avrkit.machine.entry import AS_C, Placement
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.avr.chips import POINTERS
from avrkit.targets.avr.convention import argument_places, argument_registers
from avrkit.targets.avr.program import AvrProgram

At = Mapping[str, Number] | Iterable[str] | str | None

_FORMS = "a=r19:r18, a=0x200, a=SYMBOL, a=[X] or r18=8"
_REGISTER = r"(?:r(?:[12]?[0-9]|3[01])|[xyz][lh])"
_HALVES = {name + half: low + k for name, low in POINTERS.items() for k, half in enumerate("LH")}
_INTEGER_BYTES = (1, 2, 4, 8)
_LAST_ARGUMENT_REGISTER = 8
# libgcc's helpers have conventions of their own, which gcc knows.
_LIBGCC = {"__umulhisi3": "a=r27:r26 b=r19:r18 z=r25:r24:r23:r22"}


def read_placement(
    contract: Contract, at: At, by_value: bool, program: AvrProgram | None = None, entry: str = ""
) -> Placement:
    """Without a `program`, its symbols are not looked up, and all else is checked."""
    pairs = read_at(at)
    if by_value and entry in _LIBGCC:
        pairs, by_value = read_at(_LIBGCC[entry]) | pairs, False
    if not pairs:
        return as_values(contract) if by_value else AS_C
    start = as_values(contract) if by_value else AS_C
    registers, pointers, presets = dict(start.registers), dict(start.pointers), dict(start.presets)
    addresses, arguments = {}, {argument.name: argument for argument in contract.arguments}
    for name, place in pairs.items():
        registers.pop(name, None)
        pointers.pop(name, None)
        if name not in arguments:
            presets |= _preset(name, place, arguments)
        elif numbers := _pointer(place):
            pointers[name] = numbers
        elif numbers := _registers(place):
            registers[name] = numbers
        else:
            addresses[name] = _address(name, place, program)
    placement = Placement(registers, pointers, addresses, presets, follows_c=False)
    _require_sense(contract, placement)
    return placement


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


def as_values(contract: Contract) -> Placement:
    """As avr-gcc passes and returns unsigned integers. An operand is widened to the next type."""
    z, *others = contract.arguments
    others = [each for each in others if each.name != "words"]
    sizes = [_integer_bytes(x) if x.role is Role.OPERAND else x.n_registers for x in others]
    starts = argument_registers(sizes)
    if contract.returns_status or min(starts) < _LAST_ARGUMENT_REGISTER:
        raise InputError(
            f"avr-gcc cannot pass all that `{contract.name}` has in registers at {contract.bits} "
            "bits. Leave out --by-value, and pass pointers."
        )
    (first,) = argument_registers([_integer_bytes(z)])
    registers, pointers, zeros = {z.name: tuple(range(first, first + z.n_bytes))}, {}, list[int]()
    for argument, start, size in zip(others, starts, sizes, strict=True):
        if argument.role is Role.CONSTANT:
            pointers[argument.name] = (start, start + 1)
        else:
            registers[argument.name] = tuple(range(start, start + argument.n_bytes))
            zeros += range(start + argument.n_bytes, start + size)
    return Placement(registers, pointers, presets=dict.fromkeys(zeros, 0))


def register_names(numbers: Sequence[int]) -> str:
    return ":".join(f"r{number}" for number in reversed(numbers))


def _integer_bytes(argument: Argument) -> int:
    if argument.n_bytes > _INTEGER_BYTES[-1]:
        raise InputError(
            f"{argument.name} has {8 * argument.n_bytes} bits, and C's longest integer has 64. "
            "Give the operands' size with --bits, or leave out --by-value and pass pointers."
        )
    return next(size for size in _INTEGER_BYTES if size >= argument.n_bytes)


def _registers(text: str) -> tuple[int, ...]:
    """From the least significant, given "r19:r18" or "r25-r22", which have it last; or nothing."""
    if not re.fullmatch(rf"{_REGISTER}([:-]{_REGISTER})*", text, re.IGNORECASE):
        if re.fullmatch(r"r\d+([:-]r?\d+)*", text, re.IGNORECASE):
            raise InputError(f"--at: `{text}` is no list of r0 to r31. Write it as r19:r18.")
        return ()
    numbers: list[int] = []
    for stretch in text.upper().split(":"):
        ends = [_HALVES.get(name) or int(name[1:]) for name in stretch.split("-")]
        step = 1 if ends[0] <= ends[-1] else -1
        numbers += range(ends[0], ends[-1] + step, step)
    if len(set(numbers)) < len(numbers):
        raise InputError(f"--at: `{text}` has a register twice. Give each byte its own.")
    return tuple(reversed(numbers))


def _pointer(text: str) -> tuple[int, ...]:
    """The registers of "[r25:r24]", "[X]" or plain "X"; or nothing."""
    inner = text.removeprefix("[").removesuffix("]")
    if (low := POINTERS.get(inner if inner == text else inner.upper())) is not None:
        return low, low + 1
    if inner != text and len(_registers(inner)) != 2:
        raise InputError(f"--at: `{text}` is no pointer. Write it as [X], or as [r25:r24].")
    return () if inner == text else _registers(inner)


def _preset(name: str, value: str, arguments: Mapping[str, Argument]) -> dict[int, int]:
    if not (numbers := _pointer(name) or _registers(name)):
        raise unknown("argument to place", name, (*arguments, "or a register to preset"))
    content = read_number(value, name, 8 * len(numbers)).to_bytes(len(numbers), "little")
    return dict(zip(numbers, content, strict=True))


def _address(name: str, place: str, program: AvrProgram | None) -> int:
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


def _require_sense(contract: Contract, placement: Placement) -> None:
    holders = dict.fromkeys(placement.presets, "a preset value")
    for argument, numbers in argument_places(contract.arguments, placement).items():
        name = argument.name
        is_placed = name in placement.registers or name in placement.pointers
        if argument.role is Role.SETTING and not is_placed:
            continue  # It gives way to whatever is put in its registers.
        what = name if name in placement.registers else f"the address of {name}"
        for number in numbers:
            if holders.setdefault(number, what) != what:
                raise InputError(
                    f"--at: r{number} cannot hold both {holders[number]} and {what}. An argument "
                    "that is not placed stays where C passes it, so place each one."
                )
    for argument in contract.arguments:
        name, count = argument.name, argument.n_bytes
        is_in_memory = name in placement.addresses or name in placement.pointers
        has_room = name not in placement.registers or len(placement.registers[name]) >= count
        if argument.role is Role.SETTING and (is_in_memory or not has_room):
            example = register_names(range(16, 16 + count))
            raise InputError(f"--at: {name} is passed in registers. Write it as {name}={example}.")
