"""Every limb that a run writes, from which the chip's state after any step can be rebuilt."""

from dataclasses import dataclass
from typing import NamedTuple

from avrkit.analysis.values.dataflow import Dataflow, Holding
from avrkit.machine.actions import LOADS, STORES, Action, Kind


class Write(NamedTuple):
    """One limb put in a register or in memory."""

    step: int  # -1 for what the caller left there.
    cell: int
    limb: int
    origin: int  # The write that made this value, which is itself unless it was only moved.
    holding: Holding | None  # For a register.


@dataclass(frozen=True)
class Replay:
    flow: Dataflow
    writes: list[Write]  # In order. A step writes the pointer that it moves first.
    inputs: list[list[int]]  # For each step, the origin of each of its action's `reads`.


def replay(flow: Dataflow) -> Replay:
    events, walk = flow.events, _Walk(flow)
    columns = (events.actions, events.cell.tolist(), events.written.tolist())
    for step, (action, cell, written) in enumerate(zip(*columns, strict=True)):
        walk.follow(step, action, cell, written)
    return Replay(flow, walk.writes, walk.inputs)


class _Walk:
    def __init__(self, flow: Dataflow) -> None:
        self.events = events = flow.events
        self.bits, self.n_registers = events.chip.limb_bits, events.chip.n_registers
        self.mask = (1 << self.bits) - 1
        self.data = list(events.chip.limbs(events.start.data))
        self.holdings = iter(flow.holdings)  # One for each write to a register, in the same order.
        self.origins: dict[int, int] = {}
        self.writes: list[Write] = []
        self.inputs: list[list[int]] = []
        given = dict(events.buffers)
        z = given.pop(events.contract.result.name, range(0))
        static = [cell for cell in events.static if cell not in z]
        stacked = [address // events.chip.limb_bytes for address in events.layout.stacked]
        for span in (range(self.n_registers), static, *given.values(), stacked):
            for cell in span:
                self._write(-1, cell, self.data[cell])

    def follow(self, step: int, action: Action, cell: int, written: int) -> None:
        kind, inputs = action.kind, [self.origins[register] for register in action.reads]
        self.inputs.append(inputs)
        if carry := action.pointer_step:
            for register in action.pointer:
                carry, limb = divmod(self.data[register] + carry, self.mask + 1)
                self._write(step, register, limb)

        if kind in STORES and action.is_byte:
            self._write(step, cell, written)
        elif kind in STORES:
            self._write(step, cell, self.data[action.reads[0]], inputs[0])
        elif kind in LOADS:
            origin = None if action.is_byte else self.origins.get(cell)
            self._write(step, action.writes[0], written & self.mask, origin)
        elif kind is Kind.CALL:
            pushed = self.events.program.return_address(int(self.events.pc[step]))
            for at, limb in enumerate(pushed, cell):
                self._write(step, at, limb)
        else:
            for k, register in enumerate(action.writes):
                origin = inputs[k] if kind is Kind.COPY else None
                self._write(step, register, written >> self.bits * k & self.mask, origin)

    def _write(self, step: int, cell: int, limb: int, origin: int | None = None) -> None:
        origin = len(self.writes) if origin is None else origin
        self.data[cell], self.origins[cell] = limb, origin
        holding = next(self.holdings) if cell < self.n_registers else None
        self.writes.append(Write(step, cell, limb, origin, holding))
