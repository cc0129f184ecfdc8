"""Expanding Atmel's macros and deciding its conditions, in the order of the source.

GNU's own blocks (`.rept`, `.irp`, a macro with named parameters), and a condition that rests on
them or on a label, are left for GNU's assembler to run.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from avrkit.errors import BuildError
from avrkit.sources import limits
from avrkit.sources.syntax import NAME, Line, Statement, outside_strings, parse, split_labels
from avrkit.targets.avr.atmel.dialect import refusal
from avrkit.targets.avr.atmel.names import Names
from avrkit.targets.avr.toolchain.symbols import MACRO_ENDS

_MAX_DEPTH = 100
_ARGUMENT = re.compile(r"(?<!\\)@(\d)")
_TOUCHING = re.compile(r"""\s*+\.?\w++(?=[("'!~+-])""")
_REPEATS = (".rept", ".irp", ".irpc", ".macro")
_NOTHING = Statement((), "", ())

Step = tuple[Line, Statement]


class _Branch(Enum):
    TAKEN = auto()
    AWAITED = auto()  # No condition has held yet.
    PAST = auto()
    LEFT_TO_GNU = auto()


@dataclass
class _Condition:
    branch: _Branch
    line: Line
    depth: int


class Expansion:
    """`decide` says whether a condition holds, or gives None to leave it to GNU's assembler.

    It is called only after the caller has taken every statement above the condition.
    """

    def __init__(self, names: Names, decide: Callable[[Statement], bool | None]) -> None:
        self._names, self._decide = names, decide
        self._macros: dict[str, list[Step]] = {}
        self._conditions: list[_Condition] = []
        self._repeats = self._depth = self._n_statements = 0
        self._exited: int | None = None  # The depth of the file that .exit has ended.

    @property
    def may_repeat(self) -> bool:
        return self._repeats > 0

    @property
    def is_left_to_gnu(self) -> bool:
        return self.may_repeat or any(c.branch is _Branch.LEFT_TO_GNU for c in self._conditions)

    def steps(self, lines: Iterable[tuple[Line, int]]) -> Iterator[Step]:
        yield from self._run(self._statements(lines), 0)
        for condition in self._conditions[-1:]:
            yield condition.line, refusal(_NOTHING, "This .if never ends. Close it with .endif.")

    def _statements(self, lines: Iterable[tuple[Line, int]]) -> Iterator[Step]:
        for line, self._depth in lines:
            if self._exited is None or self._depth < self._exited:
                self._exited = None
                yield from ((line, each) for each in _parse(line.code) or [_NOTHING])

    def _run(self, steps: Iterator[Step], depth: int) -> Iterator[Step]:
        for line, each in steps:
            self._n_statements += bool(each.word)
            if self._n_statements > limits.MAX_EXPANDED_STATEMENTS:
                raise _stop(
                    line,
                    f"Its macros expand past the limit of {limits.MAX_EXPANDED_STATEMENTS:,} "
                    "statements. Unroll less.",
                )
            is_condition = each.word.startswith((".if", ".else", ".elif", ".endif"))
            is_ours = is_condition or each.word in (*self._macros, ".macro", ".exit", ".end")
            if is_ours and each.labels and not self._is_skipping():
                yield line, Statement(each.labels, "", ())
            each = replace(each, labels=()) if is_ours else each
            if is_condition:
                yield from ((line, kept) for kept in self._condition(line, each))
            elif self._is_skipping():
                continue
            elif each.word in self._macros:
                yield from self._call(line, each, depth)
            elif each.word == ".macro" and re.fullmatch(NAME, ",".join(each.operands)):
                yield from self._define(line, each, steps, depth)
            elif each.word in (".exit", ".end"):
                self._exited = self._depth
                self._conditions = [c for c in self._conditions if c.depth < self._depth]
                if depth:
                    return
            else:
                self._repeats += (each.word in _REPEATS) - (each.word in (".endr", *MACRO_ENDS))
                yield line, each

    def _is_skipping(self) -> bool:
        return any(c.branch in (_Branch.AWAITED, _Branch.PAST) for c in self._conditions[-1:])

    def _condition(self, line: Line, each: Statement) -> Iterator[Statement]:
        """Gives the statement back if GNU's assembler must see it."""
        if each.word.startswith(".if"):
            branch = _Branch.PAST if self._is_skipping() else _Branch.AWAITED
            self._conditions.append(_Condition(branch, line, self._depth))
        elif not self._conditions or self._conditions[-1].branch is _Branch.LEFT_TO_GNU:
            del self._conditions[len(self._conditions) - (each.word == ".endif") :]
            yield each
            return
        top = self._conditions[-1]
        if each.word == ".else" and each.operands:
            yield refusal(each, "Nothing may follow .else. For another condition, write .elif.")
        if each.word == ".endif":
            self._conditions.pop()
        elif top.branch is not _Branch.AWAITED:
            top.branch = _Branch.PAST
        elif each.word == ".else":
            top.branch = _Branch.TAKEN
        else:
            each = each if each.word.startswith(".if") else replace(each, word=".if")
            holds = self._decide(each)
            top.branch = {True: _Branch.TAKEN, None: _Branch.LEFT_TO_GNU}.get(holds, top.branch)
            if holds is None:
                yield each

    def _define(
        self, line: Line, header: Statement, steps: Iterator[Step], depth: int
    ) -> Iterator[Step]:
        body: list[Step] = []
        for at, each in steps:
            body.append((at, each))
            if each.word in MACRO_ENDS:
                break
        else:
            raise _stop(line, "This .macro never ends. Close it with .endm.")
        name = header.operands[0].lower()
        if any("\\@" in str(each) for _, each in body):  # It is GNU's after all.
            self._repeats += 1
            yield line, header
            yield from self._run(iter(body), depth)
        elif name in self._macros:
            yield line, refusal(header, f"The macro `{name}` is defined twice. Rename one.")
        else:
            self._macros[name] = [*body[:-1], (at, Statement(each.labels, "", ()))]

    def _call(self, line: Line, call: Statement, depth: int) -> Iterator[Step]:
        if depth >= _MAX_DEPTH:
            raise _stop(line, "A macro calls itself without end. Give it an .if that stops it.")
        body = self._macros[call.word]
        labels = [label for _, each in body for label in each.labels if label.isidentifier()]
        outermost = line.call or line

        def argument(match: re.Match[str]) -> str:
            number = int(match[1])
            return call.operands[number] if number < len(call.operands) else match[0]

        def expanded() -> Iterator[Step]:
            for at, each in body:
                text = outside_strings(lambda part: _ARGUMENT.sub(argument, part), str(each))
                if len(text) > limits.MAX_LINE_CHARACTERS:
                    raise _stop(line, "This macro's arguments grow too long. Name them with .set.")
                # Within one of GNU's blocks, only the call's line can be kept.
                place = line if self.may_repeat else replace(at, call=outermost)
                yield from ((place, one) for one in _parse(text))

        self._names.enter_macro(labels, self.may_repeat)
        yield from self._run(expanded(), depth + 1)
        self._names.leave_macro()


def _parse(code: str) -> tuple[Statement, ...]:
    """No space is needed before an operand, as in `.if(n)`."""
    word = _TOUCHING.match(code, split_labels(code)[1])
    return parse(f"{code[: word.end()]} {code[word.end() :]}" if word else code)


def _stop(line: Line, message: str) -> BuildError:
    line = line.call or line
    return BuildError(f"{line.file}:{line.number}: {message}")
