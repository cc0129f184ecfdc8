"""`Routine`: a function in a program, called as its contract says. `Call`: one call of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Self

from avrkit.errors import InputError, KernelFault
from avrkit.machine.entry import AS_C, Caller, Passed, Placement
from avrkit.machine.events import Events, Profile, Trace
from avrkit.machine.layout import Layout, lay_out
from avrkit.machine.outcome import Mode, Outcome, State, Stop
from avrkit.machine.program import Program
from avrkit.spec.contracts import Contract
from avrkit.spec.inputs.general import uniform
from avrkit.spec.named_contracts import contract_parameters, make_contract

MAX_CYCLES = 100_000_000
MAX_TRACE_STEPS = 8_000_000  # At 12 bytes each.
WINDOW_STEPS = 1 << 19
FOLLOWED_STEPS = 500_000  # Followed one by one in Python, this many take several seconds.
_USUAL = Caller()


class Routine(ABC):
    """A target's subclass supplies the calling convention and the simulator."""

    def __init__(
        self, program: Program, symbol: str, contract: Contract, placement: Placement = AS_C
    ) -> None:
        self.program, self.contract, self.placement = program, contract, placement
        self.entry = program.entry(symbol)
        self.stack_bytes: int | None = None  # That every layout must leave it, if that is known.
        self.usual_layout = self.layout_for(_USUAL)

    @property
    @abstractmethod
    def passed(self) -> Mapping[int, Passed]:
        """The registers that hold something on entry, by number."""

    @abstractmethod
    def start(self, layout: Layout, operands: Sequence[int], caller: Caller) -> State:
        """The chip as a C caller leaves it. All that the kernel may not rely on is seeded noise."""

    @abstractmethod
    def simulate(
        self, layout: Layout, start: State, mode: Mode, max_cycles: int, max_rows: int = 0
    ) -> Outcome:
        """Run until the function returns or the guard stops it. A trace ends at `max_rows`."""

    @abstractmethod
    def trace(self, layout: Layout, start: State, outcome: Outcome) -> Trace:
        """The steps of a run that was traced."""

    @abstractmethod
    def explain(self, outcome: Outcome, layout: Layout) -> KernelFault:
        """Why the guard stopped it, at which line, and what to do about it."""

    @abstractmethod
    def convention_cycles(self, profile: Profile) -> int:
        """What being callable from C costs, which some papers leave out of their counts."""

    @property
    def most_followed(self) -> int:
        """The instructions in the longest run that a figure or the explorer follows."""
        return FOLLOWED_STEPS // self.program.steps_per_instruction

    def under(self, contract: Contract, placement: Placement | None = None) -> Self:
        """The same code, called by another contract, or with its arguments placed otherwise."""
        other = copy(self)
        other.contract, other.placement = contract, placement or self.placement
        other.usual_layout = other.layout_for(_USUAL)
        return other

    def reserve_stack(self, n_bytes: int) -> None:
        self.stack_bytes = n_bytes
        self.usual_layout = self.layout_for(_USUAL)

    def layout_for(self, caller: Caller) -> Layout:
        """Raises `InputError` if that caller leaves it no room."""
        data = caller.static_data or self.program.static_data
        choices = caller.addresses, caller.sp_low, self.stack_bytes or 0
        return lay_out(self.program.chip, self.contract, data, self.placement, *choices)

    def call(
        self, operands: Sequence[int], caller: Caller = _USUAL, max_cycles: int = MAX_CYCLES
    ) -> "Call":
        """Run once, counting."""
        layout, start = self._prepare(operands, caller)
        outcome = self.execute(layout, start, Mode.COUNT, max_cycles)
        return Call(self, tuple(operands), caller, layout, start, outcome)

    def first_steps(
        self, operands: Sequence[int], caller: Caller, most: int
    ) -> tuple[Events, Outcome]:
        """A call until it returns, is stopped, or has run `most` instructions."""
        layout, start = self._prepare(operands, caller)
        outcome = self.simulate(layout, start, Mode.TRACE, MAX_CYCLES, most)
        return self.trace(layout, start, outcome).events, outcome

    def random_runs(self) -> Iterator[Events]:
        """Endless. A modulus in memory varies too, so that its limbs can be told apart."""
        routine, contract, random = self, self.contract, Random(0)
        while True:
            if contract.constants and "modulus" in contract_parameters(contract.name):
                modulus = random.getrandbits(contract.bits) | 1 << contract.bits - 1 | 1
                routine = self.under(make_contract(contract.name, contract.bits, modulus=modulus))
            yield routine.call(next(uniform(routine.contract, random.getrandbits(32)))).events

    def execute(
        self, layout: Layout, start: State, mode: Mode, max_cycles: int, max_rows: int = 0
    ) -> Outcome:
        """Run until it returns, or raise `KernelFault`."""
        outcome = self.simulate(layout, start, mode, max_cycles, max_rows)
        if outcome.stop is Stop.RETURNED and outcome.cycles > max_cycles:  # Spent while returning.
            at_return = replace(outcome.state, pc=outcome.last_pc)
            outcome = replace(outcome, stop=Stop.BUDGET, state=at_return, cycles=max_cycles)
        if outcome.stop is not Stop.RETURNED:
            raise self.explain(outcome, layout)
        return outcome

    def _prepare(self, operands: Sequence[int], caller: Caller) -> tuple[Layout, State]:
        layout = self.usual_layout
        if (caller.addresses, caller.sp_low, caller.static_data) != (None, None, None):
            layout = self.layout_for(caller)
        start = self.start(layout, operands, caller)
        for operand, value in zip(self.contract.operands, operands, strict=True):
            if layout.read(start, operand.name) != value:
                raise InputError("Operands that share a buffer must be equal. Move them apart.")
        return layout, start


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
        if not self.routine.contract.returns_status:
            return 0
        chip = self.layout.chip
        return self.outcome.state.data[chip.convention.status * chip.limb_bytes]

    @property
    def is_right(self) -> bool:
        """Whether the result and the status are both what the contract asks for."""
        contract = self.routine.contract
        must_refuse = contract.objection(self.operands) is not None
        return bool(self.status) == must_refuse and contract.accepts(self.operands, self.result)

    @property
    def cycles(self) -> int:
        return self.outcome.cycles

    @cached_property
    def body(self) -> int:
        """Cycles, less the entry and exit code."""
        return self.cycles - self.routine.convention_cycles(self.profile)

    @property
    def static_data(self) -> bytes:
        """As the call leaves it, for the next."""
        return self.layout.static_data_in(self.outcome.state)

    @property
    def stack_bytes(self) -> int:
        """The deepest that the stack grew, not counting the caller's return address."""
        return self.start.sp - self.outcome.lowest_sp

    @cached_property
    def trace(self) -> Trace:
        outcome = self._replay(Mode.TRACE, min(self.outcome.steps, MAX_TRACE_STEPS))
        return self.routine.trace(self.layout, self.start, outcome)

    @property
    def events(self) -> Events:
        return self.trace.events

    def windows(self) -> Iterator[Events]:
        """Its events in pieces, so that a run of any length can be read in bounded memory.

        Each has its own `start`, and counts its steps and cycles from there.
        """
        state, most = self.start, -(-WINDOW_STEPS // self.routine.program.steps_per_instruction)
        for done in range(0, self.outcome.steps, most):
            rows = min(most, self.outcome.steps - done)
            outcome = self.routine.simulate(self.layout, state, Mode.TRACE, self.cycles, rows)
            yield self.routine.trace(self.layout, state, outcome).events
            state = outcome.state

    @cached_property
    def profile(self) -> Profile:
        columns = self._replay(Mode.PROFILE).columns
        return Profile(self.routine.program, self.routine.entry, windows=self.windows, **columns)

    def _replay(self, mode: Mode, max_rows: int = 0) -> Outcome:
        return self.routine.execute(self.layout, self.start, mode, self.cycles, max_rows)
