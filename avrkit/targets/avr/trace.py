"""`AvrTrace`: what ran, step by step, in the AVR's own terms. Users see it as `run.trace`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.events import Events
from avrkit.machine.instruction_trace import InstructionTrace
from avrkit.targets.avr.convention import entry_registers
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.program import AvrProgram


@dataclass(frozen=True, eq=False, repr=False)
class AvrTrace(InstructionTrace):
    program: AvrProgram
    d: NDArray[np.uint8]  # What registers Rd and Rr held before it, if it names them.
    r: NDArray[np.uint8]
    written: NDArray[np.uint16]  # The first register that it wrote, and the next, after it.
    address: NDArray[np.uint16]  # The (lowest) address that it loaded or stored, or 0.
    sp: NDArray[np.uint16]  # SP and SREG after it.
    sreg: NDArray[np.uint8]

    @cached_property
    def events(self) -> Events:
        """A cell is a byte, and one instruction is one event, so the columns serve as they are."""
        passed = entry_registers(self.layout.contract, self.layout.placement)
        call = self.program, self.layout, self.start, passed
        values = self.d, self.r, self.written
        return Events(*call, self.pc, self.cycles, *values, self.address, self.sp, self.sreg)

    @cached_property
    def code(self) -> dict[int, Instruction]:
        """The instruction at each pc that ran."""
        found = {pc: self.program.instruction(pc) for pc in np.unique(self.pc).tolist()}
        return {pc: instruction for pc, instruction in found.items() if instruction}

    def instruction(self, step: int) -> Instruction:
        return self.code[int(self.pc[step])]
