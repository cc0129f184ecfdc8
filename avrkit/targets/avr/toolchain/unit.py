"""`Unit`: one of a user's sources with all that it includes, which becomes one object file."""

import re
from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path

from avrkit.host import toolchain
from avrkit.machine.chip import Chip
from avrkit.sources import limits, listing
from avrkit.sources.gather import DEFINITIONS_COPY, Gathered
from avrkit.sources.syntax import NAME, Line, statements
from avrkit.targets.avr.atmel import dialect, translation
from avrkit.targets.avr.atmel.other_chips import doubtful_names
from avrkit.targets.avr.kernel import PRELUDE
from avrkit.targets.avr.toolchain.advice import Adviser
from avrkit.targets.avr.toolchain.build import compile_and_link
from avrkit.targets.avr.toolchain.lint import lint_assembly, lint_c
from avrkit.targets.avr.toolchain.mnemonics import JUMPS
from avrkit.targets.avr.toolchain.symbols import Symbols, find_symbols, fold_case

_SYMBOL_TEST = re.compile(rf"(?i)\.if(n?)def\s++({NAME})|\bdefined\s*+\(\s*+({NAME})\s*+\)")
_SETTING = re.compile(rf"(?i)^\s*+\.(?:equ|set)\s++({NAME})\s*+[=,].*")


class Unit:
    def __init__(self, source: Gathered, name: str, chip: Chip) -> None:
        self.source, self.name, self._chip = source, name, chip
        self.main = next(iter(source.lines))  # The name of its first file's copy.
        self._shared: dict[str, str] = {}  # Its labels, by the names that other units use.
        self._read()

    def _read(self) -> None:
        ours = (PRELUDE.name, DEFINITIONS_COPY)
        files = [lines for copy, lines in self.source.lines.items() if copy not in ours]
        self.lines = [line for file in files for line in file]
        self._files = self.source.lines  # What the tools are given.
        self._linted = self.lines
        self._symbols, self.is_atmel = Symbols(), False
        if self.source.is_c:
            return
        self._symbols = find_symbols([*self.source.lines.get(DEFINITIONS_COPY, ()), *self.lines])
        self.is_atmel = self.source.uses_stand_in or dialect.is_atmel(
            self.lines, self._symbols, self.name
        )
        if self.is_atmel:
            _as_symbols_too(self.lines, self._symbols, self.source.flags.definitions)
            fold_case(self.lines, self._symbols)  # For the names that #define gives.
        else:
            clock = limits.ReadingClock()
            for file in files:
                dialect.rewrite_borrowed(file, self._symbols, clock)

    def translate(self) -> None:
        """Turn Atmel's syntax into GNU's, if that is still to do."""
        if self.is_ready:
            return
        done = translation.translate(self.source, self._chip)
        self._files = {self.main: done.lines}
        if prelude := self.source.lines.get(PRELUDE.name):
            include = Line(self.name, 1, f'#include "{PRELUDE.name}"', is_directive=True)
            self._files = {self.main: [include, *done.lines], PRELUDE.name: prelude}
        self._symbols = done.symbols
        self._linted = [line for line in self.lines if line.is_directive] + done.expanded

    @property
    def is_ready(self) -> bool:
        return not self.is_atmel or self._files is not self.source.lines

    def include_late(self, name: str) -> bool:
        """Add a file whose name a macro computed. Says whether there is one."""
        if is_added := self.source.add_by_name(name):
            self._read()
        return is_added

    def fold_case(self) -> bool:
        """Spell each name of a GNU source as its definition does. Says whether any changed."""
        return not (self.source.is_c or self.is_atmel) and fold_case(self.lines, self._symbols)

    def label(self, symbol: str) -> str | None:
        """Its own spelling of a label that it defines."""
        labels = (label for _, each in statements(self._linted) for label in each.labels)
        return next((label for label in labels if label.lower() == symbol.lower()), None)

    def is_code_label(self, label: str) -> bool:
        return label in self._symbols.code_labels

    def computes_with(self, symbol: str) -> bool:
        """Whether it uses a name other than as the target of a call, jump or branch."""
        operands = (
            op for _, x in statements(self._linted) if x.word not in JUMPS for op in x.operands
        )
        return any(symbol in re.findall(NAME, operand) for operand in operands)

    def share(self, label: str, symbol: str) -> bool:
        """Let other units reach a label as `symbol`. Says whether that is new."""
        is_new = symbol not in self._shared
        self._shared[symbol] = label
        return is_new

    def files(self, *, in_macros: bool = False) -> dict[str, str]:
        """For the tools, with marks that make them report the author's places."""
        mark = partial(_block_mark, self._chip)
        return self._completed(
            {
                copy: listing.marked(lines, mark, in_macros=in_macros)
                for copy, lines in self._files.items()
            }
        )

    def standalone(self) -> dict[str, str]:
        return self._completed({copy: listing.plain(lines) for copy, lines in self._files.items()})

    def _completed(self, texts: dict[str, str]) -> dict[str, str]:
        """With the definitions of -D written in, and with its shared labels made global."""
        if definitions := texts.pop(DEFINITIONS_COPY, ""):
            again = f'#line 1 "{listing.marked_name(self.lines[0])}"\n' * definitions.startswith(
                "#line"
            )
            include = f'#include "{DEFINITIONS_COPY}"\n'
            texts[self.main] = texts[self.main].replace(include, definitions + again, 1)
        for symbol, label in self._shared.items():
            alias = f"        .set {symbol}, {label}\n" * (symbol != label)
            texts[self.main] += f"{alias}        .global {symbol}\n"
        return texts

    @property
    def adviser(self) -> Adviser:
        return Adviser(self._chip, self._symbols, self.is_atmel)

    def doubts(self) -> Iterator[tuple[Line, str]]:
        if self.source.is_c:
            return lint_c(self.lines)
        found = lint_assembly(self._linted, self._symbols)
        reworded = ((line, self.adviser.reworded(text)) for line, text in found)
        return chain(self.chip_doubts(), reworded)

    def chip_doubts(self) -> Iterator[tuple[Line, str]]:
        lines = self.lines if self.is_atmel else ()
        return doubtful_names(lines, self.source.written, self._symbols.names, self._chip)


def _as_symbols_too(lines: list[Line], symbols: Symbols, names: Collection[str]) -> None:
    """Let Atmel's `.ifdef` and `defined()` see the names of -D, which the preprocessor replaces."""
    given = {name.lower() for name in names}
    # A default such as `.equ n = 8` gives way to -D N, so only the spelling of -D counts.
    defaults = {name for name in symbols.atmel_constants if name.lower() in given} - set(names)
    symbols.names = [name for name in symbols.names if name not in defaults]

    def decided(test: re.Match[str]) -> str:
        if (test[2] or test[3]).lower() not in given:
            return test[0]
        return "1" if test[3] else f".if {int(not test[1])}"

    def refused(setting: re.Match[str]) -> str:
        if (name := setting[1]).lower() not in given:
            return setting[0]
        return (
            f'.error "-D sets `{name}` too. Put this line between `.ifndef {name}` and `.endif`."'
        )

    for line in lines if given else ():
        if not line.is_directive:
            line.code = _SETTING.sub(refused, _SYMBOL_TEST.sub(decided, line.code))


def _block_mark(chip: Chip, line: Line, in_macro: bool) -> str:
    """Statements that tell the assembler where a line of a `.rept` or a macro was written."""
    number = line.number + _linefile_offset(toolchain.avr_gcc().path, chip)
    file = listing.marked_name(line)
    # The label makes the mark a part of the block. Alone, it would be obeyed as the block is read.
    mark = f'99999: .linefile {number} "{file}" $ '
    # Newer assemblers put a macro's faults at its call unless a .file is the latest mark.
    return mark + f'.file "{file}" $ ' * in_macro


@cache
def _linefile_offset(gcc: Path, chip: Chip) -> int:
    """1 if the assembler takes a `.linefile` to name the next line, as older ones do, or else 0."""
    probe = {"k.S": '.rept 1\n1: .linefile 50 "k" $ .warning\n.endr\n'}
    return int("k:49:" in compile_and_link(probe, chip, limits.TOOLS)[1])
