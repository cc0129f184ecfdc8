"""The AVR as a `Target`."""

import re
from collections.abc import Sequence

from avrkit.analysis.costs.waste import WasteReport
from avrkit.host import toolchain
from avrkit.machine.program import Program
from avrkit.machine.routine import Call
from avrkit.sources.source import Source
from avrkit.sources.tool_runs import Files
from avrkit.targets import kernel as any_kernel
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.export import export_files
from avrkit.targets.avr.fit import Reserve, least_program, measure_stack, require_fit
from avrkit.targets.avr.kernel import Kernel
from avrkit.targets.avr.placements import AvrPlaces
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.simulator.fragment import run_fragment
from avrkit.targets.avr.toolchain.build import build
from avrkit.targets.avr.toolchain.macro_lines import macro_lines
from avrkit.targets.avr.toolchain.own import AvrToolchain
from avrkit.targets.avr.waste import waste
from avrkit.targets.fragments import Fragment, Start
from avrkit.targets.target import Target
from avrkit.verify.target import Verifiable


class Avr(Target):
    kernel, routine = Kernel, AvrRoutine

    @property
    def toolchain(self) -> AvrToolchain:
        return AvrToolchain(self.chip)

    @property
    def places(self) -> AvrPlaces:
        return AvrPlaces()

    def build(self, files: Files) -> AvrProgram:
        return build(files, self.chip)

    def compiler_version(self) -> str:
        return toolchain.avr_gcc().version()

    def tool_versions(self) -> list[str]:
        config = toolchain.simavr().headers / "sim_core_config.h"
        text = config.read_text(encoding="utf-8", errors="replace") if config.exists() else ""
        stated = re.search(r'CONFIG_SIMAVR_VERSION\s+"([^"]+)"', text)
        simavr = stated[1] if stated else "of an unstated version"
        return [self.compiler_version(), f"simavr {simavr}"]

    def export_files(
        self, kernel: any_kernel.Kernel, source: Source, calls: Sequence[Call], name: str | None
    ) -> dict[str, str]:
        return export_files(kernel, source, calls, name)

    def run_fragment(self, program: Program, start: Start) -> Fragment:
        assert isinstance(program, AvrProgram)
        return run_fragment(program, start)

    def waste(self, calls: Sequence[Call]) -> WasteReport:
        return waste(calls)

    def macro_lines(self, program: Program, source: Source) -> dict[int, str]:
        assert isinstance(program, AvrProgram)
        return macro_lines(program, source)

    @property
    def is_small(self) -> bool:
        return self.chip is not ATMEGA128

    def require_fit(self, routine: Verifiable, name: str, is_own: bool) -> None:
        assert isinstance(routine, AvrRoutine)
        if self.is_small and routine.stack_bytes is None:
            stack_bytes = measure_stack(routine)
            require_fit(routine, name, stack_bytes, Reserve() if is_own else least_program(routine))
            routine.reserve_stack(stack_bytes)

    def require_room_for_example(self, sample: Call, name: str) -> None:
        routine = sample.routine
        assert isinstance(routine, AvrRoutine)
        stack_bytes = routine.stack_bytes or sample.stack_bytes
        require_fit(routine, name, stack_bytes, least_program(routine))


TARGET = Avr
