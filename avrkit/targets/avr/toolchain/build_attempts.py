"""Building a user's files, and trying again if that may help.

A failed build is tried again with a file that a macro asked to include, with each name in the
letter case of its definition, and with whatever defines a symbol that the linker misses. If it
still fails, the tools' log becomes advice.
"""

import re
from functools import partial

from avrkit.errors import BuildError
from avrkit.sources import limits
from avrkit.sources.gather import OUTSIDE
from avrkit.sources.messages import Explainer, read_log
from avrkit.sources.tool_runs import Exhausted, Rejected, Trespassed
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.toolchain.build import compile_and_link
from avrkit.targets.avr.toolchain.link_advice import UNDEFINED, advise, defined_twice
from avrkit.targets.avr.toolchain.parts import Parts
from avrkit.targets.avr.toolchain.unit import Unit

_MAX_WARNINGS = 20
_MAX_LATE_INCLUDES = 5  # For each source.
_MAX_RELINKS = 10
_MAX_MISSING = 30  # The symbols that are looked for after each attempt.
_WANTED = "+wanted.S"
_ODD = "This instruction is at an odd address, so the chip misreads it. Put `.balign 2` before it."


class BuildAttempts:
    """`from_library` is a function to link from libgcc or avr-libc, even if nothing calls it."""

    def __init__(self, parts: Parts, from_library: str = "") -> None:
        self._parts, self._from_library = parts, from_library
        self._late_includes = _MAX_LATE_INCLUDES * len(parts.units)
        self._relinks = _MAX_RELINKS
        self._folded: set[Unit] = set()

    def build(self) -> tuple[AvrProgram, tuple[str, ...]]:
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
            program = AvrProgram(elf, self._parts.chip)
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
                log = str(error)
            if not (self._include_late(log) or self._fold_case(log) or self._supply(log)):
                message = defined_twice(self._parts, log)
                message = message or self._explainer().errors(log, self._macro_log())
                units = () if "--chip" in message else self._parts.units
                doubts = (text for unit in units for _, text in unit.chip_doubts())
                raise BuildError("\n".join([message, *doubts, *self._parts.remarks()]))

    def _link(self, texts: dict[str, str]) -> tuple[bytes, str]:
        others: dict[str, str | bytes] = {
            f"+given{k}.o": each.data for k, each in enumerate(self._parts.objects)
        }
        if self._from_library:
            others[_WANTED] = f".global {self._from_library}\n"
        linked = [*(unit.main for unit in self._parts.units), *others]
        return compile_and_link(texts | others, self._parts.chip, limits.TOOLS, linked)

    def _blamed(self, log: str) -> list[Unit]:
        """The units that have a file of which the log complains; if it names none, all."""
        files = {each.file for each in read_log(log) if not each.is_warning}
        units = self._parts.units
        return [unit for unit in units if files & unit.source.written.keys()] or units

    def _include_late(self, log: str) -> bool:
        if not (
            self._late_includes and (missing := re.search(r"fatal error: (.*): No such file", log))
        ):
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
            if owner := next(
                (unit for unit in self._parts.units if unit.is_atmel and unit.label(symbol)), None
            ):
                supplied |= _share(owner, symbol, units)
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

    def _warnings(self, program: AvrProgram, log: str) -> tuple[str, ...]:
        found = self._explainer().warnings(log) if log else []
        odd, mains = program.misaligned_line, self._parts.names
        for unit in self._parts.units:
            found += unit.doubts()
            if odd and not unit.source.is_c:
                found += [(ln, _ODD) for ln in unit.lines if f"{ln.file}:{ln.number}" == odd]
        found.sort(key=lambda each: (each[0].file not in mains, each[0].file, each[0].number))
        sentences = dict.fromkeys(f"{line.file}:{line.number}: {text}" for line, text in found)
        return (*self._parts.remarks(), *sentences)[:_MAX_WARNINGS]


def _share(owner: Unit, symbol: str, users: list[Unit]) -> bool:
    """Atmel's syntax has no `.global`, so a label is made global when another file needs it.

    To Atmel an address in flash counts words, but the linker would give it in bytes. So a label
    there is not shared with a file that computes with it.
    """
    label = owner.label(symbol) or symbol
    computing = (unit for unit in users if unit.is_atmel and unit.computes_with(symbol))
    if owner.is_code_label(label) and any(unit is not owner for unit in computing):
        return False
    return owner.share(label, symbol)
