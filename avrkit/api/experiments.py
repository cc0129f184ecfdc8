"""Measuring many kernels at once: sweeps, and the papers' tables beside our own figures."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

from avrkit.api import catalogue
from avrkit.api.fields import CHOICES
from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import USUAL_BITS, load
from avrkit.api.measurements import measure, measure_as
from avrkit.api.published import published_tables
from avrkit.errors import InputError, unknown
from avrkit.spec.look_ahead import look_ahead_model
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import default_modulus

if TYPE_CHECKING:
    import pandas

Row = dict[str, str | int]
_QUIET_SECONDS = 1


class Job(NamedTuple):
    name: str
    bits: int
    parameters: Mapping[str, Any]


def _measure(job: Job) -> Row:
    return measure(load(job.name, job.bits, **job.parameters))


def measure_all(jobs: Sequence[Job], executor: Executor | None, progress: bool) -> list[Row]:
    """A row for each job, in order."""
    # A quick sweep shows no bar, and a slow one's is wiped when it ends.
    bar = partial(
        tqdm,
        total=len(jobs),
        unit="kernel",
        delay=_QUIET_SECONDS,
        leave=False,
        disable=not progress,
    )
    if executor is None:
        return [_measure(job) for job in bar(jobs)]
    futures = [executor.submit(_measure, job) for job in jobs]
    try:
        for future in bar(as_completed(futures)):
            future.result()
    finally:
        for future in futures:  # After an error or an interrupt, start no more.
            future.cancel()
    return [future.result() for future in futures]


def _each(given: Any) -> list[Any]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if is_several else [given]


def sweep(
    names: str | Iterable[str] | None = None,
    bits: Number | Iterable[Number] = USUAL_BITS,
    *,
    executor: Executor | None = None,
    progress: bool = True,
    **parameters: Number | CompiledKernel | Iterable[Number | CompiledKernel],
) -> "pandas.DataFrame":
    """Measure kernels (by default, all) at each size and each value of each parameter.

    Sizes that a kernel does not have are left out. `executor` spreads the work.
    """
    import pandas

    kernels = [
        catalogue.find(name) for name in _each(catalogue.entries() if names is None else names)
    ]
    sizes = [read_number(size, "bits", 32) for size in _each(bits)]
    values = [
        [x if name in CHOICES else read_number(x, name) for x in _each(given)]
        for name, given in parameters.items()
    ]
    settings = [dict(zip(parameters, chosen, strict=True)) for chosen in product(*values)]
    jobs = [
        Job(kernel.name, size, setting)
        for kernel, size, setting in product(kernels, sizes, settings)
        if size in kernel.sizes
    ]
    if not jobs:
        choices = "; ".join(f"{kernel.name} has {kernel.sizes_text}" for kernel in kernels)
        raise InputError(
            f"There is nothing to measure. Give kernels and sizes that meet: {choices}."
        )
    table = pandas.DataFrame(measure_all(jobs, executor, progress))
    for position, name in enumerate(parameters, 2):
        chosen = (job.parameters[name] for job in jobs)
        # The table has a column "mul" already, which counts that instruction.
        heading = f"{name} kernel" if name in ("mul", "sqr") else name
        table.insert(position, heading, [getattr(x, "name", x) for x in chosen])
    return table


def reproduce(table: str) -> "pandas.DataFrame":
    """A published table, with our measurement of the same thing beside each figure.

    Each is counted as its source counts. "measured" is empty where we have no such kernel.
    """
    import pandas

    if not isinstance(table, str) or table not in published_tables():
        raise unknown("table", table, published_tables())
    kernels: dict[str, CompiledKernel] = {}
    rows = []
    for figure in published_tables()[table]:
        ours, title = None, ""
        if figure.kernel and figure.bits:
            title = " ".join([figure.kernel, *(f"{k}={v}" for k, v in figure.options.items())])
            if (key := f"{title} {figure.bits}") not in kernels:
                kernels[key] = load(figure.kernel, figure.bits, **figure.options)
            ours = measure_as(figure, kernels[key])
        rows.append(
            {
                "method": figure.method,
                "bits": figure.bits,
                "quantity": figure.quantity,
                "published": figure.value,
                "measured": ours,
                "counted as": figure.convention,
                "kernel": title,
                "same": figure.match,
                "erratum": figure.erratum,
            }
        )
    is_whole = all(
        isinstance(figure.value, int) for figure in published_tables()[table] if figure.kernel
    )
    kinds = {"bits": "Int64", "measured": "Int64" if is_whole else "Float64"}
    return pandas.DataFrame(rows).astype(kinds)


def look_ahead_ratios(digit_bits: Number = 16) -> "pandas.DataFrame":
    """The cost of Blümel et al.'s method over that of Montgomery's: below 1, theirs is quicker.

    "predicted" counts digit multiplications in the model. They do not state their FPGA's digit
    width; 16 bits fits their rate of corrections. On AVR, both kernels have 32-bit digits.
    """
    import pandas

    def predicted(bits: int, width: Number) -> float:
        run = look_ahead_model(2, 3, default_modulus(bits), width)
        return run.multiplications / run.montgomery_multiplications

    fpga = published_tables()["bluemel2005_fpga"]
    times = {(row.method, row.bits): row.value for row in fpga if "ECMult" in row.quantity}
    rows = []
    for bits in sorted({row.bits for row in fpga if row.bits}):
        row = {
            "bits": bits,
            "FPGA predicted": predicted(bits, digit_bits),
            "FPGA published": times["FPGA look-ahead", bits] / times["FPGA Montgomery", bits],
        }
        if bits in catalogue.find("look_ahead").sizes:
            theirs, montgomery = (
                load(name, bits).internals.cycles for name in ("look_ahead", "mont_hfips")
            )
            row |= {"AVR predicted": predicted(bits, 32), "AVR measured": theirs / montgomery}
        rows.append(row)
    return pandas.DataFrame(rows).round(2)
