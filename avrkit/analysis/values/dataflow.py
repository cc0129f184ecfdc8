"""Following every value through a trace: where it came from, where it sat, and who read it."""

from dataclasses import dataclass
from typing import NamedTuple

from avrkit.machine.entry import entry_registers
from avrkit.machine.trace import Trace
from avrkit.spec.contracts import Role
from avrkit.targets.avr.chips import FLAGS, SREG
from avrkit.targets.avr.convention import CALLEE_SAVED, ZERO_REGISTER
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect

Sources = frozenset[str]

# The sources that are not arguments. The address of buffer z is the source "&z".
CALLER, UNSET, STACK = "caller", "unset", "&stack"
_NOTHING: Sources = frozenset()


class Value(NamedTuple):
    """One byte."""

    sources: Sources  # The inputs on which it depends.
    copy_of: tuple[str, int] | None = None  # The input byte that it is, if it was only moved.
    is_product: bool = False
    flags: tuple[Sources, ...] = ()  # If it is a copy of SREG: the sources of each bit.


_UNSET = Value(frozenset({UNSET}))


@dataclass(slots=True)
class Holding:
    """A value's stay in a register. Step -1 is the caller, and so is step len(trace)."""

    register: int
    value: Value
    written: int
    last_read: int | None = None


class Steering(NamedTuple):
    """A step whose path ("branch") or memory access ("address") depends on some inputs."""

    step: int
    what: str
    sources: Sources


@dataclass(frozen=True)
class Dataflow:
    trace: Trace
    holdings: list[Holding]
    reads: list[list[Holding]]  # For each step, in the order of its instruction's `reads`.
    steering: list[Steering]
    final: list[Holding]  # For each register.


def dataflow(trace: Trace) -> Dataflow:
    walk = _Walk(trace)
    code = trace.code
    for step, (pc, address) in enumerate(
        zip(trace.pc.tolist(), trace.address.tolist(), strict=True)
    ):
        walk.follow(step, code[pc], address)
    for register in (ZERO_REGISTER, *CALLEE_SAVED):
        walk.registers[register].last_read = len(trace)
    return Dataflow(trace, walk.holdings, walk.reads, walk.steering, walk.registers)


class _Walk:
    def __init__(self, trace: Trace) -> None:
        layout = trace.layout
        values = dict.fromkeys(range(32), _UNSET)
        values |= {number: Value(frozenset({CALLER}), (CALLER, number)) for number in CALLEE_SAVED}
        for register, (name, place, value) in entry_registers(layout.contract).items():
            name = f"&{name}" if value is None else name
            values[register] = Value(frozenset({name}), (name, place)) if name else Value(_NOTHING)
        self.memory = dict.fromkeys(layout.static, Value(_NOTHING))
        for argument in layout.contract.arguments:
            if argument.role in (Role.OPERAND, Role.CONSTANT):
                self.memory |= _input_bytes(argument.name, layout.buffers[argument.name])

        self.registers = [Holding(number, values[number], -1) for number in range(32)]
        self.flags = dict.fromkeys(FLAGS, _UNSET.sources)
        self.holdings = list(self.registers)
        self.reads: list[list[Holding]] = []
        self.steering: list[Steering] = []

    def follow(self, step: int, instruction: Instruction, address: int) -> None:
        op, effect = instruction.op, instruction.op.effect
        read = self._read(step, instruction.reads)
        self.reads.append(read)
        sources = _NOTHING
        for holding in read:
            sources |= holding.value.sources
        via = self._follow_pointer(step, instruction) if op.pointer else _NOTHING

        if effect is Effect.NONE and op.mnemonic in ("mov", "movw"):
            for register, holding in zip(instruction.writes, read, strict=True):
                self._write(step, register, holding.value)
        elif effect is Effect.NONE:
            self._compute(step, instruction, sources)
        elif effect in (Effect.LOAD, Effect.POP):
            value = self.memory.get(address, _UNSET)
            self._write(step, instruction.writes[0], value)
        elif effect is Effect.LOAD_FLASH:
            self._write(step, instruction.writes[0], Value(via))
        elif effect in (Effect.STORE, Effect.PUSH):
            self.memory[address] = read[0].value
        elif effect in (Effect.IN, Effect.OUT):
            self._follow_io(step, instruction, read)
        else:
            self._follow_control(step, instruction, sources, address)

    def _read(self, step: int, registers: tuple[int, ...]) -> list[Holding]:
        holdings = [self.registers[register] for register in registers]
        for holding in holdings:
            holding.last_read = step
        return holdings

    def _write(self, step: int, register: int, value: Value) -> None:
        self.registers[register] = holding = Holding(register, value, step)
        self.holdings.append(holding)

    def _steer(self, step: int, what: str, sources: Sources) -> None:
        if sources:
            self.steering.append(Steering(step, what, sources))

    def _compute(self, step: int, instruction: Instruction, sources: Sources) -> None:
        for flag in instruction.flags_read:
            if flag != "Z":
                sources |= self.flags[flag]
        # `sbc` and its kin read Z only to carry it on: it affects neither result nor other flags.
        zero = self.flags["Z"] if "Z" in instruction.flags_read else _NOTHING
        for flag in instruction.flags_written:
            self.flags[flag] = sources | zero if flag == "Z" else sources
        value = Value(sources, is_product=instruction.op.writes == "P")
        for register in instruction.writes:
            self._write(step, register, value)

    def _follow_pointer(self, step: int, instruction: Instruction) -> Sources:
        pointer = instruction.op.pointer or 0
        low, high = self._read(step, (pointer, pointer + 1))
        sources = low.value.sources | high.value.sources
        self._steer(step, "address", sources)
        if instruction.op.step:
            self._write(step, pointer, Value(sources))
            self._write(step, pointer + 1, Value(sources))
        return sources

    def _follow_io(self, step: int, instruction: Instruction, read: list[Holding]) -> None:
        is_sreg = instruction.fields["A"] == SREG
        if instruction.op.effect is Effect.IN:
            flags = tuple(self.flags.values()) if is_sreg else ()
            sources = _NOTHING.union(*flags) if is_sreg else frozenset({STACK})
            self._write(step, instruction.writes[0], Value(sources, flags=flags))
        elif is_sreg:
            value = read[0].value
            self.flags = dict(zip(FLAGS, value.flags or [value.sources] * 8, strict=True))
        else:  # SP is the address of every later push.
            self._steer(step, "address", read[0].value.sources)

    def _follow_control(
        self, step: int, instruction: Instruction, sources: Sources, address: int
    ) -> None:
        sources = sources.union(*(self.flags[flag] for flag in instruction.flags_read))
        for at in (address, address + 1):
            if instruction.op.effect is Effect.CALL:
                self.memory[at] = Value(_NOTHING)
            elif instruction.op.effect is Effect.RETURN and at in self.memory:
                sources |= self.memory[at].sources
        self._steer(step, "branch", sources)


def _input_bytes(name: str, places: range) -> dict[int, Value]:
    return {place: Value(frozenset({name}), (name, i)) for i, place in enumerate(places)}
