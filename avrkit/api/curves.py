"""Kernels on elliptic curves, and their runs, whose operands and results are points."""

from collections.abc import Sequence

from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import InputError
from avrkit.machine.routine import MAX_CYCLES
from avrkit.show.figures.drawing.text import duration
from avrkit.spec.contracts import Argument
from avrkit.spec.curves.contracts import Coordinates, CurveContract
from avrkit.spec.curves.points import read_curve_operands
from avrkit.spec.numbers import Number, read_number

PointOrX = int | Coordinates


def _point_or_x(coordinates: Coordinates) -> PointOrX:
    return coordinates[0] if len(coordinates) == 1 else coordinates


class CurveRun(Run):
    """What `run` returns on a curve. A point is (x, y), or x alone on a Montgomery curve."""

    @property
    def _contract(self) -> CurveContract:
        contract = self.internals.call.routine.contract
        assert isinstance(contract, CurveContract)
        return contract

    @property
    def operands(self) -> tuple[PointOrX, ...]:  # type: ignore[override]
        decoded = map(self._contract.decode, self.internals.call.operands, self._contract.operands)
        return tuple(map(_point_or_x, decoded))

    @property
    def status(self) -> int:
        """What the chip returned: 0, or 1 for a bad scalar, or 2 for a bad point."""
        return self.internals.call.status

    @property
    def result(self) -> PointOrX:  # type: ignore[override]
        """The point. If the chip refused its operands, this raises an error that says why."""
        if self.status:
            raise InputError(f"There is no result, for the chip returned {self._refusal}")
        return _point_or_x(self._contract.decode(self.internals.call.result, self._contract.result))

    @property
    def correct(self) -> bool:
        """Whether the chip gave the point that gmpy2 gives, or rightly refused to give one."""
        return self.internals.call.is_right

    @property
    def seconds(self) -> float:
        """How long it takes at the chip's clock: 7.3728 MHz on the ATmega128."""
        return self.cycles / self._clock_hz

    @property
    def _clock_hz(self) -> int:
        return self.internals.call.layout.chip.clock_hz

    @property
    def _refusal(self) -> str:
        reason = self._contract.objection(self.internals.call.operands)
        return f"status {self.status}. {reason or 'The operands are good, so check the kernels.'}"

    def _shown(self, value: int, buffer: Argument) -> dict[str, str]:
        numbers = self._contract.decode(value, buffer)
        names = [f"{buffer.name}.x", f"{buffer.name}.y"] if len(numbers) > 1 else [buffer.name]
        digits = self._contract.bits // 4
        return {name: f"0x{x:0{digits}x}" for name, x in zip(names, numbers, strict=False)}

    def __repr__(self) -> str:
        z = self._shown(self.internals.call.result, self._contract.result)
        outcome = f"status {self.status}" if self.status else ", ".join(z.values())
        return f"<Run of {self.internals.title}: {outcome} in {self.cycles} cycles>"

    def _facts(self) -> tuple[str, dict[str, str]]:
        contract = self._contract
        facts: dict[str, str] = {}
        for value, buffer in zip(self.internals.call.operands, contract.operands, strict=True):
            facts |= self._shown(value, buffer)
        z = self._shown(self.internals.call.result, contract.result)
        verdict = (
            ("rightly refused" if self.status else "holds") if self.correct else "DOES NOT HOLD"
        )
        return f"A run of {self.internals.title}", {
            **facts,
            **({"refused": self._refusal} if self.status else z),
            "check": f"{contract.equation}: {verdict}, by gmpy2",
            "cycles": f"{self.cycles:,}, which is {duration(self.cycles, self._clock_hz)}",
        }


class CompiledCurve(CompiledKernel):
    """What `avrkit.load` returns for a kernel on a curve."""

    @property
    def _contract(self) -> CurveContract:
        contract = self.internals.contract
        assert isinstance(contract, CurveContract)
        return contract

    @property
    def generator(self) -> PointOrX:
        """The curve's base point."""
        return _point_or_x(self._contract.curve.generator[: self._contract.n_coordinates])

    @property
    def order(self) -> int:
        """The order of the generator, which is prime. A scalar lies from 1 to this less 1."""
        return self._contract.curve.order

    def run(self, *operands: Number | Sequence[Number], max_cycles: int = MAX_CYCLES) -> CurveRun:
        """Call the kernel on simavr: `run(k, point)`, or `run(k)` for the generator.

        An addition or a doubling takes points alone. Points are plain, never in the field's form.
        """
        values = read_curve_operands(self._contract, operands)
        budget = read_number(max_cycles, "max_cycles", 63)
        return CurveRun(self, self.internals.routine.call(values, max_cycles=budget))

    def _measured_facts(self) -> dict[str, str]:
        facts = super()._measured_facts()
        cycles = self.internals.cycles
        varies = f"; the mean of {len(self.internals.typical)} runs: NOT constant-time"
        clock_hz = self.internals.routine.program.chip.clock_hz
        static = len(self.internals.routine.program.static_data)
        return facts | {
            "cycles": f"{cycles:,}, which is {duration(cycles, clock_hz)}"
            + varies * (not self.internals.is_constant_time),
            "memory": facts["memory"] + f", {static} of static data" * bool(static),
            "field": ", ".join(dict.fromkeys(part.name for part in self.internals.parts.values())),
        }


def sample_run(kernel: CompiledKernel) -> Run:
    """The kernel's sample call, as the run that a user would hold."""
    return (CurveRun if isinstance(kernel, CompiledCurve) else Run)(kernel, kernel.internals.sample)
