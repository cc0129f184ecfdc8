"""One of a user's sources for the AVR, in GNU's syntax or Atmel's."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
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
from avrkit.targets.avr.toolchain.lint import lint_assembly
from avrkit.targets.avr.toolchain.mnemonics import JUMPS
from avrkit.targets.avr.toolchain.symbols import Symbols, find_symbols, fold_case
from avrkit.targets.own.octal import octal_in_c
from avrkit.targets.own.unit import Unit

_SYMBOL_TEST = re.compile(rf"(?i)\.if(n?)def\s++({NAME})|\bdefined\s*+\(\s*+({NAME})\s*+\)")
_SETTING = re.compile(rf"(?i)^\s*+\.(?:equ|set)\s++({NAME})\s*+[=,].*")


class AvrUnit(Unit):
    def __init__(self, source: Gathered, name: str, chip: Chip) -> None:
        self._chip = chip
        self._shared: dict[str, str] = {}  # Its labels, by the names that other units use.
        super().__init__(source, name)

    def _read(self) -> None:
        super()._read()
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
            for file in self._own_files:
                dialect.rewrite_borrowed(file, self._symbols, clock)

    def translate(self) -> None:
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

    def fold_case(self) -> bool:
        return not (self.source.is_c or self.is_atmel) and fold_case(self.lines, self._symbols)

    def is_jump(self, line: Line) -> bool:
        return not set(JUMPS).isdisjoint(line.code.lower().split())

    def computes_with(self, symbol: str) -> bool:
        """Whether it uses a name other than as the target of a call, jump or branch."""
        operands = (
            op for _, x in statements(self._linted) if x.word not in JUMPS for op in x.operands
        )
        return any(symbol in re.findall(NAME, operand) for operand in operands)

    def can_share(self, symbol: str) -> bool:
        return self.is_atmel and bool(self.label(symbol))

    def share(self, symbol: str, users: Sequence[Unit]) -> bool:
        """To Atmel an address in flash counts words, but the linker would give it in bytes. So a
        label there is not shared with a file that computes with it.
        """
        label = self.label(symbol) or symbol
        others = (each for each in users if isinstance(each, AvrUnit) and each is not self)
        is_computed = any(each.is_atmel and each.computes_with(symbol) for each in others)
        if symbol in self._shared or (is_computed and label in self._symbols.code_labels):
            return False
        self._shared[symbol] = label
        return True

    def why_private(self, symbol: str) -> str:
        if not self.can_share(symbol):
            return super().why_private(symbol)
        return (
            f"`{self.label(symbol)}` lies in the flash of {self.name}, where another file in "
            "Atmel's syntax can only call it or jump to it. Join the two files with .include."
        )

    def _block_mark(self, line: Line, in_macro: bool) -> str:
        number = line.number + _linefile_offset(toolchain.avr_gcc().path, self._chip)
        file = listing.marked_name(line)
        # The label makes the mark a part of the block. Alone, it is obeyed as the block is read.
        mark = f'99999: .linefile {number} "{file}" $ '
        # Newer assemblers put a macro's faults at its call unless a .file is the latest mark.
        return mark + f'.file "{file}" $ ' * in_macro

    def _completed(self, texts: dict[str, str]) -> dict[str, str]:
        """With its shared labels made global, too."""
        texts = super()._completed(texts)
        for symbol, label in self._shared.items():
            alias = f"        .set {symbol}, {label}\n" * (symbol != label)
            texts[self.main] += f"{alias}        .global {symbol}\n"
        return texts

    @property
    def adviser(self) -> Adviser:
        return Adviser(self._chip, self._symbols, self.is_atmel)

    def advise(self, message: str, line: Line | None) -> str:
        return self.adviser(message, line)

    def doubts(self) -> Iterator[tuple[Line, str]]:
        if self.source.is_c:
            return octal_in_c(self.lines)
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


@cache
def _linefile_offset(gcc: Path, chip: Chip) -> int:
    """1 if the assembler takes a `.linefile` to name the next line, as older ones do, or else 0."""
    probe = {"k.S": '.rept 1\n1: .linefile 50 "k" $ .warning\n.endr\n'}
    return int("k:49:" in compile_and_link(probe, chip, limits.TOOLS)[1])
