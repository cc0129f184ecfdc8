"""Warnings about code that builds without complaint, but is rarely what its author meant."""

import re
from collections.abc import Iterator, Sequence

from avrkit.sources.syntax import NAME, Line, Statement, parse, statements
from avrkit.sources.text import QUOTED
from avrkit.targets.avr.toolchain.mnemonics import IMMEDIATE, JUMPS, OPERANDS
from avrkit.targets.avr.toolchain.symbols import MACRO_ENDS, Symbols, register_number
from avrkit.targets.own.octal import octal

Finding = tuple[Line, str]

_NUMBER = re.compile(r"0[xX][0-9a-fA-F]{1,8}|0[bB][01]{1,8}|0|[1-9][0-9]{0,8}")
_WITH_CONSTANT = {
    "mov": "ldi",
    "sub": "subi",
    "sbc": "sbci",
    "cp": "cpi",
    "and": "andi",
    "or": "ori",
}


def lint_assembly(lines: Sequence[Line], symbols: Symbols) -> Iterator[Finding]:
    for line in lines:
        if "0" in line.code:
            yield from octal(line, re.sub(QUOTED, "", line.code))
        if line.is_directive and line.comment:
            hidden = next(iter(parse(line.comment)), None)
            if (
                hidden
                and hidden.word in OPERANDS
                and len(hidden.operands) == 2
                and " " not in hidden.operands[0]
            ):
                yield line, "`;` starts a comment, so the rest is lost. Join instructions with `$`."
    found = list(statements(lines))
    yield from _numbers_for_registers(found, symbols)
    for line, each in found:
        if each.word in OPERANDS and each.operands and (doubt := _doubt(each, symbols)):
            yield line, doubt


def _doubt(each: Statement, symbols: Symbols) -> str:
    word, last = each.word, each.operands[-1]
    if word in JUMPS and _NUMBER.fullmatch(last.lstrip("+-")):
        return (
            f"{last} is taken as an address in flash, not as a distance or `{last}:`. Use a label."
        )
    if word in ("sbr", "cbr") and last == "0":
        return f"{word} takes a mask, not a bit's number, so this changes no bit. Write 1<<0."
    if word in IMMEDIATE and last in symbols.aliases:
        return f"{word} takes a constant, so `{last}` gives its register's number. Use a constant."
    if word in IMMEDIATE and last in symbols.code_labels and last.isidentifier():
        return f"`{last}` is an address, which fits a byte only by luck. Write lo8({last})."
    if word in ("mov", "movw") and each.operands[0] == last and register_number(last) is not None:
        return f"This copies {last} to itself, and sets no flag. Check the operands."
    return ""


def _numbers_for_registers(
    found: list[tuple[Line, Statement]], symbols: Symbols
) -> Iterator[Finding]:
    """GNU's assembler takes 1 for r1. That is not reported if the author mostly writes so."""
    constants = symbols.atmel_constants | {
        each.operands[-1] for _, each in found if each.word in IMMEDIATE and each.operands
    }
    constants -= symbols.aliases.keys()
    uses = list(_register_operands(found))
    targets = [bool(_NUMBER.fullmatch(operand)) for _, _, kind, operand in uses if kind == "d"]
    is_habit = 2 * sum(targets) > len(targets)
    for line, word, _, operand in uses:
        value = symbols.values.get(operand, operand) if operand in constants else operand
        if _NUMBER.fullmatch(value) and not is_habit:
            number = int(value, 0)
            remedy = "put it in a register with ldi"
            if word in _WITH_CONSTANT:
                remedy = f"use {_WITH_CONSTANT[word]}"
            elif number == 0:
                remedy = "use a register that you have cleared"
            elif word == "add":
                remedy = f"use subi with -{number}"
            yield (
                line,
                (
                    f"The assembler reads `{operand}` as r{number}, since {word} takes a register "
                    f"there. For the number, {remedy}; for the register, write r{number}."
                ),
            )


def _register_operands(found: list[tuple[Line, Statement]]) -> Iterator[tuple[Line, str, str, str]]:
    """Each as (line, instruction, kind, text), with the arguments that a macro reads as one."""
    parameters: list[str] = []
    reads: dict[str, dict[int, str]] = {}
    macro = ""
    for line, each in found:
        if each.word == ".macro":
            macro, *parameters = re.findall(NAME, " ".join(each.operands)) or [""]
        elif each.word in MACRO_ENDS:
            parameters = []
        for kind, operand in zip(OPERANDS.get(each.word, ()), each.operands, strict=False):
            if kind in "dr":
                yield line, each.word, kind, operand
            if kind == "r" and operand[:1] == "\\" and operand[1:] in parameters:
                reads.setdefault(macro.lower(), {})[parameters.index(operand[1:])] = each.word
        # Macros often take registers by number, to count with them; then none is given by name.
        if each.word in reads and any(register_number(o) is not None for o in each.operands):
            for at, word in reads[each.word].items():
                yield from ((line, word, "r", operand) for operand in each.operands[at : at + 1])
