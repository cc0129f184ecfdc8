"""`Routine`: a function in a program, called as its contract says."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from avrkit.errors import InputError
from avrkit.machine.entry import Caller
from avrkit.machine.layout import Layout, lay_out
from avrkit.machine.program import Program
from avrkit.machine.trace import Profile, Trace
from avrkit.spec.contracts import Contract
from avrkit.targets.avr.convention import STATUS_REGISTER
from avrkit.targets.avr.simulator.core import Guarded, Mode, Outcome, State, execute
from avrkit.targets.avr.simulator.faults import explain
from avrkit.targets.avr.simulator.guard import Stop, make_rules

MAX_CYCLES = 100_000_000
MAX_TRACE_STEPS = 8_000_000  # At 12 bytes each.
_USUAL = Caller()


class Routine:
    def __init__(self, program: Program, symbol: str, contract: Contract) -> None:
        self.program = program
        self.contract = contract
        self.entry = program.entry(symbol)
        self.rules = make_rules(program.words, program.code)
        self.usual_layout = lay_out(contract, program.static_data)

    def under(self, contract: Contract) -> "Routine":
        """The same code, called with another contract's constants."""
        other = copy(self)
        other.contract, other.usual_layout = contract, lay_out(contract, self.program.static_data)
        return other

    def call(
        self, operands: Sequence[int], caller: Caller = _USUAL, max_cycles: int = MAX_CYCLES
    ) -> "Call":
        """Run once, counting."""
        layout, start = self._prepare(operands, caller)
        outcome = self.execute(layout, start, Mode.COUNT, max_cycles)
        return Call(self, tuple(operands), caller, layout, start, outcome)

    def first_steps(
        self, operands: Sequence[int], caller: Caller, most: int
    ) -> tuple[Trace, State]:
        """A call until it returns, is stopped, or has run `most` instructions; and its end."""
        layout, start = self._prepare(operands, caller)
        outcome = execute(self.guarded(layout), start, Mode.TRACE, MAX_CYCLES, most)
        return Trace(self.program, layout, start, **outcome.columns), outcome.state

    def guarded(self, layout: Layout) -> Guarded:
        """Its code, with what it may touch under a layout."""
        return Guarded(self.program.flash, self.rules, layout.access, layout.stack)

    def _prepare(self, operands: Sequence[int], caller: Caller) -> tuple[Layout, State]:
        layout = self.usual_layout
        if (caller.addresses, caller.sp_low, caller.static_data) != (None, None, None):
            static_data = caller.static_data or self.program.static_data
            layout = lay_out(self.contract, static_data, caller.addresses, caller.sp_low)
        start = layout.start(self.entry, operands, caller.noise, caller.interrupts)
        for operand, value in zip(self.contract.operands, operands, strict=True):
            if layout.read(start, operand.name) != value:
                raise InputError("Operands that share a buffer must be equal. Move them apart.")
        return layout, start

    def execute(
        self, layout: Layout, start: State, mode: Mode, max_cycles: int, max_rows: int = 0
    ) -> Outcome:
        """Run to the `ret`, or raise `KernelFault`."""
        outcome = execute(self.guarded(layout), start, mode, max_cycles, max_rows)
        if outcome.stop is Stop.RETURNED and outcome.cycles > max_cycles:  # Spent during `ret`.
            at_ret = replace(outcome.state, pc=outcome.last_pc)
            outcome = replace(outcome, stop=Stop.BUDGET, state=at_ret, cycles=max_cycles)
        if outcome.stop is not Stop.RETURNED:
            raise explain(outcome, self.program, layout)
        return outcome


@dataclass(frozen=True, eq=False)
class Call:
    """A call that returned. The chip is deterministic, so the trace and profile come by replay."""

    routine: Routine
    operands: tuple[int, ...]
    caller: Caller
    layout: Layout
    start: State
    outcome: Outcome

    @property
    def result(self) -> int:
        return self.layout.read(self.outcome.state, self.routine.contract.result.name)

    @property
    def status(self) -> int:
        """The uint8_t that came back, or 0 if the contract returns nothing."""
        returns_status = self.routine.contract.returns_status
        return self.outcome.state.data[STATUS_REGISTER] if returns_status else 0

    @property
    def is_right(self) -> bool:
        """Whether the result and the status are both what the contract asks for."""
        contract = self.routine.contract
        must_refuse = contract.objection(self.operands) is not None
        return bool(self.status) == must_refuse and contract.accepts(self.operands, self.result)

    @property
    def cycles(self) -> int:
        return self.outcome.cycles

    @property
    def static_data(self) -> bytes:
        """As the call leaves it, for the next."""
        static = self.layout.static
        return self.outcome.state.data[static.start : static.stop]

    @property
    def stack_bytes(self) -> int:
        """The deepest that the stack grew, not counting the caller's return address."""
        return self.start.sp - self.outcome.lowest_sp

    @cached_property
    def trace(self) -> Trace:
        rows = min(self.outcome.steps, MAX_TRACE_STEPS)
        columns = self._replay(Mode.TRACE, rows).columns
        return Trace(self.routine.program, self.layout, self.start, **columns)

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.routine.program, **self._replay(Mode.PROFILE).columns)

    def _replay(self, mode: Mode, max_rows: int = 0) -> Outcome:
        return self.routine.execute(self.layout, self.start, mode, self.cycles, max_rows)
