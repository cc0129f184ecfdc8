"""What a source defines, and its names in one letter case."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from avrkit.sources.syntax import NAME, Line, outside_strings, split_labels, statements

MACRO_ENDS = (".endm", ".endmacro")
_HALVES = {
    f"{pair}{half}": 26 + 2 * "xyz".index(pair) + "lh".index(half)
    for pair in "xyz"
    for half in "lh"
}
_GNU_WORDS = ("lo8", "hi8", "hh8", "hlo8", "hhi8", "pm", "gs", "pm_lo8", "pm_hi8", "function")


@dataclass
class Symbols:
    names: list[str] = field(default_factory=list)  # Every label, constant and alias, in order.
    code_labels: set[str] = field(default_factory=set)
    values: dict[str, str] = field(default_factory=dict)  # The last text given to each constant.
    aliases: dict[str, str] = field(default_factory=dict)  # From Atmel's .def.
    atmel_constants: set[str] = field(default_factory=set)  # These are never registers.
    macros: set[str] = field(default_factory=set)
    parameters: set[str] = field(default_factory=set)


def register_number(text: str) -> int | None:
    """For `r16` or `ZL`, in either case."""
    match = re.fullmatch(r"[rR]([0-9]{1,2})", text)
    return int(match[1]) if match else _HALVES.get(text.lower())


def find_symbols(lines: Sequence[Line]) -> Symbols:
    found, in_code = Symbols(), True
    for _, statement in statements(lines):
        word, first = statement.word, "".join(statement.operands[:1])
        found.names += statement.labels
        if in_code:
            found.code_labels.update(statement.labels)
        if word in (".cseg", ".text", ".dseg", ".eseg", ".data", ".bss", ".section"):
            in_code = word in (".cseg", ".text") or first.startswith((".text", ".progmem"))
        elif word == ".macro" and (words := re.findall(NAME, " ".join(statement.operands))):
            found.macros.add(words[0].lower())
            found.parameters.update(words[1:])
        elif word in (".irp", ".irpc"):
            found.parameters.add(first)
        elif word in (".def", ".equ", ".set", ".equiv", ".lcomm", ".comm"):
            name, equals, value = (part.strip() for part in first.partition("="))
            found.names.append(name)
            if word == ".def":
                found.aliases[name] = value
            elif equals:
                found.atmel_constants.add(name)
            found.values[name] = value or "".join(statement.operands[1:2])
    for line in lines:
        if line.is_directive and (match := re.match(rf"#\s*+define\s++({NAME})(.*)", line.code)):
            found.names.append(match[1])
            found.values.setdefault(match[1], match[2].strip())
    return found


def fold_case(lines: Sequence[Line], symbols: Symbols) -> bool:
    """Spell each name as its definition does, and say whether any changed.

    GNU's assembler lets `n` and `N` both be defined. Such names stay.
    """
    spellings = {name.lower(): name for name in reversed((*symbols.names, *_GNU_WORDS))}
    kept = symbols.parameters | set(symbols.names)

    def respell(match: re.Match[str]) -> str:
        name = match[0]
        is_fixed = name in kept or name.lower() in ("x", "y", "z")
        return name if is_fixed else spellings.get(name.lower(), name)

    def respelt(code: str) -> str:
        return outside_strings(
            lambda part: re.sub(rf"(?<![\w.\\]){NAME}(?!\\)", respell, part), code
        )

    changed = False
    for line in lines:
        if line.is_directive or re.search(r"(?i)\.ifn?def", line.code):
            continue
        start = split_labels(line.code)[1]
        word = re.match(r"\s*+[\w.]*+(?!\s*+=)|", line.code[start:])  # The mnemonic is no symbol.
        end = start + (word.end() if word else 0)
        code = respelt(line.code[:start]) + line.code[start:end] + respelt(line.code[end:])
        changed, line.code = changed or code != line.code, code
    return changed
