"""Building a user's files, and trying again if that may help.

A failed build is tried again with a file that a macro asked to include, with each name in the
letter case of its definition, and with whatever defines a symbol that the linker misses. If it
still fails, the tools' log becomes advice.
"""

import re
from functools import partial

from avrkit.errors import BuildError
from avrkit.machine.program import Program
from avrkit.sources.gather import OUTSIDE
from avrkit.sources.messages import Explainer, read_log
from avrkit.sources.tool_runs import Exhausted, Rejected, Trespassed
from avrkit.targets.own.link_advice import UNDEFINED, advise, defined_twice
from avrkit.targets.own.other_targets import meant_for_another
from avrkit.targets.own.parts import Parts
from avrkit.targets.own.unit import Unit

_MAX_WARNINGS = 20
_MAX_LATE_INCLUDES = 5  # For each source.
_MAX_RELINKS = 10
_MAX_MISSING = 30  # The symbols that are looked for after each attempt.
_NO_SUCH_FILE = r"fatal error: '?(.*?)(?:: No such file|' file not found)"
_WANTED = "+wanted.S"
_ODD = "This instruction is at an odd address, so the chip misreads it. Put `.balign 2` before it."


class BuildAttempts:
    """`from_library` is a function to link from libgcc or avr-libc, even if nothing calls it."""

    def __init__(self, parts: Parts, from_library: str = "") -> None:
        self._parts, self._from_library = parts, from_library
        self._late_includes = _MAX_LATE_INCLUDES * len(parts.units)
        self._relinks = _MAX_RELINKS
        self._folded: set[Unit] = set()

    def build(self) -> tuple[Program, tuple[str, ...]]:
        """The program, and warnings."""
        name = self._parts.title
        try:
            elf, log = self._compile()
        except Trespassed:
            remedy = "Write the name of a file in quotes on its #include line, not through a macro."
            cause = OUTSIDE if self._parts.confined else remedy
            raise BuildError(f"{name}: An include leaves the folder. {cause}") from None
        except Exhausted as error:
            raise BuildError(
                f"{name}: Building it takes more than the limit of {error}. Look for a huge "
                ".rept, .skip or array, or a macro or include that has no end."
            ) from None
        try:
            program = self._parts.tools.program(elf)
        except BuildError as error:
            raise BuildError(f"{name}: {error}") from None
        return program, self._warnings(program, log)

    def _compile(self) -> tuple[bytes, str]:
        while True:
            try:
                for unit in self._parts.units:
                    unit.translate()
                return self._link(self._parts.files())
            except Rejected as error:
                log, *in_macros = error.args
            if not (self._include_late(log) or self._fold_case(log) or self._supply(log)):
                raise BuildError(self._failure(log, "".join(in_macros)))

    def _failure(self, log: str, macro_log: str) -> str:
        parts = self._parts
        message = defined_twice(parts, log)
        message = message or self._explainer().errors(log, macro_log or self._macro_log())
        units = () if "--chip" in message else parts.units
        doubts = (text for unit in units for _, text in unit.chip_doubts())
        assembly = (line for unit in parts.chosen for line in unit.lines)
        other = meant_for_another(assembly, parts.chip, may_choose=not parts.confined)
        return "\n".join(filter(None, [other, message, *doubts, *parts.remarks()]))

    def _link(self, texts: dict[str, str]) -> tuple[bytes, str]:
        others: dict[str, str | bytes] = {
            f"+given{k}.o": each.data for k, each in enumerate(self._parts.objects)
        }
        if self._from_library:
            others[_WANTED] = f".global {self._from_library}\n"
        linked = [*(unit.main for unit in self._parts.units), *others]
        return self._parts.tools.link(texts | others, linked)

    def _blamed(self, log: str) -> list[Unit]:
        """The units that have a file of which the log complains; if it names none, all."""
        files = {each.file for each in read_log(log) if not each.is_warning}
        units = self._parts.units
        return [unit for unit in units if files & unit.source.written.keys()] or units

    def _include_late(self, log: str) -> bool:
        if not (self._late_includes and (missing := re.search(_NO_SUCH_FILE, log))):
            return False
        self._late_includes -= 1
        return any(unit.include_late(missing[1]) for unit in self._blamed(log))

    def _fold_case(self, log: str) -> bool:
        """Not before a failure: an author's name may differ from a header's by its case alone."""
        changed = [u for u in self._blamed(log) if u not in self._folded and u.fold_case()]
        self._folded.update(changed)
        return bool(changed)

    def _supply(self, log: str) -> bool:
        """Look for each missing symbol among Atmel's labels, and then in the spare files."""
        self._relinks -= 1
        units, supplied = list(self._parts.units), False
        missing = list(dict.fromkeys(UNDEFINED.findall(log))) if self._relinks >= 0 else []
        for symbol in missing[:_MAX_MISSING]:
            if owner := next((unit for unit in self._parts.units if unit.can_share(symbol)), None):
                supplied |= owner.share(symbol, units)
            else:
                supplied |= self._parts.add_spare(symbol)
        return supplied

    def _macro_log(self) -> str:
        """The log of the same build with errors placed inside macros, not at their calls."""
        try:
            if all(unit.is_ready for unit in self._parts.units):
                marked = self._parts.files(in_macros=True)
                if marked != self._parts.files():
                    self._link(marked)
        except Rejected as error:
            return str(error)
        except Exhausted:
            pass
        return ""

    def _explainer(self) -> Explainer:
        files = (file for unit in self._parts.units for file in unit.source.lines.values())
        lines = [line for file in files for line in file]
        return Explainer(
            self._parts.title, self._parts.written, lines, partial(advise, self._parts)
        )

    def _warnings(self, program: Program, log: str) -> tuple[str, ...]:
        found = self._explainer().warnings(log) if log else []
        odd, mains = program.misaligned_line, self._parts.names
        for unit in self._parts.units:
            found += unit.doubts()
            if odd and not unit.source.is_c:
                found += [(ln, _ODD) for ln in unit.lines if f"{ln.file}:{ln.number}" == odd]
        found.sort(key=lambda each: (each[0].file not in mains, each[0].file, each[0].number))
        sentences = dict.fromkeys(f"{line.file}:{line.number}: {text}" for line, text in found)
        return (*self._parts.remarks(), *sentences)[:_MAX_WARNINGS]
