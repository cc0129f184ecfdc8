"""`CompiledKernel`: a kernel at one size, built and ready to run."""

import os
from functools import cached_property
from pathlib import Path

from avrkit.arith.contracts import Contract
from avrkit.arith.inputs import uniform
from avrkit.arith.numbers import Number, read_number
from avrkit.asm.kernel import Kernel
from avrkit.host.files import write_new
from avrkit.machine.build import build
from avrkit.machine.routine import MAX_CYCLES, Routine
from avrkit.runs.display import Displayed
from avrkit.runs.export import export_files
from avrkit.runs.run import Run


class CompiledKernel(Displayed):
    """What `avrkit.load` returns."""

    def __init__(self, kernel: Kernel, contract: Contract) -> None:
        self._kernel = kernel
        self._source = kernel.write(contract)
        self._routine = Routine(build(self._source.files), kernel.name, contract)

    @property
    def name(self) -> str:
        return self._kernel.name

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
        """The kernel as one assembly file."""
        return self._source.listing

    def run(self, *operands: Number, max_cycles: int = MAX_CYCLES) -> Run:
        """Call the kernel on simavr. Operands are ints, mpzs or text, as the chip stores them."""
        values = self._routine.contract.read_operands(operands)
        budget = read_number(max_cycles, "max_cycles", 63)
        return Run(self._title, self._routine.call(values, max_cycles=budget))

    def export(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write the assembly, a C header and an example that builds alone. Returns their paths."""
        texts = export_files(self._kernel, self.assembly, self._sample._call)
        files = {Path(folder).expanduser() / name: text for name, text in texts.items()}
        write_new(files, overwrite, "allow it with overwrite=True (--force on the command line)")
        return list(files)

    @property
    def _title(self) -> str:
        return f"{self.name}, {self.bits} bits"

    @cached_property
    def _sample(self) -> Run:
        """A run on fixed random operands, which stands for any run of a constant-time kernel."""
        return self.run(*next(uniform(self._routine.contract)))

    def __repr__(self) -> str:
        return f"<Kernel {self._title}: {self._sample.cycles} cycles>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        run = self._sample
        return self._title, {
            "method": self._kernel.title,
            "after": self._kernel.reference,
            "computes": self._routine.contract.equation,
            "cycles": f"{run.cycles:,} ({run.body:,} without entry and exit code)",
            "memory": f"{self.flash_bytes:,} bytes of flash, {run.stack_bytes} of stack",
        }
