"""clang and lld, as building a user's files needs them."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from avrkit.sources import limits
from avrkit.sources.files import Given
from avrkit.sources.gather import Gathered
from avrkit.sources.syntax import Line, parse, statements
from avrkit.sources.tool_runs import Files
from avrkit.targets.msp430.chips import Msp430Chip
from avrkit.targets.msp430.kernel import PRELUDE
from avrkit.targets.msp430.program import Msp430Program, check_header
from avrkit.targets.msp430.toolchain.advice import advise, whose_name
from avrkit.targets.msp430.toolchain.build import compile_and_link
from avrkit.targets.msp430.toolchain.dialects import rewrite_borrowed
from avrkit.targets.msp430.toolchain.mnemonics import JUMPS
from avrkit.targets.msp430.toolchain.preprocessing import header_folders
from avrkit.targets.own.octal import octal_in_c
from avrkit.targets.own.toolchain import Toolchain
from avrkit.targets.own.unit import Unit


class Msp430Unit(Unit):
    def __init__(self, source: Gathered, name: str, chip: Msp430Chip) -> None:
        self._chip = chip
        super().__init__(source, name)

    def _read(self) -> None:
        super()._read()
        if not self.source.is_c:
            rewrite_borrowed(self._own_files)

    def advise(self, message: str, line: Line | None) -> str:
        labels = [label for _, each in statements(self.lines) for label in each.labels]
        return advise(message, line, self._chip, labels)

    def doubts(self) -> Iterable[tuple[Line, str]]:
        """The guards refuse doubtful assembly."""
        return octal_in_c(self.lines) if self.source.is_c else ()

    def is_jump(self, line: Line) -> bool:
        return any(each.word in (*JUMPS, "br", "call") for each in parse(line.code))


class Msp430Toolchain(Toolchain):
    chip: Msp430Chip
    prelude, has_immediates = PRELUDE, True

    def unit(self, source: Gathered, name: str) -> Msp430Unit:
        return Msp430Unit(source, name, self.chip)

    def link(self, files: Files, linked: Sequence[str] = ()) -> tuple[bytes, str]:
        return compile_and_link(files, self.chip, limits.TOOLS, linked)

    def program(self, elf: bytes) -> Msp430Program:
        return Msp430Program(elf, self.chip)

    def is_linked(self, elf: bytes) -> bool:
        return check_header(elf)

    def header_folders(self) -> Sequence[Path]:
        return header_folders()

    def advise(self, message: str, line: Line | None) -> str:
        return advise(message, line, self.chip)

    @property
    def library(self) -> Sequence[Given]:
        return _runtime()

    def is_known_elsewhere(self, name: str) -> bool:
        return bool(whose_name(name, self.chip))


@cache
def _runtime() -> list[Given]:
    """What clang's code calls. LLVM comes with no such library for the MSP430."""
    paths = sorted(Path(__file__).with_name("runtime").glob("*.S"))
    return [Given(path.read_text(encoding="utf-8"), path.name) for path in paths]
