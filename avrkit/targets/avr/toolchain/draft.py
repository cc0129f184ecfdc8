"""A gathered source on its way through the tools, with the second tries that it may need."""

import re

from avrkit.errors import BuildError
from avrkit.machine.program import Program
from avrkit.sources import limits, listing
from avrkit.sources.gather import OUTSIDE, Gathered
from avrkit.sources.messages import Explainer
from avrkit.sources.symbols import Symbols, find_symbols, fold_case
from avrkit.sources.syntax import Line
from avrkit.targets.avr.atmel import dialect, translation
from avrkit.targets.avr.kernel import PRELUDE
from avrkit.targets.avr.toolchain import tools
from avrkit.targets.avr.toolchain.advice import for_atmel
from avrkit.targets.avr.toolchain.lint import lint_assembly, lint_c

_MAX_WARNINGS = 20
_MAX_LATE_INCLUDES = 5
_ODD = "This instruction is at an odd address, so the chip misreads it. Put `.balign 2` before it."


class Draft:
    def __init__(self, source: Gathered, name: str) -> None:
        self._source, self._name = source, name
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
        self._is_atmel = self._source.names_a_device or dialect.is_atmel(
            self._lines, self._symbols, self._name
        )
        if self._is_atmel:
            fold_case(self._lines, self._symbols)  # For the names that #define gives.
        else:
            clock = limits.ReadingClock()
            for file in files:
                dialect.rewrite_borrowed(file, self._symbols, clock)

    def _translate(self) -> None:
        done = translation.translate(self._source)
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
        return {
            copy: listing.marked(lines, in_macros=in_macros) for copy, lines in self._files.items()
        }

    def build(self) -> tuple[Program, tuple[str, ...]]:
        """The program, and warnings."""
        try:
            elf, log = self._compile()
        except tools.Trespassed:
            remedy = "Write the name of a file in quotes on its #include line, not through a macro."
            cause = OUTSIDE if self._source.confined else remedy
            raise BuildError(f"{self._name}: An include leaves the folder. {cause}") from None
        except tools.Exhausted as error:
            raise BuildError(
                f"{self._name}: Building it takes more than the limit of {error}. Look for a huge "
                ".rept, .skip or array, or a macro or include that has no end."
            ) from None
        try:
            program = Program(elf)
        except BuildError as error:
            raise BuildError(f"{self._name}: {error}") from None
        return program, self._warnings(program, log)

    def _compile(self) -> tuple[bytes, str]:
        may_fold, late_includes = not (self._source.is_c or self._is_atmel), _MAX_LATE_INCLUDES
        while True:
            try:
                if self._is_atmel:
                    self._translate()
                return tools.compile_and_link(self.files())
            except tools.Rejected as error:
                log = str(error)
            missing = re.search(r"fatal error: (.*): No such file", log)
            if missing and late_includes and self._source.add_by_name(missing[1]):
                late_includes -= 1
                self._read()
            # Only now, for case may be all that tells an author's name from a header's.
            elif may_fold and fold_case(self._lines, self._symbols):
                may_fold = False
            else:
                raise BuildError(self._explainer().errors(log, self._macro_log()))

    def _macro_log(self) -> str:
        try:
            is_translated = not self._is_atmel or self._files is not self._source.lines
            if is_translated and self.files(in_macros=True) != self.files():
                tools.compile_and_link(self.files(in_macros=True))
        except tools.Rejected as error:
            return str(error)
        except tools.Exhausted:
            pass
        return ""

    def _explainer(self) -> Explainer:
        lines = [line for file in self._source.lines.values() for line in file]
        return Explainer(self._name, self._source.written, lines, self._symbols, self._is_atmel)

    def _warnings(self, program: Program, log: str) -> tuple[str, ...]:
        found = self._explainer().warnings(log) if log else []
        if self._source.is_c:
            found += lint_c(self._lines)
        else:
            doubts = lint_assembly(self._linted, self._symbols)
            found += ((ln, for_atmel(text) if self._is_atmel else text) for ln, text in doubts)
            odd = program.misaligned_line
            found += [(ln, _ODD) for ln in self._lines if odd and f"{ln.file}:{ln.number}" == odd]
        found.sort(key=lambda each: (each[0].file != self._name, each[0].file, each[0].number))
        sentences = dict.fromkeys(f"{line.file}:{line.number}: {text}" for line, text in found)
        return tuple(sentences)[:_MAX_WARNINGS]
