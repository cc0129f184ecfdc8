"""`avrkit bench`: the measured table, which is exact, and the simulator's speed, which is not."""

import csv
import io
from argparse import Namespace
from collections.abc import Mapping, Sequence

from avrkit.commands.report import report, table
from avrkit.commands.speed import measure_speed
from avrkit.face import load, sizes
from avrkit.host import toolchain
from avrkit.host.files import write_new
from avrkit.runs.tables import measure

_BITS = (96, 128, 160, 192, 224, 256, 512, 1024, 2048)


def measured_table() -> list[dict[str, str | int]]:
    return [
        measure(load(name, bits))
        for name, available in sizes().items()
        for bits in _BITS
        if bits in available
    ]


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
    compiler = f"avr-gcc {toolchain.avr_gcc().ask('-dumpversion')}"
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
