"""`CompiledKernel`: a kernel at one size, built and ready to run."""

import os
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import fmean

from avrkit.api.run import Run
from avrkit.errors import CheckFailed
from avrkit.host.files import write_new
from avrkit.machine.routine import MAX_CYCLES, Routine
from avrkit.show.reports.check import CheckReport
from avrkit.show.reports.display import Displayed
from avrkit.show.reports.proof import Proof, prove_routine
from avrkit.show.reports.waste import WasteReport, waste_report
from avrkit.spec.contracts import Contract
from avrkit.spec.inputs.general import uniform
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.avr.export import export_files
from avrkit.targets.avr.kernel import Kernel, Source
from avrkit.targets.avr.toolchain.build import build
from avrkit.verify.check.verdicts import Findings, examine

VARIABLE_TIME_RUNS = 100
_WASTE_RUNS = 4


class CompiledKernel(Displayed):
    """What `avrkit.load` and `avrkit.build` return."""

    _warnings: tuple[str, ...] = ()  # About its source.

    def __init__(
        self, kernel: Kernel, source: Source, routine: Routine, options: dict[str, int]
    ) -> None:
        self._kernel = kernel
        self._source = source
        self._routine = routine
        self._options = options
        self._findings: dict[tuple[int, int | None], Findings] = {}

    @property
    def name(self) -> str:
        return self._kernel.name

    @property
    def contract(self) -> str:
        return self._routine.contract.name

    @property
    def bits(self) -> int:
        return self._routine.contract.bits

    @property
    def modulus(self) -> int | None:
        """p for a modular kernel, and None for any other."""
        return self._routine.contract.modulus

    @property
    def flash_bytes(self) -> int:
        return self._routine.program.flash_bytes

    @property
    def assembly(self) -> str:
        """The kernel as one assembly file; or, if it is written in C, what that compiled to."""
        if self._kernel.is_c:
            return self._routine.program.disassembly()
        return next(iter(self._source.standalone.values()))

    def run(self, *operands: Number, max_cycles: int = MAX_CYCLES) -> Run:
        """Call the kernel on simavr. Operands are ints, mpzs or text, as the chip stores them."""
        values = self._routine.contract.read_operands(operands)
        budget = read_number(max_cycles, "max_cycles", 63)
        return Run(self, self._routine.call(values, max_cycles=budget))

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
        if asked not in self._findings:
            self._findings[asked] = examine(self._routine, *asked)
        findings = self._findings[asked]
        required = self._kernel.constant_time if constant_time is None else constant_time
        report = CheckReport(self._title, findings, self._source.written, self._warnings, required)
        if raises and not report.passed:
            raise CheckFailed(str(report), report)
        return report

    def prove(self, *, seconds: float = 120) -> Proof:
        """Try to prove its machine code right for every input, for at most this long."""
        return prove_routine(self._title, self._routine, seconds)

    def waste(self) -> WasteReport:
        """The instructions that could go, or be cheaper, with the cycles that each would save."""
        return waste_report(self._title, [run._call for run in self._typical[:_WASTE_RUNS]])

    def export(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write the assembly, a C header and an example that builds alone. Returns their paths."""
        texts = export_files(self._kernel, self._source, self._sample._call)
        files = {Path(folder).expanduser() / name: text for name, text in texts.items()}
        write_new(files, overwrite, "allow it with overwrite=True (--force on the command line)")
        return list(files)

    @property
    def _title(self) -> str:
        options = (f"{name}={value}" for name, value in self._options.items())
        return ", ".join((self.name, f"{self.bits} bits", *options))

    @cached_property
    def _sample(self) -> Run:
        """A run on fixed random operands, which stands for any run of a constant-time kernel."""
        return self.run(*next(uniform(self._routine.contract)))

    @cached_property
    def _is_constant_time(self) -> bool:
        return self._kernel.constant_time

    @cached_property
    def _typical(self) -> list[Run]:
        """The runs whose mean is the kernel's cost."""
        count = 1 if self._is_constant_time else VARIABLE_TIME_RUNS
        others = islice(uniform(self._routine.contract), 1, count)
        return [self._sample, *(self.run(*operands) for operands in others)]

    def _mean(self, of: Callable[[Run], int]) -> int:
        return round(fmean(map(of, self._typical)))

    @property
    def _cycles(self) -> tuple[int, int]:
        """Typical cycles, and body. The entry and exit code is the same in every run."""
        cycles = self._mean(lambda run: run.cycles)
        return cycles, cycles - (self._sample.cycles - self._sample.body)

    def __repr__(self) -> str:
        return f"<Kernel {self._title}: {self._cycles[0]} cycles>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        run, (cycles, body) = self._sample, self._cycles
        varies = f", the mean of {VARIABLE_TIME_RUNS} runs: NOT constant-time"
        return self._title, {
            "method": self._kernel.title,
            "after": self._kernel.reference,
            "computes": self._routine.contract.equation,
            "cycles": f"{cycles:,} ({body:,} without entry and exit code)"
            + varies * (not self._is_constant_time),
            "memory": f"{self.flash_bytes:,} bytes of flash, {run.stack_bytes} of stack",
        }


def compile_kernel(kernel: Kernel, contract: Contract, options: dict[str, int]) -> CompiledKernel:
    source = kernel.write(contract, options)
    routine = Routine(build(source.files), kernel.name, contract)
    return CompiledKernel(kernel, source, routine, options)
