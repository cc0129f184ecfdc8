"""Assembly as lines and statements, with comments told apart from code and from `#` directives."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from avrkit.errors import BuildError
from avrkit.sources.limits import MAX_LINE_CHARACTERS
from avrkit.sources.text import QUOTED

NAME = r"[A-Za-z_]\w*+"
_PIECE = re.compile(rf"{QUOTED}|/\*|//|;|(?<=\s)#")
_PIECE_AMONG_IMMEDIATES = re.compile(rf"{QUOTED}|/\*|//|;|(?<=\s)#(?=\s++[A-Za-z]|\s*+$)")
_AS_ON_AVR = str.maketrans({"$": ".", "{": " $ "})
_LABEL = re.compile(r"\s*+([\w.\\@()]++)\s*+:")
_NESTING = re.compile(r"""["'(]""")
_WORD = re.compile(r"[\w.]++")
_DIRECTIVE = re.compile(r"\s*+#(\s*+)([A-Za-z]++)(.*)")


@dataclass
class Line:
    file: str
    number: int
    code: str
    comment: str = ""
    is_directive: bool = False  # It is the C preprocessor's, or continues a line that is.
    call: "Line | None" = None  # The outermost call, if it comes from a macro that is expanded.

    def rows(self) -> list[str]:
        """A row for each statement, since the assembler takes `1 $` for a label in `.byte 1 $`."""
        if self.is_directive:
            return self.code.split("\n")
        *rows, last = split_outside("$", self.code) if " $" in self.code else [self.code]
        # To the preprocessor `;` starts no comment, so it would obey a `/*` or a final backslash.
        comment = self.comment.replace("/*", "/ *").rstrip("\\ \t")
        return [*rows, f"{last};{comment}" if comment else last]


@dataclass(frozen=True)
class Statement:
    labels: tuple[str, ...]
    word: str  # The mnemonic, directive or macro, in lower case.
    operands: tuple[str, ...]

    def __str__(self) -> str:
        labels = "".join(f"{label}: " for label in self.labels)
        return f"{labels}{self.word:<4} {', '.join(self.operands)}".rstrip()


def read_lines(
    text: str, file: str, defined: Iterable[str] = (), *, has_immediates: bool = False
) -> list[Line]:
    """`defined` are the names that the preprocessor knows before the first line.

    If it `has_immediates`, as the MSP430's syntax does, `#5` is a constant, `$` is the address of
    the instruction and `{` parts statements. Those two come out as the AVR's `.` and `$`.
    """
    lines: list[Line] = []
    conditions = _Conditions(text, defined)
    in_block = continued = False
    opened = 0
    for number, raw in enumerate(text.removesuffix("\n").split("\n"), 1):
        line = Line(file, number, "", is_directive=continued)
        lines.append(line)
        if not (in_block or continued) and raw.lstrip().startswith("#"):
            match = _DIRECTIVE.match(raw)
            if not (match and conditions.admits(match[2].lower(), match[3], bool(match[1]))):
                line.code, _, line.comment = raw.partition("#")
                continue
            raw, line.is_directive = f"#{match[1]}{match[2].lower()}{match[3]}", True
        in_block = _split(
            raw, line, in_block, _PIECE_AMONG_IMMEDIATES if has_immediates else _PIECE
        )
        if has_immediates and ("$" in line.code or "{" in line.code):
            line.code = outside_strings(lambda code: code.translate(_AS_ON_AVR), line.code)
        continued = line.is_directive and (in_block or raw.rstrip().endswith("\\"))
        if continued:
            line.code = line.code.rstrip().removesuffix("\\") + "\\"
        if len(line.code) > MAX_LINE_CHARACTERS:
            raise BuildError(
                f"{file}:{number}: This line has more than {MAX_LINE_CHARACTERS:,} characters. "
                "Split it."
            )
        if in_block and raw.find("/*") >= 0:
            opened = number
    if in_block:
        raise BuildError(f"{file}:{opened}: This /* comment never ends. Close it with */.")
    return lines


def _split(raw: str, line: Line, in_block: bool, pieces: re.Pattern[str]) -> bool:
    """Split `raw` into the line's code and comment. Says whether a /* comment is left open."""
    code, comments, at = [], [], 0
    while True:
        if in_block:
            end = raw.find("*/", at)
            comments.append(raw[at:end] if end >= 0 else raw[at:])
            if end < 0:
                break
            in_block, at = False, end + 2
            code.append(" ")
        if not (piece := pieces.search(raw, at)):
            code.append(raw[at:])
            break
        code.append(raw[at : piece.start()])
        at = piece.end()
        # After a comma, `#5` is a constant in ARM's style. It is kept, so that it gets an error.
        is_code = piece[0] == "#" and (line.is_directive or code[-1].rstrip().endswith(","))
        if piece[0] == "/*":
            in_block = True
        elif is_code or piece[0][0] in "\"'":
            code.append(piece[0])
        else:
            comments.append(raw[at:])
            break
    line.code, line.comment = "".join(code), " ".join(comments)
    return in_block


class _Conditions:
    """Tells a directive, `#if WIDE`, from a comment, `# if it fits`.

    It goes by the line's form, and by whether each #if would have an #endif.
    """

    def __init__(self, text: str, defined: Iterable[str]) -> None:
        self._open: list[bool] = []  # For each open #if, whether a space follows its #.
        self._ends = len(re.findall(r"(?im)^[ \t]*+#[ \t]*+endif\b", text))
        self._names = {"defined", *defined, *re.findall(rf"#[ \t]*+define[ \t]++({NAME})", text)}

    def admits(self, word: str, rest: str, spaced: bool) -> bool:
        rest = re.split(r"/\*|//|;", rest)[0].strip()
        if word in ("if", "ifdef", "ifndef"):
            fits = self._is_condition(rest, spaced) if word == "if" else rest.isidentifier()
            if fits and (not spaced or self._ends > len(self._open)):
                self._open.append(spaced)
                return True
        elif word in ("else", "elif"):
            fits = self._is_condition(rest, spaced) if word == "elif" else rest == rest.upper()
            return fits and bool(self._open) and (self._open[-1] or not spaced)
        elif word == "endif":
            self._ends -= 1
            if self._open:
                self._open.pop()
                return True
        elif word == "include":
            return rest.startswith(('"', "<")) or rest.partition("(")[0] in self._names
        elif word == "define" and (match := re.match(rf"({NAME})(.*)", rest)):
            is_prose = re.fullmatch(r"[a-z]++|[A-Z][a-z]++", match[1]) and not re.match(
                r"\(|\s++([-~(\d]|[rR]\d|[A-Z_]{2})", match[2]
            )
            return not (spaced and (is_prose or re.match(r"(\s++[a-z]++\b){3}", match[2])))
        elif word == "undef":
            return rest.isidentifier()
        elif word in ("error", "warning", "pragma"):
            return not spaced or (bool(self._open) and self._open[-1])
        return False

    def _is_condition(self, text: str, spaced: bool) -> bool:
        text = re.sub(rf"\bdefined[\s(]++{NAME}", "1", text)
        if not text or re.search(r"\w\s++\w", text):
            return False
        names = re.findall(rf"\b{NAME}", text)
        # `# if A > B` and its `# endif` may be pseudo-code.
        return not spaced or all(n in self._names or (n.isupper() and len(n) > 2) for n in names)


def outside_strings(change: Callable[[str], str], code: str) -> str:
    parts = re.split(f"({QUOTED})", code)
    return "".join(part if index % 2 else change(part) for index, part in enumerate(parts))


def split_outside(separator: str, code: str) -> list[str]:
    """Split at a character, except in strings and parentheses."""
    if not _NESTING.search(code):
        return code.split(separator)
    parts, depth, start = [], 0, 0
    for match in re.finditer(rf"{QUOTED}|[(){separator}]", code):
        depth += (match[0] == "(") - (match[0] == ")")
        if match[0] == separator and depth <= 0:
            parts.append(code[start : match.start()])
            start = match.end()
    return [*parts, code[start:]]


def split_labels(code: str) -> tuple[tuple[str, ...], int]:
    """The labels that start a statement, and where they end."""
    labels, at = [], 0
    while match := _LABEL.match(code, at):
        labels.append(match[1])
        at = match.end()
    return tuple(labels), at


@lru_cache(maxsize=4096)
def parse(code: str) -> tuple[Statement, ...]:
    """The statements of a line, which `$` separates. `x = 1` comes as `.set x, 1`."""
    return tuple(_parse(code))


def _parse(code: str) -> Iterator[Statement]:
    for part in split_outside("$", code) if "$" in code else (code,):
        labels, at = split_labels(part)
        if match := re.match(rf"\s*+({NAME})\s*+=(.*)", part[at:]):
            yield Statement(labels, ".set", (match[1], match[2].strip()))
            continue
        word, rest = [*part[at:].split(None, 1), "", ""][:2]
        operands = tuple(each.strip() for each in split_outside(",", rest)) if rest else ()
        if labels or word:
            yield Statement(labels, word.lower() if _WORD.fullmatch(word) else word, operands)


def statements(lines: Iterable[Line]) -> Iterator[tuple[Line, Statement]]:
    for line in lines:
        for statement in () if line.is_directive else parse(line.code):
            yield line, statement
