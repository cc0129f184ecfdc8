"""Building a user's gathered source: translating Atmel's syntax, and trying again if that may help.

A failed build is tried again with a file that a macro asked to include, and with each name in the
letter case of its definition. If it still fails, the tools' log becomes advice.
"""

import re
from functools import cache, partial
from pathlib import Path

from avrkit.errors import BuildError
from avrkit.host import toolchain
from avrkit.machine.chip import Chip
from avrkit.sources import limits, listing
from avrkit.sources.gather import OUTSIDE, Gathered
from avrkit.sources.messages import Explainer
from avrkit.sources.syntax import Line
from avrkit.sources.tool_runs import Exhausted, Rejected, Trespassed
from avrkit.targets.avr.atmel import dialect, translation
from avrkit.targets.avr.kernel import PRELUDE
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.toolchain.advice import Adviser
from avrkit.targets.avr.toolchain.build import compile_and_link
from avrkit.targets.avr.toolchain.lint import lint_assembly, lint_c
from avrkit.targets.avr.toolchain.symbols import Symbols, find_symbols, fold_case

_MAX_WARNINGS = 20
_MAX_LATE_INCLUDES = 5
_ODD = "This instruction is at an odd address, so the chip misreads it. Put `.balign 2` before it."


class BuildAttempts:
    def __init__(self, source: Gathered, name: str, chip: Chip) -> None:
        self._source, self._name, self._chip = source, name, chip
        self._read()

    def _read(self) -> None:
        files = [lines for copy, lines in self._source.lines.items() if copy != PRELUDE.name]
        self._lines = [line for file in files for line in file]
        self._files = self._source.lines  # What the tools are given.
        self._linted = self._lines
        self._symbols, self._is_atmel = Symbols(), False
        if self._source.is_c:
            return
        self._symbols = find_symbols(self._lines)
        self._is_atmel = self._source.uses_stand_in or dialect.is_atmel(
            self._lines, self._symbols, self._name
        )
        if self._is_atmel:
            fold_case(self._lines, self._symbols)  # For the names that #define gives.
        else:
            clock = limits.ReadingClock()
            for file in files:
                dialect.rewrite_borrowed(file, self._symbols, clock)

    def _translate(self) -> None:
        done = translation.translate(self._source, self._chip)
        main = next(iter(self._source.lines))
        self._files = {main: done.lines}
        if prelude := self._source.lines.get(PRELUDE.name):
            include = Line(self._name, 1, f'#include "{PRELUDE.name}"', is_directive=True)
            self._files = {main: [include, *done.lines], PRELUDE.name: prelude}
        self._symbols = done.symbols
        self._linted = [line for line in self._lines if line.is_directive] + done.expanded

    def standalone(self) -> dict[str, str]:
        return {copy: listing.plain(lines) for copy, lines in self._files.items()}

    def files(self, *, in_macros: bool = False) -> dict[str, str]:
        mark = partial(_block_mark, self._chip)
        return {
            copy: listing.marked(lines, mark, in_macros=in_macros)
            for copy, lines in self._files.items()
        }

    def build(self) -> tuple[AvrProgram, tuple[str, ...]]:
        """The program, and warnings."""
        try:
            elf, log = self._compile()
        except Trespassed:
            remedy = "Write the name of a file in quotes on its #include line, not through a macro."
            cause = OUTSIDE if self._source.confined else remedy
            raise BuildError(f"{self._name}: An include leaves the folder. {cause}") from None
        except Exhausted as error:
            raise BuildError(
                f"{self._name}: Building it takes more than the limit of {error}. Look for a huge "
                ".rept, .skip or array, or a macro or include that has no end."
            ) from None
        try:
            program = AvrProgram(elf, self._chip)
        except BuildError as error:
            raise BuildError(f"{self._name}: {error}") from None
        return program, self._warnings(program, log)

    def _compile(self) -> tuple[bytes, str]:
        may_fold, late_includes = not (self._source.is_c or self._is_atmel), _MAX_LATE_INCLUDES
        while True:
            try:
                if self._is_atmel:
                    self._translate()
                return compile_and_link(self.files(), self._chip, limits.TOOLS)
            except Rejected as error:
                log = str(error)
            missing = re.search(r"fatal error: (.*): No such file", log)
            if missing and late_includes and self._source.add_by_name(missing[1]):
                late_includes -= 1
                self._read()
            # Not before a failure: an author's name may differ from a header's by its case alone.
            elif may_fold and fold_case(self._lines, self._symbols):
                may_fold = False
            else:
                raise BuildError(self._explainer().errors(log, self._macro_log()))

    def _macro_log(self) -> str:
        """The log of the same build with errors placed inside macros, not at their calls."""
        try:
            is_translated = not self._is_atmel or self._files is not self._source.lines
            if is_translated and self.files(in_macros=True) != self.files():
                compile_and_link(self.files(in_macros=True), self._chip, limits.TOOLS)
        except Rejected as error:
            return str(error)
        except Exhausted:
            pass
        return ""

    def _explainer(self) -> Explainer:
        lines = [line for file in self._source.lines.values() for line in file]
        return Explainer(self._name, self._source.written, lines, self._adviser())

    def _adviser(self) -> Adviser:
        return Adviser(self._chip, self._symbols, self._is_atmel)

    def _warnings(self, program: AvrProgram, log: str) -> tuple[str, ...]:
        found = self._explainer().warnings(log) if log else []
        if self._source.is_c:
            found += lint_c(self._lines)
        else:
            doubts = lint_assembly(self._linted, self._symbols)
            found += ((ln, self._adviser().reworded(text)) for ln, text in doubts)
            odd = program.misaligned_line
            found += [(ln, _ODD) for ln in self._lines if odd and f"{ln.file}:{ln.number}" == odd]
        found.sort(key=lambda each: (each[0].file != self._name, each[0].file, each[0].number))
        sentences = dict.fromkeys(f"{line.file}:{line.number}: {text}" for line, text in found)
        return tuple(sentences)[:_MAX_WARNINGS]


def _block_mark(chip: Chip, line: Line, in_macro: bool) -> str:
    """Statements that tell the assembler where a line of a `.rept` or a macro was written."""
    number = line.number + _linefile_offset(toolchain.avr_gcc().path, chip)
    # The label makes the mark a part of the block. Alone, it would be obeyed as the block is read.
    mark = f'99999: .linefile {number} "{line.file}" $ '
    # Newer assemblers put a macro's faults at its call unless a .file is the latest mark.
    return mark + f'.file "{line.file}" $ ' * in_macro


@cache
def _linefile_offset(gcc: Path, chip: Chip) -> int:
    """1 if the assembler takes a `.linefile` to name the next line, as older ones do, or else 0."""
    probe = {"k.S": '.rept 1\n1: .linefile 50 "k" $ .warning\n.endr\n'}
    return int("k:49:" in compile_and_link(probe, chip, limits.TOOLS)[1])
