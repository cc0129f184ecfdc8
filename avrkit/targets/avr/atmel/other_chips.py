"""What to say of a source that was written for another chip than the one it is built for."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from avrkit.machine.chip import Chip
from avrkit.sources.syntax import Line, parse
from avrkit.sources.text import QUOTED
from avrkit.targets.avr.atmel import device
from avrkit.targets.avr.chips import CHIPS

_STAND_IN = re.compile(r'#include "atmel_device\.inc"')
_DEVICE = re.compile(r"(?i)^\s*+\.device\s++(\w++)")
_EVERYWHERE = re.compile(r"sreg(_.)?|sp[lh]|[xyz][lh]|r\d++")
_NAME = re.compile(r"(?<![\w.])\w++")
_MOST_NAMED = 3


def whose_name(name: str, chip: Chip) -> str:
    """For a name that is not defined: which chips have it, if this one does not."""
    key = name.lower()
    owners = [each for each in CHIPS.values() if key in device.names(each)]
    if not owners or key in device.names(chip):
        return ""
    labels = " and the ".join(each.label for each in owners)
    options = " or ".join(f"--chip {each.name}" for each in owners)
    return f"It is a name of the {labels}, but this is built for the {chip.label}. Give {options}."


def doubtful_names(
    lines: Sequence[Line], written: Mapping[str, str], own: Collection[str], chip: Chip
) -> Iterator[tuple[Line, str]]:
    """A warning, if the source asks for another chip's names and uses some that may differ."""
    requests = dict(_requests(lines, written))
    meant = {text: _chip_called(text) for text in requests}
    if not meant or chip in meant.values():  # With several, an #if chooses among them.
        return
    text, other = next(iter(meant.items()))
    ours, own_keys = device.names(chip), {name.lower() for name in own}
    theirs = device.names(other) if other else {}
    codes = (_operands(line) for line in lines if line.file in written)
    used = {name.lower(): name for code in codes for name in _NAME.findall(code)}
    doubtful = [
        _difference(name, ours.get(key), theirs.get(key))
        for key, name in used.items()
        if ours.get(key) != theirs.get(key) and not (key in own_keys or _EVERYWHERE.fullmatch(key))
    ]
    if not doubtful:
        return
    examples = "; ".join(doubtful[:_MOST_NAMED])
    whose = f"the {other.label}" if other else "a chip that avrkit does not simulate"
    remedy = f"Give --chip {other.name}." if other else f"Choose --chip from {', '.join(CHIPS)}."
    cause = f"{text} is for {whose}, but the names have the {chip.label}'s values"
    yield requests[text], f"{cause}: {examples}. {remedy}"


def _operands(line: Line) -> str:
    """Without the mnemonics, since `adc` is a register's name too."""
    return re.sub(QUOTED, "", " ".join(op for each in parse(line.code) for op in each.operands))


def _difference(name: str, ours: int | None, theirs: int | None) -> str:
    if ours is None:
        return f"{name} has none"
    return f"{name} is {ours:#x}" + ("" if theirs is None else f", not {theirs:#x}")


def _requests(lines: Sequence[Line], written: Mapping[str, str]) -> Iterator[tuple[str, Line]]:
    """Each device file that was stood in for, and each `.device`, as the author wrote it."""
    for line in lines:
        if _STAND_IN.search(line.code):
            original = written[line.file].split("\n")[line.number - 1]
            if match := device.FILE_NAME.search(original):
                yield match[0], line
        elif match := _DEVICE.match(line.code):
            yield f".device {match[1]}", line


def _chip_called(text: str) -> Chip | None:
    """The ATmega128A has the ATmega128's names, and the ATmega328 those of the ATmega328P."""
    model = re.fullmatch(r"(?:\.device atmega|m)(\d++)[ap]?(?:def\.inc)?", text.lower())
    numbers = {re.sub(r"\D", "", name): chip for name, chip in CHIPS.items()}
    return numbers.get(model[1]) if model else None
