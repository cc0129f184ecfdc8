"""`AvrTrace`: what ran, step by step, in the AVR's own terms. Users see it as `run.trace`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.events import Events
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import State
from avrkit.targets.avr.convention import entry_registers
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.program import AvrProgram


@dataclass(frozen=True, eq=False, repr=False)
class AvrTrace:
    """Numpy columns, with a row for each instruction that ran."""

    program: AvrProgram
    layout: Layout
    start: State
    pc: NDArray[np.uint16]  # Its address, in words.
    cycles: NDArray[np.uint8]  # How long it took.
    d: NDArray[np.uint8]  # What registers Rd and Rr held before it, if it names them.
    r: NDArray[np.uint8]
    written: NDArray[np.uint16]  # The first register that it wrote, and the next, after it.
    address: NDArray[np.uint16]  # The (lowest) address that it loaded or stored, or 0.
    sp: NDArray[np.uint16]  # SP and SREG after it.
    sreg: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.pc)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} instructions in {self.clock[-1]} cycles>"

    @cached_property
    def events(self) -> Events:
        """A cell is a byte, and one instruction is one event, so the columns serve as they are."""
        passed = entry_registers(self.layout.contract, self.layout.placement)
        call = self.program, self.layout, self.start, passed
        values = self.d, self.r, self.written
        return Events(*call, self.pc, self.cycles, *values, self.address, self.sp, self.sreg)

    @property
    def clock(self) -> NDArray[np.int64]:
        """The cycle at which each step starts, and then the total."""
        return self.events.clock

    @cached_property
    def code(self) -> dict[int, Instruction]:
        """The instruction at each pc that ran."""
        found = {pc: self.program.instruction(pc) for pc in np.unique(self.pc).tolist()}
        return {pc: instruction for pc, instruction in found.items() if instruction}

    def instruction(self, step: int) -> Instruction:
        return self.code[int(self.pc[step])]

    def line(self, step: int) -> str:
        """The source line of a step, as "file:line"."""
        return self.program.line(int(self.pc[step]))

    def phase(self, step: int) -> tuple[str, ...]:
        return self.program.phase(int(self.pc[step]))
