"""How a simulator is asked to run, and how the run ended."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from numpy.typing import NDArray


class Mode(IntEnum):
    COUNT = 0
    PROFILE = 1
    TRACE = 2


class Stop(IntEnum):
    """Why a run ended. In lower case, these are the reasons of a `KernelFault`."""

    PAUSED = 0
    RETURNED = 1
    BUDGET = 2
    OUTSIDE_CODE = 3
    INVALID = 4
    UNDEFINED = 5
    IO = 6
    SYSTEM = 7
    BAD_LOAD = 8
    BAD_STORE = 9
    BAD_FLASH_LOAD = 10
    STACK_OVERFLOW = 11
    STACK_UNDERFLOW = 12
    TRACE_CAP = 13
    ODD_ADDRESS = 14
    TOO_EARLY = 15  # It touches a multiplier that is still at work.
    MIXED_WIDTHS = 16


@dataclass(frozen=True)
class State:
    """The chip between two instructions. `data` is its registers, I/O space and RAM."""

    data: bytes
    sreg: int  # The status register.
    pc: int
    sp: int  # The address of the highest free limb of the stack.


class Culprit(NamedTuple):
    """The instruction that is to blame for a fault."""

    pc: int
    has_run: bool  # It has if it led outside the code. The guard stops any other beforehand.


@dataclass(frozen=True)
class Outcome:
    stop: Stop
    state: State
    steps: int
    cycles: int
    path: int  # A hash of the instructions that ran, in order.
    last_pc: int  # Of the last instruction that ran.
    lowest_sp: int
    address: int  # That the stopped instruction would have touched.
    columns: dict[str, NDArray[Any]]  # A row a step when tracing; a row a word when profiling.

    def culprit(self, code: range) -> Culprit:
        has_run = self.state.pc not in code
        return Culprit(self.last_pc if has_run else self.state.pc, has_run)
