"""Rewriting the common directives of TI's and IAR's assemblers as GNU's, line for line."""

import re
from collections.abc import Collection, Sequence

from avrkit.sources.syntax import NAME, Line
from avrkit.targets.msp430.toolchain.mnemonics import JUMPS, MNEMONICS

# What a whole statement matches, in any letter case, and what it becomes.
_FORMS = {
    r"\.cdecls\b.*|\.retain(refs)?\b.*|\.asmfunc\b.*|\.endasmfunc|\.ref\s.*": "",
    rf"(extern|import)\s.*|(name|module)\s++{NAME}|endmod|\*.*": "",
    rf"\.(?:def|equ)\s++({NAME})\s*+=(.*)": r".set \1,\2",  # As Atmel's assembler has them.
    r"(?:\.def|public|export)\s++(.*)": r".global \1",
    r'\.sect\s++"\.(text|data)\b.*': r".\1",
    r'\.sect\s++"\.const\b.*': ".section .rodata",
    r"rseg\s++code\b.*": ".text",
    r"end": ".end",
    r"org\s++(.*)": r".org \1",
    r"even": ".balign 2",
    r"(?:dw|dc16)\s++(.*)": r".word \1",
    r"(?:db|dc8)\s++(.*)": r".byte \1",
    rf"\.bss\s++({NAME})\s*+,([^,]*+).*": r".lcomm \1,\2",
    rf'\.(?:asg|define)\s++"?([^",]*+)"?\s*+,\s*+({NAME})': r".set \2, \1",
}
_FORM = re.compile("|".join(f"(?:{pattern})" for pattern in _FORMS), re.IGNORECASE)
_STATEMENT = re.compile(rf"((?:\s*+{NAME}\s*+:)?\s*+)(.*?)\s*+")
_FIRST_WORD = re.compile(rf"({NAME})(?:\s++(\S++).*|\s*+)")
_TI_MACRO = re.compile(rf"(?i)({NAME}):?\s++\.?macro\b(.*)")
_MACRO = re.compile(rf"(?i)\s*+(?:\.macro|#\s*+define)\s++({NAME})")
_LEADS_TO = re.compile(
    rf"(?i)(?<![\w.])(?:{'|'.join(JUMPS)}|call|br|\.def|\.globa?l|public|export)\s++(.*)|[#&](\w++)"
)
_BINARY = re.compile(r"(?i)(?<=#)([01]{3,16})b\b")  # A shorter one may be a label, as in `1b`.
_LOCAL_LABEL = re.compile(r"(^|(?i:\bj[a-z]++\s++))\.(\d)\b:?")  # `$1`, as `read_lines` gives it.
_DATA = ("dw", "db", "dc16", "dc8")


def rewrite_borrowed(files: Sequence[Sequence[Line]]) -> None:
    """`files` are a source and its includes. Code in GNU's syntax stays as it is."""
    for file in files:
        _rewrite_macros([line for line in file if not line.is_directive])
    lines = [line for file in files for line in file]
    macros = {found[1].lower() for line in lines if (found := _MACRO.match(line.code))}
    uses = " ".join("".join(found) for line in lines for found in _LEADS_TO.findall(line.code))
    used = set(re.findall(NAME, uses))
    for line in lines:
        if not line.is_directive:
            code = _LOCAL_LABEL.sub(lambda m: f"{m[1]}.L{m[2]}" + ":" * (not m[1]), line.code)
            code = _with_colon(_BINARY.sub(r"0b\1", code), used, macros)
            line.code = _in_gnus_form(code, used, macros)


def _rewrite_macros(lines: Sequence[Line]) -> None:
    """Their macros are `NAME .macro x, y`, and use a parameter by its bare name."""
    parameters: list[str] | None = None
    for line in lines:
        if head := _TI_MACRO.fullmatch(line.code):
            line.code, parameters = f".macro {head[1]}{head[2]}", re.findall(NAME, head[2])
        elif parameters is not None and line.code.strip().lower() in (".endm", "endm"):
            line.code, parameters = ".endm", None
        elif parameters:
            names = "|".join(parameters)
            line.code = re.sub(rf"(?<![\w.\\])({names})\b", r"\\\1", line.code)


def _with_colon(code: str, used: Collection[str], macros: Collection[str]) -> str:
    """To them, a name in the first column is a label. Here it must also be used, or head code."""

    def starts_statement(word: str) -> bool:
        name = word.lower().partition(".")[0]
        return name in MNEMONICS or name in macros

    if not (found := _FIRST_WORD.fullmatch(code)) or starts_statement(found[1]):
        return code
    name, following = found[1], found[2] or ""
    if following.lower().lstrip(".") in ("equ", "set") or following.startswith((":", "=")):
        return code
    heads_code = starts_statement(following) or following[:1] == "." or following.lower() in _DATA
    is_label = heads_code or (name in used and not following)
    return f"{name}:{code[len(name) :]}" if is_label else code


def _in_gnus_form(code: str, used: Collection[str], macros: Collection[str]) -> str:
    if not (found := _STATEMENT.fullmatch(code)) or not _FORM.fullmatch(found[2]):
        return code
    if found[2].split()[0].lower() in macros or found[2] in used:
        return code
    matches = ((re.fullmatch(pattern, found[2], re.I), form) for pattern, form in _FORMS.items())
    return found[1] + next(match.expand(form) for match, form in matches if match)
