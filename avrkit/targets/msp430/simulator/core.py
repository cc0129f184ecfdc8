"""Driving core.c."""

import ctypes
from ctypes import c_char_p, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avrkit.host.native import load_native
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Mode, Outcome, State, Stop
from avrkit.targets.msp430.chips import N_REGISTERS, SP, SR, Msp430Chip, multiplier_addresses
from avrkit.targets.msp430.instructions import OPS, RESULT_CYCLES
from avrkit.targets.msp430.program import Msp430Program

CONTROL = N_REGISTERS  # MPY32CTL0 follows the registers, in data space and in a trace.
# The multiplier's other state follows that, as in `struct chip`.
_UNIT = np.dtype(
    [("r", "u2", CONTROL + 1), ("left", "u2", 2), ("awaits_op2h", "u2"), ("ready", "i8", 5)]
)
_ROW = np.dtype(
    [*((name, "u2") for name in ("pc", "cycles", "source", "target")), ("registers", _UNIT["r"])]
)
# C hands control back this often, so that Ctrl-C and Jupyter's interrupt take effect at once.
_STEPS_PER_SLICE = 1 << 21
_MOST_ROWS = 1 << 21


class _Job(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("rules", "flash")),
        ("access", c_char_p),
        *((name, c_void_p) for name in ("data", "rows", "counts", "cycles_at")),
        *((name, c_uint64) for name in ("cycle_limit", "step_limit", "steps", "cycles", "path")),
        *((name, c_uint32) for name in ("flash_words", "stack_bottom", "stack_top")),
        *((name, c_uint32) for name in ("pc", "last_pc", "lowest_sp", "address")),
    )


@cache
def _native(chip: Msp430Chip) -> ctypes.CDLL:
    table = str(tuple(RESULT_CYCLES.values()))
    library = load_native(
        Path(__file__).with_name("core.c"),
        OPS=",".join(f"OP_{op.mnemonic.upper()}" for op in OPS),
        RESULT_CYCLES=table.replace("(", "{").replace(")", "}"),
        MULTIPLIER=chip.multiplier,
        MULTIPLIER_END=max(multiplier_addresses(chip).values()) + 2,
        PERIPHERALS_END=0x1000 if chip.is_extended else 0x200,
        RAM_END=chip.ram.stop,
        FLASH_START=chip.flash.start,
    )
    library.avrkit_run.argtypes = (ctypes.POINTER(_Job),)
    return library


def multiplier_state(state: State) -> np.void:
    """With `awaits_op2h`, and the cycles until each of RES0 to SUMEXT is `ready`."""
    unit: np.void = np.frombuffer(state.data, _UNIT, 1)[0]
    return unit


def execute(
    program: Msp430Program, layout: Layout, start: State, mode: Mode, max_cycles: int, max_rows: int
) -> Outcome:
    """Run from `start` until the function returns or is stopped. A trace ends at `max_rows`.

    A `State`'s sp is the free word below the stack, as on every target. The chip's is 2 more.
    """
    data = np.frombuffer(bytearray(start.data), np.uint16)
    data[SP], data[SR] = start.sp + 2, start.sreg
    job = _Job(
        rules=program.rules.ctypes.data,
        flash=program.words.ctypes.data,
        access=layout.access,
        data=data.ctypes.data,
        cycle_limit=max_cycles,
        flash_words=len(program.flash) // 2,
        stack_bottom=layout.stack.start,
        stack_top=layout.stack.stop,
        pc=start.pc,
        last_pc=start.pc,
        lowest_sp=start.sp + 2,
    )
    columns: dict[str, NDArray[Any]] = {}
    if mode is Mode.PROFILE:
        columns = {name: np.zeros(len(program.words), np.uint64) for name in ("counts", "cycles")}
        job.counts, job.cycles_at = (column.ctypes.data for column in columns.values())
    elif mode is Mode.TRACE:
        rows = np.empty(min(max_rows, _MOST_ROWS), _ROW)
        job.rows = rows.ctypes.data

    stop = Stop.PAUSED
    while stop is Stop.PAUSED:
        job.step_limit = len(rows) if mode is Mode.TRACE else job.steps + _STEPS_PER_SLICE
        is_full = job.steps == job.step_limit
        stop = Stop.TRACE_CAP if is_full else Stop(_native(program.chip).avrkit_run(job))

    if mode is Mode.TRACE:
        columns = {name: rows[name][: job.steps] for name in _ROW.names or ()}
    state = State(data.tobytes(), int(data[SR]), job.pc, int(data[SP]) - 2)
    counts = (job.steps, job.cycles, job.path, job.last_pc, job.lowest_sp - 2, job.address)
    return Outcome(stop, state, *counts, columns)
