"""The MSP430 as a `Target`."""

from collections.abc import Mapping, Sequence

from avrkit.host.llvm import llvm
from avrkit.machine.routine import Call
from avrkit.sources.source import Source
from avrkit.sources.tool_runs import Files
from avrkit.targets import kernel as any_kernel
from avrkit.targets.msp430.chips import Msp430Chip
from avrkit.targets.msp430.kernel import Kernel
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.routine import Msp430Routine
from avrkit.targets.msp430.toolchain.build import build
from avrkit.targets.target import Target


class Msp430(Target):
    chip: Msp430Chip
    kernel, routine = Kernel, Msp430Routine

    def build(self, files: Files) -> Msp430Program:
        return build(files, self.chip)

    def compiler_version(self) -> str:
        return llvm().version()

    def has(self, options: Mapping[str, int]) -> bool:
        return options.get("multiplier") != 32 or self.chip.multiplier_bits == 32

    def export_files(
        self, kernel: any_kernel.Kernel, source: Source, calls: Sequence[Call], name: str | None
    ) -> dict[str, str]:
        raise NotImplementedError


TARGET = Msp430
