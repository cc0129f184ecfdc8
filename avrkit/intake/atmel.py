"""Atmel Studio's syntax (avrasm2), rewritten line for line as GNU's.

Forms that GNU's assembler has no meaning for are always rewritten. Those that mean something else
to it (`.org`, `.byte`, code labels, the binding of operators) are rewritten only in a source that
has one of Atmel's directives.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from avrkit.errors import BuildError
from avrkit.intake import expressions, limits
from avrkit.intake.mnemonics import IMMEDIATE, JUMPS, OPERANDS
from avrkit.intake.symbols import MACRO_ENDS, Symbols, find_symbols, fold_case, register_number
from avrkit.intake.syntax import NAME, Line, Statement, outside_strings, parse, statements
from avrkit.isa import chip

_DIRECTIVE = re.compile(
    r"(?i)\.(?:(?:def|equ|set)\s++\w++\s*+=|(?:[cde]seg|d[bwdq]|device|endmacro)\b)|(?<![\\\w])@\d"
)
# GNU separates statements with $, so `nop $ dec r16` has no number.
_HEXADECIMAL = re.compile(r"(?<![\w)])\$([0-9a-fA-F]++)(?!\s*+[\w:])")
_FUNCTION = re.compile(rf"(?i)\b({'|'.join(expressions.FUNCTIONS)})\s*+\(")
_NOT_PLAIN = re.compile(r"(?i)[.:(]|pc")
_RENAMED = {
    ".cseg": ".text",
    ".dseg": ".section .bss",
    ".eseg": ".section .eeprom",
    ".dw": ".word",
    ".dd": ".long",
    ".dq": ".quad",
    ".elif": ".elseif",
    ".endmacro": ".endm",
}
# The last two would take line numbers from whatever a compiler once read.
_IGNORED = (".device", ".undef", ".listmac", ".message", ".overlap", ".nooverlap", ".file", ".loc")
# Atmel Studio includes the device's names unasked.
_DEVICE = {"spl": chip.SPL, "sph": chip.SPH, "sreg": chip.SREG}
_DEVICE |= {"ramend": chip.RAM_END, "sram_start": chip.RAM_START}
_DEVICE |= {f"sreg_{flag.lower()}": bit for bit, flag in enumerate(chip.FLAGS)}


def translate(files: Sequence[list[Line]], names_a_device: bool) -> Symbols:
    """Rewrite the lines in place. Gives the symbols as the author defined them."""
    deadline = time.thread_time() + limits.READING_CPU_SECONDS
    lines = [line for file in files for line in file]
    codes = [line for line in lines if line.code and not line.is_directive]
    for line in codes:
        if "$" in line.code:
            line.code = outside_strings(lambda part: _HEXADECIMAL.sub(r"0x\1", part), line.code)
    is_atmel = names_a_device or any(
        _DIRECTIVE.search(re.sub(r'"[^"]*+"', "", line.code)) for line in codes
    )
    symbols = find_symbols(lines)
    if is_atmel and fold_case(lines, symbols, wholly=True):
        symbols = find_symbols(lines)
    translator = _Translator(symbols, is_atmel)
    if is_atmel:
        translator.open_up_macros(codes)
    for file in files:
        exited = False
        for line in file:
            if exited := exited or line.code.strip().lower() in (".exit", ".end"):
                line.code = ""
            elif line.code and not line.is_directive:
                translator.rewrite(line)
            if line.number % 16 == 0 and time.thread_time() > deadline:
                raise BuildError(
                    f"{line.file}: Reading it takes more than the limit of "
                    f"{limits.READING_CPU_SECONDS} s of CPU time. Shorten it."
                )
    return symbols


class _Translator:
    def __init__(self, symbols: Symbols, is_atmel: bool) -> None:
        self._symbols, self._is_atmel, self._in_data = symbols, is_atmel, False
        self._defined = {name.lower() for name in symbols.names}
        self._device = {name: hex(_DEVICE[name]) for name in _DEVICE.keys() - self._defined}
        self._here = set() if "pc" in self._defined else {"PC", "pc", "Pc"}
        self._labels = self._here | (symbols.code_labels if is_atmel else set())

    def open_up_macros(self, lines: list[Line]) -> None:
        """Declare each macro's @0, @1 ..., and make its labels local, as Atmel's are."""
        body: list[Line] = []
        calls: dict[str, set[int]] = {}  # The arguments that are given code labels.
        for _, each in statements(lines):
            given = {at for at, operand in enumerate(each.operands) if operand in self._labels}
            calls.setdefault(each.word, set()).update(given)
        for line, each in list(statements(lines)):
            if each.word == ".macro":
                body = [line]
            elif body and each.word in MACRO_ENDS:
                if header := re.fullmatch(rf"(?i)\s*+\.macro\s++({NAME})\s*+", body[0].code):
                    name = header[1].lower()
                    self._open_up(name, [*body, line])
                    self._labels.update(rf"\{name}_{at}" for at in calls.get(name, ()))
                body = []
            elif body and line is not body[-1]:
                body.append(line)

    def _open_up(self, name: str, body: list[Line]) -> None:
        labels = {label for _, each in statements(body) for label in each.labels}
        local = {label: rf".L{label}_\@" for label in labels if label.isidentifier()}
        self._labels.update(local.values())
        numbers = [-1]

        def renamed(match: re.Match[str]) -> str:
            if match[1] is None:
                return local.get(match[0], match[0])
            numbers.append(int(match[1]))
            return rf"\{name}_{match[1]}" + (r"\()" if match[2] else "")

        pattern = re.compile(rf"(?<!\\)@(\d\d?)(?=([\w.]?))|(?<![\w.\\]){NAME}")
        for line in body[1:]:
            line.code = outside_strings(lambda part: pattern.sub(renamed, part), line.code)
        parameters = ", ".join(f"{name}_{at}" for at in range(max(numbers) + 1))
        body[0].code = f"{body[0].code.rstrip()} {parameters}"

    def rewrite(self, line: Line) -> None:
        if not (self._is_atmel or _NOT_PLAIN.search(line.code)):
            return
        old = list(parse(line.code))
        new = [rewritten for each in old for rewritten in self._statement(each)]
        if new != old:
            indent = line.code[: len(line.code) - len(line.code.lstrip())]
            line.code = indent + " $ ".join(map(str, new)) + " " * bool(line.comment)

    def _statement(self, old: Statement) -> list[Statement]:
        word, operands = old.word, old.operands

        def becomes(word: str, *operands: str) -> list[Statement]:
            return [replace(old, word=word, operands=operands)]

        if word in _IGNORED:
            return becomes("")
        if word == ".section" and operands and operands[0].lower() in (".text", ".data", ".bss"):
            return becomes(word, operands[0].lower(), *operands[1:])
        if word in (".def", ".equ", ".set") and operands and all("=" in o for o in operands):
            return becomes("")[: len(old.labels)] + [self._definition(word, o) for o in operands]
        if word in (".cseg", ".dseg", ".eseg"):
            self._in_data = word != ".cseg"
        if word == ".db":
            return becomes("")[: len(old.labels)] + self._bytes(operands)
        is_code = word in OPERANDS or word in self._symbols.macros
        if is_code or word in _RENAMED or word in (".org", ".byte", ".if", ".set", ".equ"):
            operands = tuple(self._operand(word, operand) for operand in operands)
        if self._is_atmel and word == ".org" and len(operands) == 1:
            start = f"({operands[0]})-{chip.RAM_START:#x}"
            return becomes(word, start if self._in_data else f"2*({operands[0]})")
        if word == ".byte" and self._in_data:
            return becomes(".skip", *operands)
        if self._is_atmel and word in ("ld", "ldd", "st", "std") and len(operands) == 2:
            has_offset = re.match(r"(?i)[YZ]\s*+\+\s*+\S", operands[word[0] == "l"])
            word = word[:2] + "d" * bool(has_offset)
        return becomes(_RENAMED.get(word, word), *operands)

    def _bytes(self, items: Sequence[str]) -> list[Statement]:
        """Among code, each .db is padded to a whole word."""
        runs = groupby(items, key=lambda item: ".ascii" if item[:1] == '"' else ".byte")
        return [
            *(
                Statement((), word, tuple(self._operand(".db", o) for o in run))
                for word, run in runs
            ),
            *[Statement((), ".balign", ("2",))] * (not self._in_data),
        ]

    def _definition(self, word: str, text: str) -> Statement:
        name, _, value = (part.strip() for part in text.partition("="))
        if word != ".def":
            tree = expressions.read(value)
            address = expressions.in_bytes(tree, self._labels, ".") if tree else None
            if address and address[1]:  # It names a place in the code, as a label does.
                self._labels.add(name)
            return Statement((), word, (name, self._operand(word, value)))
        number = register_number(value)
        if number is None and value not in self._symbols.aliases:
            return Statement((), ".error", ('".def names a register, as in `.def sum = r16`."',))
        return Statement((), ".set", (name, value if number is None else str(number)))

    def _operand(self, word: str, text: str) -> str:
        if text.isdigit() or text[:1] == '"' or register_number(text) is not None:
            return text
        if pair := re.fullmatch(r"([\w\\()]++)\s*+:\s*+([\w\\()]++)", text):
            high, low = (register_number(self._symbols.aliases.get(h, h)) for h in pair.groups())
            return pair[2] if high is None or low is None or high == low + 1 else text
        function = _FUNCTION.search(text)
        if function and function[1].lower() in self._defined:
            return text
        if not (self._is_atmel or function or (word in JUMPS and text[:2] in self._here)):
            return text
        if pointer := re.fullmatch(r"(?i)([YZ]\s*+\+)(.+)", text):
            offset = self._expression("", pointer[2].strip())
            return pointer[1] + (offset if offset.isalnum() else f"({offset})")
        return self._expression(word, text)

    def _expression(self, word: str, text: str) -> str:
        if (tree := expressions.read(text)) is None:
            return text
        if word in self._symbols.macros and tree in self._labels:
            return text
        # Only the linker knows a label's bytes, and it takes them only as a whole operand.
        part = ""
        if isinstance(tree, tuple) and tree[0].lower() in expressions.FUNCTIONS:
            part = expressions.FUNCTIONS[tree[0].lower()][2] * (word in (*IMMEDIATE, ".db"))
            tree = tree[1] if part else tree
        # In an instruction, GNU's dot is the address of the next one.
        here = {"jmp": ".-4", "call": ".-4"}.get(word, ".-2" if word in OPERANDS else ".")
        names = {name: self._device.get(name.lower(), name) for name in re.findall(NAME, text)}
        addressed = expressions.in_bytes(tree, self._labels, here)
        text, halved = addressed or (expressions.write(tree, names), False)
        if halved and word not in (*JUMPS, ".equ", ".set"):
            text = f"-(pm{text[1:]})" if text[0] == "-" else f"pm({text})"
        return f"{part}({text})" if part else text
