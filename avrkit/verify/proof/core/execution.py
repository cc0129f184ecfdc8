"""`Execution`: one run of machine code that stands for all on a path, with polynomials for limbs.

A target's subclass says what each instruction does. The entry state, the branches and the calling
convention are here.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from avrkit.machine.entry import Passed
from avrkit.machine.layout import Layout
from avrkit.spec.contracts import Argument, Role
from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Facts, Stuck
from avrkit.verify.proof.core.joins import Join, in_conditions
from avrkit.verify.proof.core.memory import Memory
from avrkit.verify.proof.core.paths import Meeting, Path, PathGuide
from avrkit.verify.proof.core.polynomial import BIT, Poly, Span
from avrkit.verify.proof.core.values import ZERO, Flags, Later, Value, now

Own = TypeVar("Own")  # What else a target's instructions can change. It is never changed in place.
ARMS_DIFFER = "the arms of the branch leave SP or the interrupt flag different"


class _State(NamedTuple, Generic[Own]):
    """All that an instruction can change."""

    pc: int
    registers: list[Value]
    flags: Flags
    cells: list[dict[int, Value]]  # Of each region.
    own: Own


class Execution(ABC, Generic[Own]):
    """Starts as a C caller leaves the chip. All that the contract does not fix is a variable.

    So is whether `interrupts` are enabled, unless that is given.
    """

    _own: Own

    def __init__(
        self,
        entry: int,
        layout: Layout,
        facts: Facts,
        interrupts: bool | None,
        passed: Mapping[int, Passed],
        n_registers: int,
        flags: Sequence[str],
    ) -> None:
        self._layout, self._facts, self._passed = layout, facts, passed
        self.pc, self.steps = entry, 0
        self.memory = Memory(facts, layout)
        self.base = self.memory.base  # Of a number's limbs.
        regions = (*self.memory.buffers.values(), self.memory.stack)
        # The variables that stand for where the buffers and the stack lie.
        self.addresses = {variable for region in regions for variable in region.base.variables}
        self._given = {each.name: self._first_limbs(each) for each in layout.contract.buffers[1:]}
        self.operands = [self._given[operand.name] for operand in layout.contract.operands]
        self.registers: list[Value] = [self.memory.any_limb() for _ in range(n_registers)]
        self.flags: Flags = {flag: Poly.variable(facts.unknown(BIT)) for flag in flags}
        if interrupts is not None:
            self.flags["I"] = Poly.of(int(interrupts))
        self._callers_interrupts = now(self.flags["I"])

    @abstractmethod
    def _start(self) -> None:
        """Set what the target adds to the entry state, `_own` included."""

    @abstractmethod
    def _execute(self) -> None:
        """Run the instruction at the pc, and move the pc."""

    @abstractmethod
    def _calls(self, pc: int) -> int:
        """1 if the instruction calls a function, -1 if it is a plain return, and otherwise 0."""

    @abstractmethod
    def _depth(self) -> int:
        """How far SP is below where it began."""

    @abstractmethod
    def _join_own(self, first: Own, second: Own) -> Own:
        """What stands for both arms of a branch. Raises `Stuck` if nothing does."""

    @abstractmethod
    def _place(self) -> str:
        """Where the pc is, for a message."""

    def run(self, guide: PathGuide, path: Path) -> None:
        """Go from the entry to the last return, or raise `Stuck`."""
        self._math, self._guide, self._path = Arithmetic(self._facts, guide), guide, path
        self._pass_arguments()
        self._start()
        self._first_registers = [now(register) for register in self.registers]
        try:
            while not (self._calls(self.pc) < 0 and self._depth() == 0):
                self._step()
        except Stuck as stuck:
            raise Stuck(f"At {self._place()}, {stuck}.") from None
        self.steps += 1

    def read_buffer(self, name: str) -> list[Poly]:
        if name not in self._layout.buffers:
            return [now(self.registers[number]) for number in self._layout.cells(name)]
        region, offsets = self.memory.place_of(name)
        return [now(self.memory.read(region, offset)) for offset in offsets]

    def check_convention(self) -> None:
        """Raise `Stuck` unless it has left the chip as the caller expects."""
        spans, convention = self._facts.spans, self._layout.convention
        wanted = {n: self._first_registers[n] for n in convention.saved}
        wanted |= dict.fromkeys(convention.zeros, ZERO)
        for register, value in wanted.items():
            if (now(self.registers[register]) - value).simplified(spans) != ZERO:
                raise Stuck(f"It remains to show that r{register} is restored on return.")
        if now(self.flags["I"]) != self._callers_interrupts:
            raise Stuck("It remains to show that the interrupt flag is restored on return.")

    def _first_limbs(self, buffer: Argument) -> list[Poly]:
        if buffer.name in self._layout.buffers:
            return self.read_buffer(buffer.name)
        if buffer.role is Role.CONSTANT:
            return self.memory.limbs_of(buffer)
        return [self.memory.any_limb() for _ in range(self._layout.chip.n_limbs(buffer.n_bytes))]

    def _pass_arguments(self) -> None:
        pointers = {name: self._limbs(region.base) for name, region in self.memory.buffers.items()}
        for register, (name, place, value, is_address) in self._passed.items():
            if value is None:
                self.registers[register] = (pointers if is_address else self._given)[name][place]
            else:
                self.registers[register] = Poly.of(value)

    def _limbs(self, address: Poly) -> list[Value]:
        """Those of its low 16 bits."""
        limbs: list[Value] = []
        for _ in range(self._layout.chip.n_limbs(2)):
            address, limb = self._math.divide(address, self.base)
            limbs.append(limb)
        return limbs

    def _step(self) -> None:
        self._guide.at_step(self.pc)
        self.steps += 1
        self._execute()

    def _check_interrupt_flag(self, before: Poly) -> None:
        if now(self.flags["I"]) not in (before, ZERO, self._callers_interrupts):
            raise Stuck("it may enable interrupts that the caller had disabled")

    def _public(self, x: Poly, what: str) -> int:
        if (value := x.simplified(self._facts.spans).constant) is None:
            raise Stuck(f"{what} may differ from run to run, and the prover needs a fixed one")
        return value

    def _branch(self, bit: Poly, ways: Sequence[int]) -> None:
        """Go to the pc `ways[bit]`; or go both ways, as far as they meet."""
        bit = in_conditions(bit, self._facts)
        turn = self._path.turn(bit, self._math, self._guide)
        if not isinstance(turn, Meeting):
            self.pc = ways[turn]
            return
        start, join = self._state(), Join(bit, self._math, self._guide, self.base)
        with self._path.within_arms():
            if_clear, if_set = (self._run_arm(start._replace(pc=pc), turn) for pc in ways)
        self.pc = start.pc  # For the message, should the join fail.
        self._restore(self._joined(join, if_clear, if_set))

    def _run_arm(self, start: _State[Own], meeting: Meeting) -> _State[Own]:
        """It ends at the meeting's pc, or at a return that matches no call of its own."""
        self._restore(start)
        calls = 0
        while calls > 0 or not (self.pc == meeting.pc or self._calls(self.pc) < 0):
            calls += self._calls(self.pc)
            self._step()
        return self._state()

    def _joined(self, join: Join, first: _State[Own], second: _State[Own]) -> _State[Own]:
        # What a return does is the same wherever it lies.
        if first.pc != second.pc and {self._calls(arm.pc) for arm in (first, second)} != {-1}:
            raise Stuck("the arms of the branch do not meet")
        if now(first.flags["I"]) != now(second.flags["I"]):
            raise Stuck(ARMS_DIFFER)
        own = self._join_own(first.own, second.own)
        for cells, others in zip(first.cells, second.cells, strict=True):
            for offset in sorted(cells.keys() ^ others.keys()):  # Where one may hold anything.
                (others if offset in cells else cells)[offset] = self.memory.any_limb()

        pairs = list(zip(first.registers, second.registers, strict=True))
        for cells, others in zip(first.cells, second.cells, strict=True):
            pairs += ((cells[offset], others[offset]) for offset in cells)
        polys = [(x, y) for x, y in pairs if isinstance(x, Poly) and isinstance(y, Poly) and x != y]
        joined: dict[tuple[Value, Value], Value] = dict(zip(polys, join.limbs(polys), strict=True))

        def value(x: Value, y: Value, span: Span = (0, self.base - 1)) -> Value:
            later = Later(lambda: self._math.name(join.either(now(x), now(y)), span))
            return x if x == y else joined.get((x, y), later)

        return _State(
            first.pc,
            list(map(value, first.registers, second.registers)),
            {name: value(first.flags[name], second.flags[name], BIT) for name in first.flags},
            [
                {offset: value(cells[offset], others[offset]) for offset in cells}
                for cells, others in zip(first.cells, second.cells, strict=True)
            ],
            own,
        )

    def _state(self) -> _State[Own]:
        cells = [{**region.cells} for region in self.memory.regions]
        return _State(self.pc, [*self.registers], {**self.flags}, cells, self._own)

    def _restore(self, state: _State[Own]) -> None:
        self.pc, self._own = state.pc, state.own
        self.registers[:] = state.registers
        self.flags.update(state.flags)
        for region, cells in zip(self.memory.regions, state.cells, strict=True):
            region.cells = {**cells}
