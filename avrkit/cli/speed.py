"""Timing the simulator and the build."""

import ctypes
import sys
import tempfile
from collections.abc import Callable
from operator import truediv
from statistics import median
from time import perf_counter

from avrkit.api.load import load
from avrkit.errors import SetupError
from avrkit.host import programs
from avrkit.machine.outcome import Mode
from avrkit.targets.avr.simulator import core

_ROUNDS = 51
_COLD_START = """
from time import perf_counter as now
start = now()
from avrkit.api.load import load
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.simulator.core import shim
imported = now()
shim(ATMEGA128)
ready = now()
load("p192_rsr_mul").run(3, 5)
print(imported - start, ready - imported, now() - ready)
"""


def measure_speed() -> dict[str, float]:
    return {name: round(value, 3) for name, value in (_stepping() | _cold_start()).items()}


def _stepping() -> dict[str, float]:
    """Medians over interleaved rounds of opf_mul at 2048 bits, timed from Python."""
    call = load("opf_mul", 2048).internals.sample
    routine, steps = call.routine, call.outcome.steps
    library = core.compiled_for(call.layout.chip, "bare.c")
    library.avrkit_run_bare.argtypes = (ctypes.c_void_p, ctypes.c_uint64)

    def bare() -> None:
        with core.started_core(call.layout.chip, routine.program.flash, call.start) as started:
            if library.avrkit_run_bare(started, steps) != call.cycles:
                raise SetupError("Bare simavr disagrees with the guarded run. Run `avrkit doctor`.")

    def guarded(mode: Mode) -> Callable[[], object]:
        return lambda: routine.execute(call.layout, call.start, mode, call.cycles, steps)

    loops = {"bare": bare} | {mode.name.lower(): guarded(mode) for mode in Mode}
    seconds: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(_ROUNDS):
        for name, loop in loops.items():
            start = perf_counter()
            loop()
            seconds[name].append(perf_counter() - start)
    yardstick = seconds.pop("bare")
    shares = {
        f"{name}_share": median(map(truediv, yardstick, own)) for name, own in seconds.items()
    }
    return {"bare_million_steps_per_s": steps / median(yardstick) / 1e6, **shares}


def _cold_start() -> dict[str, float]:
    """A new process with an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        done = programs.run([sys.executable, "-c", _COLD_START], env={"AVRKIT_CACHE": cache})
    if done.returncode:
        raise SetupError(f"A cold build fails. Run `avrkit doctor`.\n{done.stderr}")
    names = ("import_s", "shim_build_s", "cold_build_and_run_s")
    return dict(zip(names, map(float, done.stdout.split()), strict=True))
