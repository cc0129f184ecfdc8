"""Measuring kernels: a row of costs for one, and `sweep` for a table of many."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor, as_completed
from functools import partial
from itertools import product
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

from avrkit.analysis.costs.cycles import breakdown
from avrkit.api.kernel import CompiledKernel
from avrkit.api.linking import CHOICES
from avrkit.api.load import USUAL_BITS, catalogue, find_kernel, load
from avrkit.errors import InputError
from avrkit.host import toolchain
from avrkit.machine.actions import Group
from avrkit.spec.numbers import Number, read_number

if TYPE_CHECKING:
    import pandas

Row = dict[str, str | int]
_QUIET_SECONDS = 1
_COUNTED = {
    "mul": Group.MULTIPLY,
    "add": Group.ADD,
    "logic": Group.LOGIC,
    "move": Group.MOVE,
    "load": Group.LOAD,
    "store": Group.STORE,
    "push_pop": Group.STACK,
    "control": Group.CONTROL,
}


def measure(kernel: CompiledKernel) -> Row:
    """A row of the measured table: costs, then how many instructions of each class ran."""
    inner = kernel.internals
    counts = [breakdown(call.profile).counts for call in inner.typical]
    return {
        "kernel": kernel.name,
        "bits": kernel.bits,
        "cycles": inner.cycles,
        "body": inner.body,
        "flash": kernel.flash_bytes,
        "stack": max(call.stack_bytes for call in inner.typical),
        **{name: round(fmean(c[group] for c in counts)) for name, group in _COUNTED.items()},
        "note": _note(kernel),
    }


def _note(kernel: CompiledKernel) -> str:
    notes = (
        []
        if kernel.internals.is_constant_time
        else [f"mean of {len(kernel.internals.typical)} runs"]
    )
    if kernel.internals.entry.is_c:
        notes.append(f"compiled by {toolchain.avr_gcc().version()}")
    return "; ".join(notes)


class Job(NamedTuple):
    name: str
    bits: int
    parameters: Mapping[str, Any]


def _measure_job(job: Job) -> Row:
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
        return [_measure_job(job) for job in bar(jobs)]
    futures = [executor.submit(_measure_job, job) for job in jobs]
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

    kernels = [find_kernel(name) for name in _each(catalogue() if names is None else names)]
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
