"""Telling Atmel's syntax from GNU's, and the few of Atmel's forms that a GNU source may borrow."""

import re
from collections.abc import Sequence
from dataclasses import replace

from avrkit.sources.limits import ReadingClock
from avrkit.sources.syntax import Line, Statement, outside_strings, parse
from avrkit.sources.text import QUOTED
from avrkit.targets.avr.atmel import expressions
from avrkit.targets.avr.atmel.addresses import CODE, Addresses
from avrkit.targets.avr.toolchain.mnemonics import JUMPS, OPERANDS
from avrkit.targets.avr.toolchain.symbols import Symbols, register_number

# .file and .loc are dropped so that a compiler's output is reported at its own lines.
IGNORED = (".device", ".undef", ".listmac", ".message", ".overlap", ".nooverlap", ".file", ".loc")

_DIRECTIVE = re.compile(
    r"(?i)\.(?:(?:def|equ|set)\s++\w++\s*+=|(?:[cde]seg|d[bwdq]|device|endmacro)\b)|(?<![\\\w])@\d"
)
# GNU separates statements with $, so `nop $dec r16` has no number, nor has `nop $add: ret`.
_HEXADECIMAL = re.compile(r"(?<![\w)])\$([0-9a-fA-F][0-9a-fA-F_]*+)(?!\s*+[\w:])")
# But after a `?`, as in `wide ? $ff : $0f`, a colon does not end a label.
_HEXADECIMAL_IN_A_CHOICE = re.compile(_HEXADECIMAL.pattern.replace(":", ""))
_FUNCTION = re.compile(rf"(?i)\b({'|'.join(expressions.FUNCTIONS)})\s*+\(")
_ATMELS_FORM = re.compile(
    rf"{_FUNCTION.pattern}|\b(pc)\b|{_HEXADECIMAL.pattern}|\b0[bx][0-9a-f]++_|\?"
    r"|\b(?:r\d++|[xyz]h)\s*+:\s*+(?:r\d++|[xyz]l)\b|\.(?:elif|exit)\b"
)
_GNUS_FORM = re.compile(
    r"(?i)(?<![\w.])\.(?!(?:org|include|macro|endm|if|ifn?def|else|elif|endif|exit|error|warning"
    r"|message|list|nolist|listmac)\b)|\.macro\s++\w++[\s,]++\w|\b(?:lo8|hi8|pm|gs)\s*+\("
    r"|^\s*+\d++\s*+:|^\s*+\w++\s*+=|\s\$\s|^#\s*+include\s*+(?:<|\"avrkit)"
)
_NOT_PLAIN = re.compile(r"(?i)[.:(]|pc")


def is_atmel(lines: Sequence[Line], symbols: Symbols, name: str) -> bool:
    """Yes if it has one of Atmel's directives. Other signs count only if it has none of GNU's."""
    bare = [(line, re.sub(QUOTED, "", line.code)) for line in lines if line.code]
    if any(_DIRECTIVE.search(code) for line, code in bare if not line.is_directive):
        return True
    if any(_GNUS_FORM.search(line.code if line.is_directive else code) for line, code in bare):
        return False
    own = {each.lower() for each in symbols.names}
    forms = (m for line, code in bare if not line.is_directive for m in _ATMELS_FORM.finditer(code))
    return name.lower().endswith(".asm") or any(
        (form[1] or form[2] or "").lower() not in own for form in forms
    )


def with_plain_hexadecimal(code: str) -> str:
    if "$" not in code:
        return code
    number = _HEXADECIMAL_IN_A_CHOICE if "?" in code else _HEXADECIMAL
    return outside_strings(lambda part: number.sub(r"0x\1", part), code)


def low_half(text: str, aliases: dict[str, str]) -> str | None:
    """For a pair such as `r25:r24`. A wrong pair comes back whole, for the assembler to refuse."""
    if not (pair := re.fullmatch(r"([\w\\()]++)\s*+:\s*+([\w\\()]++)", text)):
        return None
    high, low = (register_number(aliases.get(half.lower(), half)) for half in pair.groups())
    return pair[2] if high is None or low is None or high == low + 1 else text


def refusal(old: Statement, cause: Exception | str) -> Statement:
    """An `.error` in place of `old`, which the assembler reports unless a condition skips it."""
    message = str(cause).replace("\\", "\\\\").replace('"', "'")
    return Statement(old.labels, ".error", (f'"{message}"',))


def rewrite_borrowed(file: Sequence[Line], symbols: Symbols, clock: ReadingClock) -> None:
    """In a GNU source, rewrite only what GNU's assembler has no meaning for."""
    exited = False
    for line in file:
        if exited := exited or line.code.strip().lower() in (".exit", ".end"):
            line.code = ""
        elif line.code and not line.is_directive:
            _rewrite(line, symbols)
        clock.check(line.file)


def _rewrite(line: Line, symbols: Symbols) -> None:
    line.code = with_plain_hexadecimal(line.code)
    if _NOT_PLAIN.search(line.code):
        old = list(parse(line.code))
        if (new := [_borrowed(each, symbols) for each in old]) != old:
            indent = line.code[: len(line.code) - len(line.code.lstrip())]
            line.code = indent + " $ ".join(map(str, new)) + " " * bool(line.comment)


def _borrowed(old: Statement, symbols: Symbols) -> Statement:
    word, operands = {".elif": ".elseif"}.get(old.word, old.word), old.operands
    if word in IGNORED:
        return Statement(old.labels, "", ())
    if word == ".section" and operands and operands[0].lower() in (".text", ".data", ".bss"):
        return replace(old, operands=(operands[0].lower(), *operands[1:]))
    if word in (*OPERANDS, *symbols.macros, ".org", ".byte", ".if", ".elseif", ".set", ".equ"):
        try:
            operands = tuple(_borrowed_operand(word, each, symbols) for each in operands)
        except expressions.Refused as error:
            return refusal(old, error)
    return Statement(old.labels, word, operands)


def _borrowed_operand(word: str, text: str, symbols: Symbols) -> str:
    if half := low_half(text, {}):
        return half
    form = _FUNCTION.search(text) or (re.match(r"(?i)(pc)\b", text) if word in JUMPS else None)
    if not form or form[1].lower() in map(str.lower, symbols.names):
        return text
    pointer = re.match(r"(?i)[YZ]\s*+\+(?=.)|" if word in ("ldd", "std") else "", text)
    start = pointer.end() if pointer else 0
    if (tree := expressions.read(text[start:])) is None:
        return text
    # In an instruction, GNU's dot is the address of the next one.
    here = "(.-4)" if word in ("jmp", "call") else "(.-2)" if word in OPERANDS else "."
    tree = expressions.fold(tree, lambda name: here if name.lower() == "pc" else name)
    addresses = Addresses({here: CODE}, has_other_sections=True)
    is_target = word in JUMPS and here in expressions.leaves(tree)
    return text[:start] + (addresses.target(tree) if is_target else addresses.operand(word, tree))
