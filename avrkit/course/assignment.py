"""An assignment: a small TOML file that says what to write, and what earns marks."""

import math
import reprlib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from avrkit.api.own import contract_of, take_hardware_options
from avrkit.course.calling import CALLING_KEYS, Calling, read_calling, read_chip
from avrkit.errors import InputError, unknown
from avrkit.machine.entry import Placement
from avrkit.sources.limits import MAX_SOURCE_BYTES
from avrkit.sources.text import decode
from avrkit.spec.contracts import Contract
from avrkit.spec.moduli import modulus_text, read_modulus
from avrkit.spec.named_contracts import default_bits, takes_any_field
from avrkit.spec.numbers import read_number
from avrkit.targets.chips import find_chip

FORMAT = 1
_MOST_MARKS = 1e100  # Only so that their sum is sure to be a finite float.
_KEYS = (
    *("format", "title", "task", "contract", "bits", "parameters", "entry", "seed"),
    *("marks", "cycles", *CALLING_KEYS),
)
_CORRECT = ("result", "memory", "unset")
_KEEPS_C = "keeps the calling convention"
# With `at`, the check holds no register against a kernel. This is what is left of that verdict.
_KEEPS_STACK = "is safe under interrupts"
_MARKED = {
    "correct": "right for every input tried, within its own memory",
    "convention": "right, and {keeps}",
    "constant_time": "right, and constant-time",
}


@dataclass(frozen=True)
class Criterion:
    """Marks for a kernel that passes all these topics of the check, in at most so many cycles."""

    name: str
    text: str
    marks: float
    topics: tuple[str, ...]
    cycles: int | None = None

    def is_met(self, verdicts: Mapping[str, bool | None], cycles: int | None) -> bool:
        is_fast = self.cycles is None or (cycles is not None and cycles <= self.cycles)
        return is_fast and all(verdicts.get(topic) for topic in self.topics)


@dataclass(frozen=True)
class Assignment:
    title: str
    task: str
    contract: Contract
    parameters: dict[str, int | str]
    entry: str
    seed: int
    criteria: tuple[Criterion, ...]
    ranked_topics: tuple[str, ...]  # What a kernel must pass before its speed counts.
    calling: Calling = field(default_factory=Calling)

    @property
    def placement(self) -> Placement:
        """The addresses of students' variables are not known here."""
        return self.calling.placement(self.contract, self.entry)

    @property
    def full_marks(self) -> float:
        return sum(criterion.marks for criterion in self.criteria)

    @property
    def needs_constant_time(self) -> bool:
        return "constant_time" in self.ranked_topics

    @property
    def magic(self) -> str:
        """The first line of a cell that answers it."""
        contract = f"--as {self.contract.name} --bits {self.contract.bits}"
        settings = "".join(f" --set {key}={self._setting(key)}" for key in self.parameters)
        return f"{self.calling.magic} {self.entry} {contract}{settings}{self.calling.options}"

    def _setting(self, key: str) -> int | str:
        value = self.parameters[key]
        if isinstance(value, int):
            return value
        if key != "modulus":
            return read_number(value, key) if key == "shift" else hex(read_number(value, key))
        p = read_modulus(value)
        return modulus_text(p).replace(" ", "") if takes_any_field(self.contract.name) else hex(p)


def read_assignment(path: Path, chip: str | None = None) -> Assignment:
    return parse_assignment(for_chip(assignment_text(path), path.name, chip), path.name)


def for_chip(text: str, file_name: str, chip: str | None) -> str:
    """An assignment's text, with the key `chip` added if a chip is given and it names none."""
    if chip is None:
        return text
    wanted, stated = find_chip(chip).name, parse_assignment(text, file_name).calling.chip_name
    if wanted != stated and "chip" in tomllib.loads(text):
        raise InputError(f"{file_name} is for the {stated}. Leave out --chip, or change it there.")
    return f'chip = "{wanted}"\n' * (wanted != stated) + text


def assignment_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}). Give an assignment's TOML file; "
            "`avrkit assign` writes one."
        ) from None
    if len(data) > MAX_SOURCE_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_SOURCE_BYTES // 10**6} MB. Shorten it.")
    return decode(data)


def parse_assignment(text: str, file_name: str) -> Assignment:
    try:
        table = tomllib.loads(text)
        repr(table)  # Messages quote values, and Python will not write an int of over 4,300 digits.
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{file_name} is not TOML: {error}. Text needs straight double quotes around it."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(
            f"{file_name} has a number of thousands of digits, or brackets nested hundreds deep. "
            "Shorten it."
        ) from None
    try:
        return _assignment(table, Path(file_name).stem)
    except InputError as error:
        raise InputError(f"{file_name}: {error}") from None


def _assignment(table: dict[str, Any], stem: str) -> Assignment:
    if _get(table, "format", int, FORMAT) != FORMAT:
        raise InputError(f"This avrkit reads format {FORMAT}, not {table['format']}. Update it.")
    _only(table, _KEYS, "key")
    parameters = _get(table, "parameters", dict, {})
    hardware = take_hardware_options(parameters, read_chip(table))
    name = _get(table, "contract", str)
    is_implied = takes_any_field(name) and "bits" not in table
    bits = default_bits(name, parameters) if is_implied else _get(table, "bits", int)
    contract = contract_of(name, read_number(bits, "bits", 32), parameters)
    entry = _get(table, "entry", str, f"{name}{bits}")
    if not (entry.isidentifier() and entry.isascii()):
        raise InputError(f"entry = {entry!r} cannot name a function. Use letters, digits and _.")
    calling = read_calling(table, contract, entry, hardware)
    keeps = _KEEPS_C if calling.placement(contract, entry).follows_c else _KEEPS_STACK

    marks = _get(table, "marks", dict)
    _only(marks, tuple(_MARKED), "kind of mark")
    criteria = [
        Criterion(
            kind,
            text.format(keeps=keeps),
            _marks(marks, kind),
            (*_CORRECT, *[kind] * (kind != "correct")),
        )
        for kind, text in _MARKED.items()
        if kind in marks
    ]
    # A kernel can save cycles by breaking the calling convention, so only one that keeps it earns
    # marks for speed.
    ranked = (*_CORRECT, "convention", *["constant_time"] * ("constant_time" in marks))
    needed = "all of that" if "convention" in marks else f"right, and {keeps}"
    if "constant_time" in marks and "convention" not in marks:
        needed = f"all of that, and {keeps}"
    criteria += _thresholds(_get(table, "cycles", list, []), ranked, needed)
    if not criteria:
        raise InputError("Nothing earns marks. Write `correct = 5` under [marks].")
    title, task = _get(table, "title", str, stem), _get(table, "task", str, "")
    seed = _get(table, "seed", int)
    return Assignment(
        title, task, contract, parameters, entry, seed, tuple(criteria), ranked, calling
    )


def _thresholds(rows: list[Any], topics: tuple[str, ...], needed: str) -> list[Criterion]:
    found = {}
    for row in rows:
        if not isinstance(row, dict):
            raise InputError("Write each threshold as [[cycles]], with `at_most` and `marks`.")
        _only(row, ("at_most", "marks"), "key of [[cycles]]")
        if (limit := _get(row, "at_most", int)) in found:
            raise InputError(f"Two thresholds are at {limit} cycles. Merge them.")
        text = f"{needed}, in at most {limit:,} cycles"
        found[limit] = Criterion(f"at_most_{limit}", text, _marks(row, "marks"), topics, limit)
    return [found[limit] for limit in sorted(found, reverse=True)]


def _only(table: dict[str, Any], keys: tuple[str, ...], what: str) -> None:
    for key in sorted(table.keys() - set(keys)):
        raise unknown(what, key, keys)


def _get(table: dict[str, Any], key: str, kind: type, default: Any = None) -> Any:
    example = {
        int: f"{key} = {default or 32}",
        str: f'{key} = "..."',
        dict: f"[{key}]",
        list: f"[[{key}]]",
    }[kind]
    value = table.get(key, default)
    if type(value) is not kind or (isinstance(value, int) and value < 0):
        problem = "is missing" if value is None else f"cannot be {reprlib.repr(value)}"
        raise InputError(f"{key} {problem}. Write it in the form `{example}`.")
    return value


def _marks(table: dict[str, Any], key: str) -> float:
    value = table.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        shown = reprlib.repr(value)
        raise InputError(f"{key} cannot be {shown}. Give a number of marks, 0 or more.")
    if value > _MOST_MARKS:
        raise InputError(f"{key} is too many marks to add up. Give fewer.")
    return value
