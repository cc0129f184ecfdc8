"""Driving simavr through shim.c."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_uint8, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avrkit.errors import SetupError
from avrkit.host.native import load_native
from avrkit.targets.avr.chips import IO_START, RAM_END, SPL
from avrkit.targets.avr.simulator.guard import Stop

# C hands control back this often, so that Ctrl-C and Jupyter's interrupt take effect at once.
_STEPS_PER_SLICE = 1 << 21
_COLUMNS = {
    **dict.fromkeys(("pc", "sp", "address", "written"), np.uint16),
    **dict.fromkeys(("cycles", "d", "r", "sreg"), np.uint8),
}


class Mode(IntEnum):
    COUNT = 0
    PROFILE = 1
    TRACE = 2


@dataclass(frozen=True)
class State:
    """The chip between two instructions. `data` is its registers, I/O space and RAM."""

    data: bytes
    sreg: int
    pc: int

    @property
    def sp(self) -> int:
        return int.from_bytes(self.data[IO_START + SPL :][:2], "little")


@dataclass(frozen=True)
class Guarded:
    """Code, and what it may touch: `access` has an `Access` for each address."""

    flash: bytes
    rules: NDArray[np.void]
    access: bytes
    stack: range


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


class _Job(ctypes.Structure):
    _fields_ = (
        ("rules", c_void_p),
        ("access", c_char_p),
        *((name, c_uint32) for name in ("code_words", "flash_bytes", "stack_bottom", "stack_top")),
        *((name, c_uint64) for name in ("cycle_limit", "step_limit")),
        *((name, c_void_p) for name in ("counts", "cycles_at")),
        *((f"{name}_column", c_void_p) for name in _COLUMNS),
        *((name, c_uint64) for name in ("steps", "cycles", "path")),
        *((name, c_uint32) for name in ("pc", "last_pc", "lowest_sp", "address")),
    )


@cache
def shim() -> ctypes.CDLL:
    library = load_native(Path(__file__).with_name("shim.c"))
    library.avrkit_new_core.restype = c_void_p
    library.avrkit_start.argtypes = (c_void_p, c_char_p, c_uint32, c_char_p, c_uint8, c_uint32)
    library.avrkit_run.argtypes = (c_void_p, ctypes.POINTER(_Job), c_int)
    library.avrkit_state.argtypes = (c_void_p, c_char_p)
    library.avrkit_state.restype = c_uint8
    return library


_idle_cores: list[int] = []


@contextmanager
def started_core(flash: bytes, start: State) -> Iterator[int]:
    """A simavr core that is ready to run, and that no other thread is using."""
    assert len(start.data) == RAM_END + 1
    try:
        core = _idle_cores.pop()
    except IndexError:
        core = shim().avrkit_new_core()
    if not core:
        raise SetupError("simavr could not make a core. Run `avrkit doctor`.")
    try:
        shim().avrkit_start(core, flash, len(flash), start.data, start.sreg, start.pc)
        yield core
    finally:
        _idle_cores.append(core)


def execute(code: Guarded, start: State, mode: Mode, max_cycles: int, max_rows: int = 0) -> Outcome:
    """Run from `start` until the function returns or is stopped. A trace ends at `max_rows`."""
    job = _Job(
        rules=code.rules.ctypes.data,
        access=code.access,
        code_words=len(code.flash) // 2,
        flash_bytes=len(code.flash),
        stack_bottom=code.stack.start,
        stack_top=code.stack.stop - 1,
        cycle_limit=max_cycles,
        last_pc=start.pc,
        lowest_sp=start.sp,
    )
    columns: dict[str, NDArray[Any]] = {}
    if mode is Mode.PROFILE:
        columns = {name: np.zeros(len(code.rules), np.uint64) for name in ("counts", "cycles")}
        job.counts, job.cycles_at = (column.ctypes.data for column in columns.values())
    elif mode is Mode.TRACE:
        # One allocation for all the columns, which the allocator can reuse with no page faults.
        block = np.empty((), [(name, dtype, (max_rows,)) for name, dtype in _COLUMNS.items()])
        columns = {name: block[name] for name in _COLUMNS}
        for name, column in columns.items():
            setattr(job, f"{name}_column", column.ctypes.data)

    with started_core(code.flash, start) as core:
        stop = Stop.PAUSED
        while stop is Stop.PAUSED:
            job.step_limit = job.steps + _STEPS_PER_SLICE
            if mode is Mode.TRACE:
                job.step_limit = min(job.step_limit, max_rows)
            is_full = job.steps == job.step_limit
            stop = Stop.TRACE_CAP if is_full else Stop(shim().avrkit_run(core, job, mode))
        data = ctypes.create_string_buffer(RAM_END + 1)
        sreg = shim().avrkit_state(core, data)

    if mode is Mode.TRACE:
        columns = {name: column[: job.steps] for name, column in columns.items()}
    state = State(data.raw, sreg, job.pc)
    counts = (job.steps, job.cycles, job.path, job.last_pc, job.lowest_sp, job.address)
    return Outcome(stop, state, *counts, columns)
