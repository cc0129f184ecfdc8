"""`CompiledCircuit` and `CircuitRun`: what `load` and `run` return for the FPGA."""

import os
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NoReturn

from avrkit.api.internals import HidesInternals
from avrkit.errors import CheckFailed, InputError
from avrkit.host.files import write_new
from avrkit.machine.waveform import Waveform
from avrkit.show.figures.drawing.text import counted
from avrkit.show.reports.display import Displayed
from avrkit.spec.inputs.general import uniform
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.fpga.chips import ICE40
from avrkit.targets.fpga.design import Case, Design, Outcome
from avrkit.targets.fpga.synthesis_table import stored_synthesis
from avrkit.verify.check.circuit_report import CircuitReport

# Amaranth is slow to import, so the modules that need it are imported where they are used.


class CompiledCircuit(Displayed, HidesInternals):
    """What `avrkit.load(name, chip="ice40")` returns. Its cycles are clocks."""

    chip = ICE40.name

    def __init__(self, design: Design) -> None:
        self.internals = design

    @property
    def name(self) -> str:
        return self.internals.circuit.name

    @property
    def contract(self) -> str:
        return self.internals.contract.name

    @property
    def bits(self) -> int:
        return self.internals.bits

    @property
    def modulus(self) -> int:
        """The p that its runs write in. The circuit is the same for any other."""
        return self.internals.modulus

    @property
    def shift(self) -> int:
        """The s for which the product is divided by 2^s."""
        return self.internals.contract.shift

    def to_stored(self, x: Number) -> int:
        """The operand that stands for x: x * 2^shift, fully reduced."""
        return (read_number(x, "x") << self.shift) % self.modulus

    def from_stored(self, stored: Number) -> int:
        """What an operand or a result stands for: it over 2^shift, fully reduced."""
        return read_number(stored, "stored") * pow(2, -self.shift, self.modulus) % self.modulus

    def run(self, *operands: Number, max_cycles: Number | None = None) -> "CircuitRun":
        """Simulate one multiplication, clock by clock. Operands are ints, mpzs or text."""
        design = self.internals
        values = design.contract.read_operands(operands)
        budget = None if max_cycles is None else read_number(max_cycles, "max_cycles", 63)
        outcome = _simulated(design, design.case(*values), budget)
        return CircuitRun(CircuitRunInternals(design, values, outcome))

    def check(
        self,
        *,
        max_cycles: Number | None = None,
        constant_time: bool | None = None,
        seed: Number = 0,
        raises: bool = True,
    ) -> CircuitReport:
        """Test it against gmpy2 and `look_ahead_model`, and raise `CheckFailed` unless it passes.

        Constant time is required if the method has it. With `raises=False`, a failure is only
        reported.
        """
        from avrkit.targets.fpga.check import examine

        budget = None if max_cycles is None else read_number(max_cycles, "max_cycles", 32)
        report = examine(self.internals, read_number(seed, "seed"), budget)
        if constant_time is not None:
            report = replace(report, needs_constant_time=constant_time)
        if raises and not report.passed:
            raise CheckFailed(str(report), report)
        return report

    def export(
        self,
        folder: str | os.PathLike[str],
        *,
        name: str | None = None,
        overwrite: bool = False,
        arduino: bool = False,
    ) -> list[Path]:
        """Write the Verilog and a testbench that checks it. `name` renames the module and files."""
        from avrkit.targets.fpga.verilog import export_files

        if arduino:
            raise InputError("A circuit exports as Verilog, not for Arduino. Leave --arduino out.")
        texts = export_files(self.internals, self.name if name is None else name)
        files = {Path(folder).expanduser() / file: text for file, text in texts.items()}
        write_new(files, overwrite, "allow it with overwrite=True (--force on the command line)")
        return list(files)

    def prove(self, **_: object) -> NoReturn:
        raise InputError("The prover reads machine code, and a circuit has none. Use its check.")

    def waste(self) -> NoReturn:
        raise InputError(
            "The search for waste reads instructions, and a circuit has none. "
            "avrkit.cycle_breakdown shows where its clocks go."
        )

    def __repr__(self) -> str:
        return f"<Circuit {self.internals.title}: {sample_run(self).cycles} clocks>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        design, run = self.internals, sample_run(self)
        rarely = "" if design.circuit.constant_time else "; a rare correction takes more"
        facts = {
            "method": design.circuit.title,
            "after": design.circuit.reference,
            "computes": design.contract.equation,
            "digits": f"{design.n_digits} of {design.digit_bits} bits",
            "clocks": f"{run.cycles:,}, for {run.multiplications:,} digit products{rarely}",
        }
        if built := stored_synthesis(design):
            facts["synthesis"] = f"{built.cells:,} cells at {built.mhz} MHz, by {built.tools}"
        return design.title, facts


@dataclass(frozen=True, eq=False)
class CircuitRunInternals:
    """`run.internals`: the circuit that ran, and what came of it."""

    design: Design
    operands: tuple[int, ...]
    outcome: Outcome

    @cached_property
    def waveform(self) -> Waveform:
        from avrkit.targets.fpga.simulation import record

        return record(self.design, self.design.case(*self.operands))


class CircuitRun(Displayed, HidesInternals):
    """What a circuit's `run(a, b)` returns."""

    def __init__(self, internals: CircuitRunInternals) -> None:
        self.internals = internals

    @property
    def operands(self) -> tuple[int, ...]:
        return self.internals.operands

    @property
    def result(self) -> int:
        return self.internals.outcome.z >> self.internals.design.scale

    @property
    def correct(self) -> bool:
        """Whether the result is what the circuit's contract asks for, according to gmpy2."""
        return self.internals.outcome.z == self.internals.design.case(*self.operands).z

    @property
    def cycles(self) -> int:
        """The clocks for which `busy` is high. Writing the operands and reading z are left out."""
        return self.internals.outcome.clocks

    @property
    def multiplications(self) -> int:
        """How many products the digit multiplier made."""
        return self.internals.outcome.products

    @property
    def corrections(self) -> int:
        """How often p was added or subtracted, to mend an estimate or the result."""
        return self.internals.outcome.corrections

    def __repr__(self) -> str:
        return f"<Run of {self.internals.design.title}: {self.result:#x} in {self.cycles} clocks>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        design = self.internals.design
        numbers = zip("abz", (*self.operands, self.result), strict=True)
        verdict = "holds, by gmpy2" if self.correct else "DOES NOT HOLD, by gmpy2"
        return f"A run of {design.title}", {
            **{name: f"0x{value:0{design.bits // 4}x}" for name, value in numbers},
            "check": f"{design.contract.equation}: {verdict}",
            "clocks": f"{self.cycles:,}",
            "work": f"{self.multiplications:,} digit products, "
            + counted(self.corrections, "correction"),
        }


def sample_run(circuit: CompiledCircuit) -> CircuitRun:
    """On fixed random operands."""
    return circuit.run(*next(uniform(circuit.internals.contract)))


def refuse_circuit(given: object, what: str) -> None:
    """For a feature that needs a program."""
    if isinstance(given, CompiledCircuit | CircuitRun):
        raise InputError(
            f"{what} needs a program, and this is a circuit. Draw it alone or beside other "
            "circuits, with rhombus, cycle_breakdown, waterfall or clock_timeline."
        )


@lru_cache(maxsize=256)
def _simulated(design: Design, case: Case, max_clocks: int | None) -> Outcome:
    """A run takes up to seconds, and tables and figures ask for the same one again."""
    from avrkit.targets.fpga.simulation import simulate

    return simulate(design, [case], max_clocks)[0]
