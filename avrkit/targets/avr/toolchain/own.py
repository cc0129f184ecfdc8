"""avr-gcc, as building a user's files needs it."""

from collections.abc import Sequence
from pathlib import Path

from avrkit.host import toolchain
from avrkit.sources import limits
from avrkit.sources.gather import Gathered, StandIn
from avrkit.sources.syntax import Line
from avrkit.sources.tool_runs import Files
from avrkit.targets.avr.atmel.device import device_file
from avrkit.targets.avr.atmel.other_chips import whose_name
from avrkit.targets.avr.kernel import PRELUDE
from avrkit.targets.avr.program import AvrProgram, check_header
from avrkit.targets.avr.toolchain.advice import Adviser
from avrkit.targets.avr.toolchain.build import compile_and_link
from avrkit.targets.avr.toolchain.confinement import header_folders
from avrkit.targets.avr.toolchain.symbols import register_number
from avrkit.targets.avr.toolchain.unit import AvrUnit
from avrkit.targets.own.toolchain import Toolchain


class AvrToolchain(Toolchain):
    prelude, has_libgcc = PRELUDE, True

    def unit(self, source: Gathered, name: str) -> AvrUnit:
        return AvrUnit(source, name, self.chip)

    def link(self, files: Files, linked: Sequence[str] = ()) -> tuple[bytes, str]:
        return compile_and_link(files, self.chip, limits.TOOLS, linked)

    def program(self, elf: bytes) -> AvrProgram:
        return AvrProgram(elf, self.chip)

    def is_linked(self, elf: bytes) -> bool:
        return check_header(elf, self.chip)

    def header_folders(self) -> Sequence[Path]:
        return header_folders(toolchain.avr_gcc().path, self.chip)

    def advise(self, message: str, line: Line | None) -> str:
        return Adviser(self.chip)(message, line)

    @property
    def stand_in(self) -> StandIn:
        return device_file(self.chip)

    def is_register(self, name: str) -> bool:
        return register_number(name) is not None

    def is_known_elsewhere(self, name: str) -> bool:
        return bool(whose_name(name, self.chip))
