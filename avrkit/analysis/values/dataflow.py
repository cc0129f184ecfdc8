"""Following every value through a run: where it came from, where it sat, and who read it."""

from dataclasses import dataclass
from typing import NamedTuple

from avrkit.machine.actions import COMPUTING, LOADS, STORES, TRANSFERS, Action, Group, Kind
from avrkit.machine.events import Events

Sources = frozenset[str]

# The sources that are not arguments. The address of buffer z is the source "&z".
CALLER, UNSET, STACK = "caller", "unset", "&stack"
_NOTHING: Sources = frozenset()


class Value(NamedTuple):
    """One limb."""

    sources: Sources  # The inputs on which it depends.
    copy_of: tuple[str, int] | None = None  # The input limb that it is, if it was only moved.
    is_product: bool = False
    flags: tuple[Sources, ...] = ()  # If it is a copy of the flags: the sources of each bit.


_UNSET = Value(frozenset({UNSET}))


@dataclass(slots=True)
class Holding:
    """A value's stay in a register. Step -1 is the caller, and so is step len(events)."""

    register: int
    value: Value
    written: int
    last_read: int | None = None
    reaches_multiplier: bool = False  # Whether it is used as the address of one of its registers.


class Steering(NamedTuple):
    """A step whose path ("branch") or memory access ("address") depends on some inputs."""

    step: int
    what: str
    sources: Sources


@dataclass(frozen=True)
class Dataflow:
    events: Events
    holdings: list[Holding]
    reads: list[list[Holding]]  # For each step, in the order of its action's `reads`.
    steering: list[Steering]
    final: list[Holding]  # For each register.


def dataflow(events: Events) -> Dataflow:
    walk, layout = _Walk(events), events.layout
    for step, (action, cell) in enumerate(zip(events.actions, events.cell.tolist(), strict=True)):
        walk.follow(step, action, cell)
    results = layout.placement.registers.get(events.contract.result.name, ())
    for register in (*layout.convention.zeros, *layout.convention.saved, *results):
        walk.registers[register].last_read = len(events)
    return Dataflow(events, walk.holdings, walk.reads, walk.steering, walk.registers)


class _Walk:
    def __init__(self, events: Events) -> None:
        self.chip = chip = events.chip
        values = dict.fromkeys(range(chip.n_registers), _UNSET)
        values |= {
            n: Value(frozenset({CALLER}), (CALLER, n)) for n in events.layout.convention.saved
        }
        for register, (name, place, _, is_address) in events.passed.items():
            name = f"&{name}" if is_address else name
            values[register] = Value(frozenset({name}), (name, place)) if name else Value(_NOTHING)
        self.memory = dict.fromkeys(events.static, Value(_NOTHING))
        for name, cells in events.buffers.items():  # The result is first, and may be replaced.
            is_result = name == events.contract.result.name
            self.memory |= dict.fromkeys(cells, _UNSET) if is_result else _input_limbs(name, cells)

        for address, argument in events.layout.stacked.items():
            name = "&" * (argument.name in events.buffers) + argument.name
            self.memory[address // chip.limb_bytes] = Value(frozenset({name}), (name, 0))

        self.registers = [Holding(number, value, -1) for number, value in values.items()]
        self.flags = dict.fromkeys(chip.flags, _UNSET.sources)
        self.holdings = list(self.registers)
        self.reads: list[list[Holding]] = []
        self.steering: list[Steering] = []

    def follow(self, step: int, action: Action, cell: int) -> None:
        kind, read = action.kind, self._read(step, action.reads)
        self.reads.append(read)
        sources = _NOTHING
        for holding in read:
            sources |= holding.value.sources
        via = self._follow_pointer(step, action) if action.pointer else _NOTHING

        if kind is Kind.COPY:
            for register, holding in zip(action.writes, read, strict=True):
                self._write(step, register, holding.value)
        elif kind in COMPUTING:
            self._compute(step, action, sources)
        elif kind in LOADS:
            value = self.memory.get(cell, _UNSET)
            self._write(step, action.writes[0], Value(value.sources) if action.is_byte else value)
        elif kind in STORES:
            kept = self.memory.get(cell, _UNSET).sources - {UNSET} if action.is_byte else None
            self.memory[cell] = read[0].value if kept is None else Value(sources | kept)
        elif kind in TRANSFERS:
            self._follow_control(step, action, sources, cell)
        elif kind is Kind.LOAD_FLASH:
            self._write(step, action.writes[0], Value(via))
        elif kind is Kind.READ_FLAGS:
            flags = tuple(self.flags.values())
            self._write(step, action.writes[0], Value(_NOTHING.union(*flags), flags=flags))
        elif kind is Kind.WRITE_FLAGS:
            saved = read[0].value.flags or [sources] * len(self.flags)
            self.flags = dict(zip(self.flags, saved, strict=True))
        elif kind is Kind.READ_SP:
            self._write(step, action.writes[0], Value(frozenset({STACK})))
        else:  # It writes SP, which is the address of every later push.
            self._steer(step, "address", sources)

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

    def _compute(self, step: int, action: Action, sources: Sources) -> None:
        flags, chained = self.flags, action.flags_chained
        for flag in action.flags_read:
            if flag not in chained:
                sources |= flags[flag]
        for flag in action.flags_written:
            flags[flag] = sources | flags[flag] if flag in chained else sources
        value = Value(sources, is_product=action.kind is Kind.PRODUCT)
        for register in action.writes:
            self._write(step, register, value)

    def _follow_pointer(self, step: int, action: Action) -> Sources:
        sources = _NOTHING
        for holding in self._read(step, action.pointer):
            sources |= holding.value.sources
            holding.reaches_multiplier |= action.group is Group.MULTIPLY
        self._steer(step, "address", sources)
        for register in action.pointer if action.pointer_step else ():
            self._write(step, register, Value(sources))
            self.registers[register].reaches_multiplier = action.group is Group.MULTIPLY
        return sources

    def _follow_control(self, step: int, action: Action, sources: Sources, cell: int) -> None:
        sources = sources.union(*(self.flags[flag] for flag in action.flags_read))
        for at in range(cell, cell + self.chip.return_cells):
            if action.kind is Kind.CALL:
                self.memory[at] = Value(_NOTHING)
            elif action.kind is Kind.RETURN and at in self.memory:
                sources |= self.memory[at].sources
        self._steer(step, "branch", sources)


def _input_limbs(name: str, cells: range) -> dict[int, Value]:
    return {cell: Value(frozenset({name}), (name, i)) for i, cell in enumerate(cells)}
