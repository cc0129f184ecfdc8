"""`CompiledKernel`: a kernel at one size, built and ready to run."""

import os
from dataclasses import replace
from pathlib import Path

from avrkit.analysis.costs.waste import WasteReport
from avrkit.api.internals import HidesInternals, KernelInternals
from avrkit.api.run import Run
from avrkit.errors import CheckFailed, InputError, KernelFault
from avrkit.host.files import write_new
from avrkit.machine.chip import Chip
from avrkit.machine.entry import AS_C
from avrkit.machine.routine import MAX_CYCLES
from avrkit.show.reports.display import Displayed
from avrkit.spec.contracts import Contract
from avrkit.spec.forms import from_montgomery, to_montgomery
from avrkit.spec.named_contracts import takes_any_field
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.chips import DEFAULT_CHIP, target_of
from avrkit.targets.kernel import Kernel
from avrkit.targets.own.standalone import as_one_text
from avrkit.verify.check.report import CheckReport
from avrkit.verify.check.verdicts import examine, prove
from avrkit.verify.proof.proof import Proof

_WASTE_RUNS = 4


class CompiledKernel(Displayed, HidesInternals):
    """What `avrkit.load` and `avrkit.build` return."""

    def __init__(self, internals: KernelInternals) -> None:
        self.internals = internals
        self._reports: dict[tuple[int, int | None], CheckReport] = {}

    @property
    def name(self) -> str:
        return self.internals.name

    @property
    def contract(self) -> str:
        return self.internals.contract.name

    @property
    def bits(self) -> int:
        return self.internals.contract.bits

    @property
    def chip(self) -> str:
        """As `--chip` names it, such as "atmega128"."""
        return self.internals.chip.name

    @property
    def modulus(self) -> int | None:
        """p for a modular kernel, and None for any other."""
        return self.internals.contract.modulus

    @property
    def shift(self) -> int:
        """The s for which a modular product is divided by 2^s, and 0 for any other kernel.

        `field_add` and `field_sub` report their field's, though they divide by nothing.
        """
        contract = self.internals.contract
        is_shared = takes_any_field(contract.name)
        return contract.field.shift if contract.field and is_shared else contract.shift

    @property
    def built_with(self) -> str:
        """The `--at`, `--by-value`, multiplier and `-D` of your own kernel, in a fixed order."""
        return self.internals.built_with

    @property
    def flash_bytes(self) -> int:
        return self.internals.routine.program.flash_bytes

    @property
    def assembly(self) -> str:
        """The kernel as one assembly file; or, if it came as C or ELF, its disassembly."""
        if self.internals.source.linked:
            return as_one_text(self.internals.source, self.internals.routine.program)
        if self.internals.entry.is_c or not self.internals.source.standalone:
            return self.internals.routine.program.disassembly()
        return next(iter(self.internals.source.standalone.values()))

    def to_stored(self, x: Number) -> int:
        """The operand that stands for x: x * 2^shift, fully reduced."""
        return to_montgomery(x, self._field_modulus(), self.shift)

    def from_stored(self, stored: Number) -> int:
        """What an operand or a result stands for: it over 2^shift, fully reduced."""
        return from_montgomery(stored, self._field_modulus(), self.shift)

    def _field_modulus(self) -> int:
        if self.modulus is None:
            raise InputError(f"{self.name} has no modulus, so give it numbers as they are.")
        return self.modulus

    def run(self, *operands: Number, max_cycles: int = MAX_CYCLES) -> Run:
        """Call the kernel once. Operands are ints, mpzs or text, as the chip stores them."""
        values = self.internals.contract.read_operands(operands)
        budget = read_number(max_cycles, "max_cycles", 63)
        return Run(self, self.internals.routine.call(values, max_cycles=budget))

    def check(
        self,
        *,
        max_cycles: Number | None = None,
        constant_time: bool | None = None,
        seed: Number = 0,
        raises: bool = True,
    ) -> CheckReport:
        """Test it against its whole contract, and raise `CheckFailed` unless it passes.

        Constant time is required unless `constant_time` is False, or the catalogue marks the
        kernel as variable-time. With `raises=False`, a failure is only reported.
        """
        budget = None if max_cycles is None else read_number(max_cycles, "max_cycles", 32)
        asked = read_number(seed, "seed"), budget
        inner = self.internals
        if asked not in self._reports:
            self._reports[asked] = examine(inner.routine, *asked)
        required = inner.entry.constant_time if constant_time is None else constant_time
        report = replace(
            self._reports[asked],
            title=inner.title,
            needs_constant_time=required,
            source=inner.source.written,
            warnings=inner.warnings,
        )
        if raises and not report.passed:
            raise CheckFailed(str(report), report)
        return report

    def prove(self, *, seconds: float = 120, variable_time: bool = False) -> Proof:
        """Try to prove its machine code right for every input, for at most this long.

        With `variable_time`, branches may depend on the operands. If any does, the proof claims
        the result and not constant time.
        """
        proof = prove(self.internals.routine, seconds, variable_time)
        return replace(proof, title=self.internals.title)

    def waste(self) -> WasteReport:
        """The instructions that could go, or be cheaper, with the cycles that each would save."""
        inner = self.internals
        return replace(inner.target.waste(inner.typical[:_WASTE_RUNS]), title=inner.title)

    def export(
        self,
        folder: str | os.PathLike[str],
        *,
        name: str | None = None,
        overwrite: bool = False,
        arduino: bool = False,
    ) -> list[Path]:
        """Write the assembly, a C header and an example that builds alone. Returns their paths.

        `name` renames the function, its files and its other global symbols. With `arduino`, the
        folder becomes a library for key exchange, with an example sketch.
        """
        if not self.internals.source.standalone:
            raise InputError(f"{self.name} came as an ELF file. Build it from source to export it.")
        if self.internals.routine.placement is not AS_C:
            raise InputError(
                f"{self.name} is not called with pointers, as an export's header would say. "
                "Use its own source."
            )
        inner = self.internals
        if arduino:
            from avrkit.api.arduino import arduino_files  # It loads kernels, so it imports this.

            texts = arduino_files(inner, name)
        else:
            inner.target.require_room_for_example(inner.sample, inner.sized_name)
            texts = inner.target.export_files(inner.entry, inner.source, inner.typical, name)
        files = {Path(folder).expanduser() / file: text for file, text in texts.items()}
        write_new(files, overwrite, "allow it with overwrite=True (--force on the command line)")
        return list(files)

    def __repr__(self) -> str:
        try:
            return f"<Kernel {self.internals.title}: {self.internals.cycles} cycles>"
        except KernelFault:
            return f"<Kernel {self.internals.title}: does not return>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        try:
            return self.internals.title, self._measured_facts()
        except KernelFault as fault:
            return self.internals.title, {"stopped": str(fault)}

    def _measured_facts(self) -> dict[str, str]:
        inner = self.internals
        cycles = f"{inner.cycles:,} ({inner.body:,} without entry and exit code)"
        if not inner.is_constant_time:
            cycles += f", the mean of {len(inner.typical)} runs: NOT constant-time"
        equation = inner.contract.equation
        ours = {"method": inner.entry.title, "after": inner.entry.reference, "computes": equation}
        return {
            **({"should compute": equation} if inner.is_own else ours),
            "cycles": cycles,
            "memory": f"{self.flash_bytes:,} bytes of flash, {inner.sample.stack_bytes} of stack",
            **({"warnings": " ".join(inner.warnings)} if inner.warnings else {}),
        }


def compile_kernel(
    entry: Kernel, contract: Contract, options: dict[str, int], chip: Chip = DEFAULT_CHIP
) -> KernelInternals:
    source, target = entry.write(contract, options), target_of(chip)
    routine = target.routine(target.build(source.files), entry.name, contract)
    return KernelInternals(entry.name, entry, source, routine, options)
