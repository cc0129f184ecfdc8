"""`Calling`: an assignment's chip, where its arguments lie, and what it defines."""

import re
import reprlib
from dataclasses import dataclass, field, replace
from typing import Any

from avrkit.api.own import as_options
from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.machine.entry import Placement
from avrkit.machine.layout import lay_out
from avrkit.machine.program import Program
from avrkit.sources.flags import NO_FLAGS, Flags, read_flags
from avrkit.spec.contracts import Contract
from avrkit.spec.numbers import read_number
from avrkit.targets.chips import DEFAULT_CHIP, FAMILIES, family, find_chip, target_of
from avrkit.targets.placements import read_at

CALLING_KEYS = ("chip", "at", "by_value", "define")
_FORMS = {
    "chip": 'chip = "atmega328p"',
    "at": 'at = { a = "r19:r18", z = 0x200 }',
    "by_value": "by_value = true",
    "define": 'define = ["FAST", "N=24"]',
}
_MOST_CHARACTERS = 200  # Of each item, as they all go on a cell's first line.
_VARIABLE = re.compile(r"([A-Za-z_.][\w.]*)(?:\+(\w+))?")


@dataclass(frozen=True)
class Calling:
    chip_name: str = DEFAULT_CHIP.name  # A name, since a worker process gets a copy of this.
    at: dict[str, str] = field(default_factory=dict)
    by_value: bool = False
    flags: Flags = NO_FLAGS
    hardware: dict[str, int] = field(default_factory=dict)  # Such as the multiplier's width.

    @property
    def chip(self) -> Chip:
        return find_chip(self.chip_name)

    @property
    def built_with(self) -> str:
        """What a kernel's attribute of this name must be."""
        return as_options(self.at, self.by_value, self.flags, self.hardware)

    @property
    def magic(self) -> str:
        return f"%%{family(self.chip)}"

    @property
    def options(self) -> str:
        """For the magic's line, each after a space."""
        chip = f" --chip {self.chip_name}" * (self.chip not in FAMILIES.values())
        return f"{chip} {self.built_with}".rstrip()

    def placement(
        self, contract: Contract, entry: str, program: Program | None = None
    ) -> Placement:
        """A `program` is held to the hardware. Without one, a variable's address is not known."""
        target_of(self.chip).require_options(self.hardware, program)
        return target_of(self.chip).places.read(contract, self.at, self.by_value, program, entry)

    def variables(self, contract: Contract, entry: str) -> dict[str, tuple[str, int]]:
        """For each argument that lies in a variable of the student's: its name, and the offset."""
        return {
            argument: (match[1], read_number(match[2] or 0, "offset"))
            for argument in self.placement(contract, entry).addresses
            if (match := _VARIABLE.fullmatch(self.at[argument]))
        }


def read_chip(table: dict[str, Any]) -> Chip:
    _require_forms(table)
    return find_chip(table.get("chip"))


def read_calling(
    table: dict[str, Any], contract: Contract, entry: str, hardware: dict[str, int]
) -> Calling:
    """From an assignment's keys. What no kernel could meet is refused now, and not in marking."""
    chip = read_chip(table)
    at = {name: re.sub(r"^\$", "0x", place) for name, place in read_at(table.get("at")).items()}
    flags = read_flags(table.get("define"))
    calling = Calling(chip.name, at, table.get("by_value", False), flags, hardware)
    placement, variables = calling.placement(contract, entry), calling.variables(contract, entry)
    if re.search("[${}]", calling.options):
        raise InputError(
            "Jupyter would take a $, { or } on the cell's first line for Python. "
            "Write define without them."
        )
    if calling != Calling():
        known = {name: at for name, at in placement.addresses.items() if name not in variables}
        lay_out(chip, contract, b"", replace(placement, addresses=known))
    return calling


def _require_forms(table: dict[str, Any]) -> None:
    for key in (key for key in CALLING_KEYS if key in table and not _has_form(key, table[key])):
        shown = reprlib.repr(table[key])
        raise InputError(f"{key} cannot be {shown}. Write it in the form `{_FORMS[key]}`.")


def _has_form(key: str, value: object) -> bool:
    if key == "by_value":
        return isinstance(value, bool)
    if key == "chip" or not isinstance(value, dict | list):
        return _is_short(value, str)
    if isinstance(value, list):
        return all(_is_short(each, str) for each in value)
    kinds = (str, int, bool) if key == "define" else (str, int)
    return all(_is_short(name, str) and _is_short(each, *kinds) for name, each in value.items())


def _is_short(value: object, *kinds: type) -> bool:
    return type(value) in kinds and len(str(value)) <= _MOST_CHARACTERS
