"""`Target`: all that api/ and the folders above it ask of a processor."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from avrkit.analysis.costs.waste import WasteReport
from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.machine.program import Program
from avrkit.machine.routine import Call
from avrkit.sources.source import Source
from avrkit.sources.tool_runs import Files
from avrkit.targets.fragments import Fragment, Start
from avrkit.targets.kernel import Kernel
from avrkit.targets.own.toolchain import Toolchain
from avrkit.targets.placements import Places
from avrkit.verify.target import Verifiable


class Target(ABC):
    """Made for one of its chips. What only some targets have is refused here, with the cause."""

    kernel: ClassVar[type[Kernel]]  # An entry of its catalogue, which knows its builder.
    routine: ClassVar[type[Verifiable]]

    def __init__(self, chip: Chip) -> None:
        self.chip = chip

    @property
    @abstractmethod
    def toolchain(self) -> Toolchain:
        """What builds a user's files."""

    @property
    @abstractmethod
    def places(self) -> Places:
        """What reads `--at` and `--by-value`."""

    @abstractmethod
    def build(self, files: Files) -> Program:
        """The program that trusted `files` give."""

    @abstractmethod
    def compiler_version(self) -> str: ...

    def tool_versions(self) -> list[str]:
        """Of the programs that its numbers depend on."""
        return [self.compiler_version()]

    @abstractmethod
    def export_files(
        self, kernel: Kernel, source: Source, calls: Sequence[Call], name: str | None
    ) -> dict[str, str]:
        """The text of each file by its name, with what `calls` cost. `name` renames it."""

    @abstractmethod
    def run_fragment(self, program: Program, start: Start) -> Fragment:
        """Run from the first instruction until `ret`, or the end of the code."""

    def has(self, options: Mapping[str, int]) -> bool:
        """Whether the chip has the hardware that a builder's options ask for."""
        return True

    def require_options(self, options: Mapping[str, int], program: Program | None = None) -> None:  # noqa: B027
        """Refuse a builder's options that the chip lacks, or that a user's `program` exceeds."""

    def waste(self, calls: Sequence[Call]) -> WasteReport:
        raise InputError(
            f"The search for waste is for the AVR only. On the {self.chip.label}, "
            "avrkit.cycle_breakdown shows where the cycles go."
        )

    def macro_lines(self, program: Program, source: Source) -> dict[int, str]:
        """The "file:line" within its macro of each pc, where the program's own is the call's."""
        return {}

    @property
    def is_small(self) -> bool:
        """Whether some kernels do not fit the chip, so that each must be measured."""
        return False

    def require_fit(self, routine: Verifiable, name: str, is_own: bool) -> None:  # noqa: B027
        """Raise `DoesNotFit`, with the figures. Unless it `is_small`, the guard does that."""

    def require_room_for_example(self, sample: Call, name: str) -> None:  # noqa: B027
        """The same, for the program that an export's example makes."""
