"""Expanding GNU's macros, repeats and conditions, so that the guards see every real instruction."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from avrkit.sources import limits
from avrkit.sources.syntax import NAME, Line, Statement, parse, split_labels, split_outside
from avrkit.targets.msp430.toolchain.expressions import SYMBOL, Constants, Mistake, with_plain_hex

SETTINGS = (".set", ".equ", ".equiv", ".eqv")
_MAX_DEPTH = 100
_ENDS = {".macro": ".endm", ".rept": ".endr", ".irp": ".endr", ".irpc": ".endr"}
_HEAD = re.compile(r"\s*+([\w.]*+)\s*+(.*?)\s*$")
_TI_SETTING = re.compile(rf"(?i)\s*+({NAME}):?\s++\.?(?:equ|set)\s++([^,]*+)$")
_REGISTER = re.compile(r"(?i)r(\d|1[0-5])|pc|sp|sr")
_SIGN_TESTS = {".if": "!=", ".elseif": "!=", ".ifne": "!=", ".ifeq": "=="}
_SIGN_TESTS |= {".ifgt": ">", ".ifge": ">=", ".iflt": "<", ".ifle": "<="}


class Refused(Exception):
    """The arguments are pairs of a line and what is wrong with it."""


class _MacroExit(Exception):
    pass


@dataclass(frozen=True)
class _Macro:
    defaults: dict[str, str | None]  # By parameter. None if it is required.
    takes_rest: bool
    body: Sequence[Line]


class Expansion:
    """`statements` are those that remain. A line of a macro's has the outermost call as `call`.

    A name that is set to a register is replaced by it.
    """

    def __init__(self, lines: Sequence[Line], given: Mapping[str, int]) -> None:
        self.statements: list[tuple[Line, Statement]] = []
        self.constants = Constants(given)
        self.labels: set[str] = set()
        self._macros: dict[str, _Macro] = {}
        self._registers: dict[str, str] = {}
        self._calls, self._steps, self._clock = count(), count(), limits.ReadingClock()
        self._expand([each for line in lines for each in _one_statement_each(line)], 0)

    def _expand(self, lines: Sequence[Line], depth: int) -> None:
        unread = iter(lines)
        for line in unread:
            try:
                self._obey(line, unread, depth)
            except Mistake as mistake:
                raise Refused((line, str(mistake))) from None

    def _obey(self, line: Line, unread: Iterator[Line], depth: int) -> None:
        self._count(line, depth)
        labels, word, rest = _head(line.code)
        if setting := "," not in rest and _TI_SETTING.match(line.code):
            labels, word, rest = (), ".set", f"{setting[1]}, {setting[2]}"
        elif rest.startswith("=") and word:
            word, rest = ".set", f"{line.code[split_labels(line.code)[1] :].replace('=', ',', 1)}"
        self.labels.update(labels)
        if word in self._macros or word in _ENDS or word.startswith(".if"):
            self.statements += [(line, Statement(labels, "", ()))] * bool(labels)
            self._open(line, word, rest, unread, depth + 1)
        elif word == ".exitm" and line.call:
            raise _MacroExit
        elif word == ".purgem":
            self._macros.pop(rest.lower(), None)
        elif word in (".endm", ".endr", ".endif", ".else", ".elseif", ".exitm"):
            raise Mistake(f"This {word} belongs to no block. Remove it, or add the block's start.")
        elif word in (".error", ".err"):
            raise Mistake(rest.strip('"') or "The source asks for an error here.")
        elif word in SETTINGS:
            self._set(line, labels, rest)
        else:
            code = self._plain(line.code[split_labels(line.code)[1] :]) if rest else word
            found = parse(code if word else line.code) or (Statement((), "", ()),)
            self.statements.append((line, replace(found[0], labels=labels)))

    def _count(self, line: Line, depth: int) -> None:
        self._clock.check(line.file)
        if depth > _MAX_DEPTH or len(line.code) > limits.MAX_LINE_CHARACTERS:
            raise Mistake("Its macros or blocks nest without end. Give the recursion a way out.")
        if next(self._steps) > limits.MAX_EXPANDED_STATEMENTS:
            raise Mistake(
                f"This takes the source past the limit of {limits.MAX_EXPANDED_STATEMENTS:,} "
                "statements. Look for a huge .rept, or a macro that has no end."
            )

    def _plain(self, code: str) -> str:
        """With hexadecimal numbers in C's form, and with registers for their other names."""
        if self._registers and '"' not in code:
            code = re.sub(rf"(?<=[\s,(@]){SYMBOL}", lambda m: self._registers.get(m[0], m[0]), code)
        return with_plain_hex(code) if "h" in code.lower() else code

    def _set(self, line: Line, labels: tuple[str, ...], rest: str) -> None:
        name, _, text = (part.strip() for part in rest.partition(","))
        if not re.fullmatch(SYMBOL, name) or not text or _REGISTER.fullmatch(name):
            raise Mistake("Write `.set NAME, VALUE`, with a name that is not a register's.")
        text = self._plain(f" {text}").strip()
        self._registers.pop(name, None)
        if _REGISTER.fullmatch(text):
            self._registers[name] = text
            self.statements.append((line, Statement(labels, "", ())))
        else:
            self.constants.set(name, text)
            self.statements.append((line, Statement(labels, ".set", (name, text))))

    def _open(self, line: Line, word: str, rest: str, unread: Iterator[Line], depth: int) -> None:
        if word in self._macros:
            self._call(line, word, rest, depth)
        elif word == ".macro":
            self._define(rest, _block(word, unread))
        elif word == ".rept":
            body = _block(word, unread)
            for _ in range(self._known(rest) if body else 0):
                self._expand(body, depth)
        elif word in _ENDS:
            (name, *values), body = _arguments(rest) or [""], _block(word, unread)
            for value in "".join(values) if word == ".irpc" else values or [""]:
                self._expand(_filled(body, {name: value}, None), depth)
        else:
            for test, body in _branches(line, unread):
                if self._holds(*_head(test.code)[1:]):
                    self._expand(body, depth)
                    break

    def _define(self, rest: str, body: Sequence[Line]) -> None:
        name, *parameters = _arguments(re.sub(r"\s*+([=:])\s*+", r"\1", rest)) or [""]
        found = [re.fullmatch(r"(\w++)(:req|:vararg)?(?:=(.*))?", each) for each in parameters]
        if not re.fullmatch(r"\w[\w.]*+", name) or not all(found):
            raise Mistake("Write `.macro NAME first, second=DEFAULT`, with plain names.")
        defaults = {m[1]: None if m[2] == ":req" else m[3] or "" for m in found if m}
        self._macros[name.lower()] = _Macro(defaults, rest.endswith("vararg"), body)

    def _call(self, line: Line, name: str, rest: str, depth: int) -> None:
        macro, given = self._macros[name], _arguments(rest)
        values, n_most = dict(macro.defaults), len(macro.defaults)
        if macro.takes_rest:
            given[n_most - 1 :] = [", ".join(given[n_most - 1 :])]
        if len(given) > n_most:
            raise Mistake(f"`{name}` takes {n_most} arguments, not {len(given)}. Give fewer.")
        for parameter, text in zip(macro.defaults, given, strict=False):
            key, equals, value = (part.strip() for part in text.partition("="))
            if equals and key in values and not value.startswith("="):
                parameter, text = key, value
            values[parameter] = text or values[parameter]
        if missing := [parameter for parameter, text in values.items() if text is None]:
            raise Mistake(f"`{name}` needs its argument `{missing[0]}`. Give it.")
        texts = {key: text or "" for key, text in values.items()} | {"@": str(next(self._calls))}
        try:
            self._expand(_filled(macro.body, texts, line.call or line), depth)
        except _MacroExit:
            return

    def _known(self, text: str) -> int:
        if (value := self.constants.value(with_plain_hex(text))) is None:
            raise Mistake(
                f"The value of `{text}` is not known here. Use only numbers, and names that an "
                "earlier .set or #define gives."
            )
        return value

    def _holds(self, word: str, rest: str) -> bool:
        if word in _SIGN_TESTS:
            return bool(self._known(f"({self._known(rest)}) {_SIGN_TESTS[word]} 0"))
        is_negated = word.startswith(".ifn")
        if word in (".ifdef", ".ifndef", ".ifnotdef"):
            known = (self.labels, self.constants.values, self._registers)
            return any(rest in names for names in known) != is_negated
        if word in (".ifb", ".ifnb"):
            return bool(rest) == is_negated
        if word in (".ifc", ".ifnc", ".ifeqs", ".ifnes"):
            first, _, second = (part.strip() for part in rest.partition(","))
            return (first == second) != is_negated
        if word != ".else":
            raise Mistake(f"There is no directive {word}. Use .if, .ifdef, .ifb or .ifc.")
        return True


def _one_statement_each(line: Line) -> list[Line]:
    if line.is_directive or not (line.code.strip() or line.comment):
        return []
    rows = split_outside("$", line.code) if "$" in line.code else ()
    return [replace(line, code=row) for row in rows] or [line]


def _head(code: str) -> tuple[tuple[str, ...], str, str]:
    """The labels, the first word in lower case, and the rest."""
    labels, at = split_labels(code)
    match = _HEAD.match(code, at)
    assert match
    word = match[1].lower()
    return labels, {".endmacro": ".endm", ".rep": ".rept"}.get(word, word), match[2]


def _block(opener: str, unread: Iterator[Line]) -> list[Line]:
    end, body, depth = _ENDS[opener], list[Line](), 1
    for line in unread:
        labels, word, _ = _head(line.code)
        depth += (_ENDS.get(word) == end) - (word == end)
        if not depth:
            return body + [replace(line, code=f"{label}:") for label in labels]
        body.append(line)
    raise Mistake(f"This {opener} never ends. Close it with {end}.")


def _branches(first: Line, unread: Iterator[Line]) -> list[tuple[Line, list[Line]]]:
    """The line that starts each branch of a condition, with the lines in that branch."""
    branches: list[tuple[Line, list[Line]]] = [(first, [])]
    depth = 1
    for line in unread:
        labels, word, _ = _head(line.code)
        depth += word.startswith(".if") - (word == ".endif")
        if depth and (depth > 1 or word not in (".else", ".elseif")):
            branches[-1][1].append(line)
            continue
        branches[-1][1].extend(replace(line, code=f"{label}:") for label in labels)
        if not depth:
            return branches
        branches.append((line, []))
    raise Mistake("This .if never ends. Close it with .endif.")


def _arguments(text: str) -> list[str]:
    """Commas part them, and so do spaces that have no operator beside them."""
    found = []
    for part in split_outside(",", text) if text else ():
        spaced = re.sub(r"(?<=[\w)\"])\s++(?=[\w#@\"]|&\w)", "\n", part.strip())
        for each in split_outside("\n", spaced):
            found.append(each.replace("\n", " ").removeprefix('"').removesuffix('"'))
    return found


def _filled(body: Sequence[Line], values: Mapping[str, str], call: Line | None) -> list[Line]:
    """`\\()` ends a parameter's name, and is dropped with the parameter."""

    def value(match: re.Match[str]) -> str:
        return values.get(match[1], match[0])

    return [
        replace(
            line, code=re.sub(r"\\(\w++|@)(?:\\\(\))?", value, line.code), call=call or line.call
        )
        for line in body
    ]
