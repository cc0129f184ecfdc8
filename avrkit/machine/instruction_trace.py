"""`InstructionTrace`: what every target's `run.trace` has."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.layout import Layout
from avrkit.machine.outcome import State
from avrkit.machine.program import Program


@dataclass(frozen=True, eq=False, repr=False)
class InstructionTrace:
    """Numpy columns, with a row for each instruction that ran."""

    program: Program
    layout: Layout
    start: State
    pc: NDArray[np.uint16]  # Its address, in words.
    cycles: NDArray[np.unsignedinteger[Any]]  # How long it took.

    def __len__(self) -> int:
        return len(self.pc)

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} instructions in {self.clock[-1]} cycles>"

    @cached_property
    def clock(self) -> NDArray[np.int64]:
        """The cycle at which each step starts, and then the total."""
        return np.concatenate(([0], np.cumsum(self.cycles, dtype=np.int64)))

    def line(self, step: int) -> str:
        """The source line of a step, as "file:line"."""
        return self.program.line(int(self.pc[step]))

    def phase(self, step: int) -> tuple[str, ...]:
        return self.program.phase(int(self.pc[step]))
