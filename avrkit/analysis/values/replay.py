"""Every byte that a run writes, from which the chip's state after any step can be rebuilt."""

from dataclasses import dataclass
from typing import NamedTuple

from avrkit.analysis.values.dataflow import Dataflow, Holding
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect

_COPYING = ("mov", "movw")


class Write(NamedTuple):
    """One byte put in data space, where addresses 0 to 31 are the registers."""

    step: int  # -1 for what the caller left there.
    address: int
    byte: int
    origin: int  # The write that made this value, which is itself unless it was only moved.
    holding: Holding | None  # For a register.


@dataclass(frozen=True)
class Replay:
    flow: Dataflow
    writes: list[Write]  # In order. A step writes the pointer that it moves first.
    inputs: list[list[int]]  # For each step, the origin of each of its instruction's `reads`.


def replay(flow: Dataflow) -> Replay:
    trace = flow.trace
    walk = _Walk(flow)
    columns = (trace.pc.tolist(), trace.address.tolist(), trace.written.tolist())
    for step, (pc, address, written) in enumerate(zip(*columns, strict=True)):
        walk.follow(step, pc, trace.code[pc], address, written)
    return Replay(flow, walk.writes, walk.inputs)


class _Walk:
    def __init__(self, flow: Dataflow) -> None:
        layout = flow.trace.layout
        self.data = bytearray(flow.trace.start.data)
        self.holdings = iter(flow.holdings)  # One for each write to a register, in the same order.
        self.origins: dict[int, int] = {}
        self.writes: list[Write] = []
        self.inputs: list[list[int]] = []
        given = [
            span for name, span in layout.buffers.items() if name != layout.contract.result.name
        ]
        for span in (range(32), layout.static, *given):
            for address in span:
                self._write(-1, address, self.data[address])

    def follow(
        self, step: int, pc: int, instruction: Instruction, address: int, written: int
    ) -> None:
        op, effect = instruction.op, instruction.op.effect
        inputs = [self.origins[register] for register in instruction.reads]
        self.inputs.append(inputs)
        if op.step and op.pointer:
            moved = self.data[op.pointer] + 256 * self.data[op.pointer + 1] + op.step
            self._write(step, op.pointer, moved & 0xFF)
            self._write(step, op.pointer + 1, moved >> 8 & 0xFF)

        if effect in (Effect.STORE, Effect.PUSH):
            self._write(step, address, self.data[instruction.reads[0]], inputs[0])
        elif effect in (Effect.LOAD, Effect.POP):
            self._write(step, instruction.writes[0], written & 0xFF, self.origins.get(address))
        elif effect is Effect.CALL:  # The return address is stored high byte first.
            for offset, byte in enumerate((pc + op.words).to_bytes(2, "big")):
                self._write(step, address + offset, byte)
        else:
            for half, register in enumerate(instruction.writes):
                origin = inputs[half] if op.mnemonic in _COPYING else None
                self._write(step, register, written >> 8 * half & 0xFF, origin)

    def _write(self, step: int, address: int, byte: int, origin: int | None = None) -> None:
        origin = len(self.writes) if origin is None else origin
        self.data[address], self.origins[address] = byte, origin
        holding = next(self.holdings) if address < 32 else None
        self.writes.append(Write(step, address, byte, origin, holding))
