"""`Toolchain`: all that building a user's files asks of a target."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from avrkit.machine.chip import Chip
from avrkit.machine.program import Program
from avrkit.sources.files import Given
from avrkit.sources.gather import Gathered, StandIn
from avrkit.sources.syntax import Line
from avrkit.sources.tool_runs import Files
from avrkit.targets.own.unit import Unit


class Toolchain(ABC):
    """Made for one chip. Its logs are worded as those of GNU's tools."""

    prelude: ClassVar[Path]  # The macros that any source may include.
    has_immediates: ClassVar[bool] = False  # As `read_lines` means it.
    has_libgcc: ClassVar[bool] = False

    def __init__(self, chip: Chip) -> None:
        self.chip = chip

    @abstractmethod
    def unit(self, source: Gathered, name: str) -> Unit: ...

    @abstractmethod
    def link(self, files: Files, linked: Sequence[str] = ()) -> tuple[bytes, str]:
        """The ELF file and the warnings, from files that are not trusted."""

    @abstractmethod
    def program(self, elf: bytes) -> Program: ...

    @abstractmethod
    def is_linked(self, elf: bytes) -> bool:
        """It refuses what is not an ELF file for this chip."""

    @abstractmethod
    def header_folders(self) -> Sequence[Path]:
        """Those that the preprocessor searches by itself."""

    @abstractmethod
    def advise(self, message: str, line: Line | None) -> str:
        """What a tool's complaint means, where no source is to blame."""

    @property
    def stand_in(self) -> StandIn | None:
        return None

    @property
    def library(self) -> Sequence[Given]:
        """Sources that are linked if they define a symbol that is missing."""
        return ()

    def is_register(self, name: str) -> bool:
        """Whether a symbol that the linker misses was meant as a register."""
        return False

    def is_known_elsewhere(self, name: str) -> bool:
        """Whether the advice on a missing symbol says whose it is, so that no file is wanted."""
        return False
