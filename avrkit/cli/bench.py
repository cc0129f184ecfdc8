"""`avrkit bench`: the measured table, which is exact, and the simulator's speed, which is not."""

import csv
import io
import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from avrkit.api.load import catalogue
from avrkit.api.sweep import Job, Row, measure_all
from avrkit.cli.report import report, table
from avrkit.cli.speed import measure_speed
from avrkit.host import toolchain
from avrkit.host.files import write_new

_BITS = (48, 64, 80, 96, 128, 160, 192, 224, 256, 512, 1024)
_LONGEST_VARIABLE_TIME = 256  # Each of those rows is the mean of many runs.


def measured_table(with_c: bool = True) -> list[Row]:
    jobs = [
        Job(name, bits, {})
        for name, kernel in catalogue().items()
        if with_c or not kernel.is_c
        for bits in _BITS
        if bits in kernel.sizes and (kernel.constant_time or bits <= _LONGEST_VARIABLE_TIME)
    ]
    with ThreadPoolExecutor(2) as executor:  # Much of the time is spent waiting for avr-gcc.
        return measure_all(jobs, executor, progress=sys.stderr.isatty())


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def bench(arguments: Namespace) -> int:
    rows = measured_table()
    if arguments.output:
        write_new({arguments.output: as_csv(rows)}, arguments.force, "add --force")
    speed = measure_speed()
    compiler = toolchain.avr_gcc().version()
    text = f"""{table(rows)}

ATmega128, {compiler}. Cycles run from the first instruction through ret; body leaves
out the entry and exit code. Flash and stack are bytes, and the rest count instructions.

A bare C loop over simavr runs {speed["bare_million_steps_per_s"]:.0f} M instructions/s. \
As a share of that:
  guarded counting {speed["count_share"]:.2f}, profiling {speed["profile_share"]:.2f}, \
tracing {speed["trace_share"]:.2f}
A cold build and run of p192_rsr_mul takes {speed["cold_build_and_run_s"]:.2f} s, \
after {speed["import_s"]:.2f} s of imports
and, once on each computer, {speed["shim_build_s"]:.2f} s to compile the shim."""
    report(arguments, {"compiler": compiler, "kernels": rows, "speed": speed}, text)
    return 0
