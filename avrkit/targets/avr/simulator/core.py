"""Driving simavr through shim.c."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_char_p, c_int, c_uint8, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avrkit.errors import SetupError
from avrkit.host.native import load_native
from avrkit.host.toolchain import simavr
from avrkit.machine.chip import Chip
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Mode, Outcome, State, Stop
from avrkit.targets.avr.chips import IO_START, SPL

# C hands control back this often, so that Ctrl-C and Jupyter's interrupt take effect at once.
_STEPS_PER_SLICE = 1 << 21
_COLUMNS = {
    **dict.fromkeys(("pc", "sp", "address", "written"), np.uint16),
    **dict.fromkeys(("cycles", "d", "r", "sreg"), np.uint8),
}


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


def compiled_for(chip: Chip, source: str) -> ctypes.CDLL:
    """One of the C files beside this one. core.h takes the chip's sizes as macros."""
    return load_native(
        Path(__file__).with_name(source),
        simavr(),
        MCU=f'"{chip.name}"',
        RAM_END=chip.ram[-1],
        FLASH_BYTES=chip.flash_bytes,
        RETURN_BYTES=chip.return_bytes,
    )


@cache
def shim(chip: Chip) -> ctypes.CDLL:
    library = compiled_for(chip, "shim.c")
    library.avrkit_new_core.restype = c_void_p
    library.avrkit_start.argtypes = (
        c_void_p,
        c_char_p,
        c_uint32,
        c_char_p,
        c_uint8,
        *[c_uint32] * 2,
    )
    library.avrkit_run.argtypes = (c_void_p, ctypes.POINTER(_Job), c_int)
    library.avrkit_state.argtypes = (c_void_p, c_char_p)
    library.avrkit_state.restype = c_uint8
    return library


_idle_cores: dict[Chip, list[int]] = {}


@contextmanager
def started_core(chip: Chip, flash: bytes, start: State) -> Iterator[int]:
    """A simavr core that is ready to run, and that no other thread is using."""
    assert len(start.data) == chip.ram.stop
    library, idle = shim(chip), _idle_cores.setdefault(chip, [])
    try:
        core = idle.pop()
    except IndexError:
        core = library.avrkit_new_core()
    if not core:
        raise SetupError("simavr could not make a core. Run `avrkit doctor`.")
    try:
        library.avrkit_start(core, flash, len(flash), start.data, start.sreg, start.pc, start.sp)
        yield core
    finally:
        idle.append(core)


def execute(
    flash: bytes,
    rules: NDArray[np.void],
    layout: Layout,
    start: State,
    mode: Mode,
    max_cycles: int,
    max_rows: int = 0,
) -> Outcome:
    """Run from `start` until the function returns or is stopped. A trace ends at `max_rows`."""
    chip = layout.chip
    job = _Job(
        rules=rules.ctypes.data,
        access=layout.access,
        code_words=len(flash) // 2,
        flash_bytes=len(flash),
        stack_bottom=layout.stack.start,
        stack_top=layout.stack.stop - 1,
        cycle_limit=max_cycles,
        last_pc=start.pc,
        lowest_sp=start.sp,
    )
    columns: dict[str, NDArray[Any]] = {}
    if mode is Mode.PROFILE:
        columns = {name: np.zeros(len(rules), np.uint64) for name in ("counts", "cycles")}
        job.counts, job.cycles_at = (column.ctypes.data for column in columns.values())
    elif mode is Mode.TRACE:
        # One allocation for all the columns, which the allocator can reuse with no page faults.
        block = np.empty((), [(name, dtype, (max_rows,)) for name, dtype in _COLUMNS.items()])
        columns = {name: block[name] for name in _COLUMNS}
        for name, column in columns.items():
            setattr(job, f"{name}_column", column.ctypes.data)

    with started_core(chip, flash, start) as core:
        stop = Stop.PAUSED
        while stop is Stop.PAUSED:
            job.step_limit = job.steps + _STEPS_PER_SLICE
            if mode is Mode.TRACE:
                job.step_limit = min(job.step_limit, max_rows)
            is_full = job.steps == job.step_limit
            stop = Stop.TRACE_CAP if is_full else Stop(shim(chip).avrkit_run(core, job, mode))
        data = ctypes.create_string_buffer(chip.ram.stop)
        sreg = shim(chip).avrkit_state(core, data)

    if mode is Mode.TRACE:
        columns = {name: column[: job.steps] for name, column in columns.items()}
    sp = int.from_bytes(data.raw[IO_START + SPL :][:2], "little")
    state = State(data.raw, sreg, job.pc, sp)
    counts = (job.steps, job.cycles, job.path, job.last_pc, job.lowest_sp, job.address)
    return Outcome(stop, state, *counts, columns)
