"""The MSP430 as a `Target`."""

from collections.abc import Mapping, Sequence

from avrkit.errors import InputError
from avrkit.host.llvm import llvm
from avrkit.machine.program import Program
from avrkit.machine.routine import Call
from avrkit.sources.source import Source
from avrkit.sources.tool_runs import Files
from avrkit.targets import kernel as any_kernel
from avrkit.targets.fragments import Fragment, Start
from avrkit.targets.msp430.chips import Msp430Chip, multiplier_addresses
from avrkit.targets.msp430.export import export_files
from avrkit.targets.msp430.fragment import run_fragment
from avrkit.targets.msp430.instructions import Mode
from avrkit.targets.msp430.kernel import Kernel, require_multiplier
from avrkit.targets.msp430.placements import Msp430Places
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.routine import Msp430Routine
from avrkit.targets.msp430.toolchain.build import build
from avrkit.targets.msp430.toolchain.own import Msp430Toolchain
from avrkit.targets.target import Target


class Msp430(Target):
    chip: Msp430Chip
    kernel, routine = Kernel, Msp430Routine

    @property
    def toolchain(self) -> Msp430Toolchain:
        return Msp430Toolchain(self.chip)

    @property
    def places(self) -> Msp430Places:
        return Msp430Places()

    def build(self, files: Files) -> Msp430Program:
        return build(files, self.chip)

    def compiler_version(self) -> str:
        return llvm().version()

    def run_fragment(self, program: Program, start: Start) -> Fragment:
        assert isinstance(program, Msp430Program)
        return run_fragment(program, start)

    def has(self, options: Mapping[str, int]) -> bool:
        return options.get("multiplier") != 32 or self.chip.multiplier_bits == 32

    def require_options(self, options: Mapping[str, int], program: Program | None = None) -> None:
        if "multiplier" in options:
            require_multiplier(self.chip, options["multiplier"])
        if options.get("multiplier") == 16 and isinstance(program, Msp430Program):
            _require_narrow_products(program)

    def export_files(
        self, kernel: any_kernel.Kernel, source: Source, calls: Sequence[Call], name: str | None
    ) -> dict[str, str]:
        return export_files(kernel, source, calls, name)


def _require_narrow_products(program: Msp430Program) -> None:
    """Refuse code that names a register by which a product of 32 bits is started."""
    ports = multiplier_addresses(program.chip)
    wide = {at: name for name, at in ports.items() if name.endswith(("L", "H"))}
    pc = program.code.start
    while pc in program.code:
        instruction = program.instruction(pc)
        target = instruction and instruction.target
        if target and target.mode is Mode.ABSOLUTE and target.value in wide:
            raise InputError(
                f"{program.cite(pc)} uses {wide[target.value]}, which is for products of 32 bits. "
                "With multiplier=16, use MPY or MAC, and OP2."
            )
        pc += instruction.words if instruction else 1


TARGET = Msp430
