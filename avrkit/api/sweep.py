"""Measuring kernels: a row of costs for one, and `sweep` for a table of many."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from functools import partial
from itertools import chain, product
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from tqdm import tqdm

from avrkit.analysis.costs.cycles import breakdown
from avrkit.api.circuits.circuit import CompiledCircuit
from avrkit.api.circuits.sweep import circuits_to_sweep, measure_circuit
from avrkit.api.kernel import CompiledKernel
from avrkit.api.linking import CHOICES
from avrkit.api.load import catalogue, find_kernel, load
from avrkit.api.own import build
from avrkit.errors import InputError, unknown
from avrkit.machine.actions import Group
from avrkit.machine.chip import Chip
from avrkit.machine.routine import MAX_CYCLES
from avrkit.spec.moduli import read_modulus
from avrkit.spec.named_contracts import contract_parameters, default_bits
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.chips import FPGA, find_chip, is_circuit, target_of
from avrkit.targets.kernel import Kernel
from avrkit.verify.check.survey import survey

if TYPE_CHECKING:
    import pandas

Row = dict[str, str | int]
Subject = str | CompiledKernel | Callable[..., None]  # A name of ours, a kernel, or a generator.
WRONG = "gives wrong results: see its check()"
_EFFORT_OF_A_TEST = 0.05
# A sweep of under a second shows no bar, and a slow one's is wiped when it ends.
_bar = partial(tqdm, unit="kernel", delay=1, leave=False)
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
        notes.append(f"compiled by {kernel.internals.target.compiler_version()}")
    return "; ".join(notes + [WRONG] * is_wrong(kernel))


def is_wrong(kernel: CompiledKernel) -> bool:
    """Whether a user's kernel fails a short test, so that its cycles are no achievement."""
    if not kernel.internals.is_own:
        return False
    test = survey(kernel.internals.routine, 0, _EFFORT_OF_A_TEST, MAX_CYCLES, is_brief=True)
    return bool(test.wrong or test.fault)


class Job(NamedTuple):
    subject: Subject
    bits: int
    parameters: Mapping[str, Any]

    @property
    def settings(self) -> Mapping[str, Any]:
        """What the table says of it. A compiled kernel has its own options."""
        if isinstance(self.subject, CompiledKernel):
            return self.subject.internals.options
        return self.parameters

    @property
    def chip(self) -> str:
        if isinstance(self.subject, CompiledKernel):
            return self.subject.chip
        return find_chip(self.parameters.get("chip")).name


def _measure_job(job: Job) -> Row:
    subject, bits, parameters = job
    if isinstance(subject, str):
        return measure(load(subject, bits, **parameters))
    if isinstance(subject, CompiledKernel):
        return measure(subject)
    try:
        return measure(build(subject, bits=bits, **parameters))
    except Exception as error:
        given = "".join(f", {name}={_shown(x)}" for name, x in parameters.items())
        error.add_note(f"The sweep was measuring {_shown(subject)} at {bits} bits{given}.")
        raise


def measure_all(jobs: Sequence[Job], executor: Executor | None, progress: bool) -> list[Row]:
    """A row for each job, in order."""
    # Another process cannot import a notebook's function, so users' kernels stay in this one.
    is_remote = isinstance(executor, ProcessPoolExecutor)
    futures = {
        k: executor.submit(_measure_job, job)
        for k, job in enumerate(jobs)
        if executor and (isinstance(job.subject, str) or not is_remote)
    }
    rows: dict[int, Row] = {}
    numbers = {future: k for k, future in futures.items()}
    here = (k for k in range(len(jobs)) if k not in futures)
    order = chain(here, (numbers[future] for future in as_completed(numbers)))
    try:
        for k in _bar(order, total=len(jobs), disable=not progress):
            rows[k] = futures[k].result() if k in futures else _measure_job(jobs[k])
    finally:
        for future in numbers:  # After an error or an interrupt, start no more.
            future.cancel()
    return [rows[k] for k in range(len(jobs))]


def sweep(
    names: Subject | CompiledCircuit | Iterable[Subject | CompiledCircuit] | None = None,
    bits: Number | Iterable[Number] | None = None,
    *,
    executor: Executor | None = None,
    progress: bool = True,
    **parameters: Any,
) -> "pandas.DataFrame":
    """Measure kernels (by default, all) at each size (by default, 192) and each parameter's values.

    `names` may hold names from the catalogue, compiled kernels, and generators `f(asm, n_bytes)`,
    which meet `contract` (by default, "mul"). A compiled kernel is measured once, as it is. The
    others are built for each `chip`, and with those of the parameters that they take. Sizes and
    chips that one of ours does not have are left out. `executor` spreads the work.

    Circuits are swept by themselves, in this process, and have columns of their own.
    """
    sizes = None if bits is None else [read_number(size, "bits", 32) for size in _each(bits)]
    values = {name: [_read(name, x) for x in _each(given)] for name, given in parameters.items()}
    given = None if names is None else _each(names)
    if FPGA in values.get("chip", ()) or any(isinstance(x, CompiledCircuit) for x in given or ()):
        return _circuits_table(circuits_to_sweep(given, sizes, values), parameters, progress)
    chips = [find_chip(name) for name in values.get("chip", [None])]
    every = dict.fromkeys(name for chip in chips for name in catalogue(chip))
    subjects = list(every) if given is None else given
    contracts = values.get("contract", ["mul"])
    taken = [{chip: _parameters_of(each, chip, contracts) for chip in chips} for each in subjects]
    for subject, its in zip(subjects, taken, strict=True):
        if isinstance(subject, str) and chips and not any(its.values()):
            find_kernel(subject, chips[0])  # It says why not.
    known = dict.fromkeys(chain(["bits", "chip"], *(x for its in taken for x in its.values())))
    for name in sorted(values.keys() - known.keys()):
        whose = _shown(subjects[0]) if len(subjects) == 1 else "sweep"
        raise unknown(f"{whose} parameter", name, known)
    jobs = [
        job
        for subject, its in zip(subjects, taken, strict=True)
        for job in _jobs(subject, sizes, values, its)
    ]
    if not jobs:
        ours = {x.name: x for name in subjects for chip in chips if (x := _entry(name, chip))}
        choices = "; ".join(f"{kernel.name} has {kernel.sizes_text}" for kernel in ours.values())
        raise InputError(
            f"There is nothing to measure. Give kernels and sizes that meet{': ' * bool(choices)}"
            f"{choices}."
        )
    return _table(jobs, measure_all(jobs, executor, progress), list(parameters))


def _circuits_table(
    circuits: Sequence[CompiledCircuit], given: Mapping[str, Any], progress: bool
) -> "pandas.DataFrame":
    import pandas

    rows = [measure_circuit(x, "modulus" in given) for x in _bar(circuits, disable=not progress)]
    return pandas.DataFrame(rows).astype({"cells": "Int64", "mhz": float, "microseconds": float})


def _each(given: Any) -> list[Any]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if is_several else [given]


def _read(name: str, given: Any) -> Any:
    if name == "chip":
        return FPGA if is_circuit(given) else find_chip(given).name
    if name == "modulus":
        return read_modulus(given)
    if name in (*CHOICES, "contract"):
        return given
    return int(given) if isinstance(given, bool) else read_number(given, name)


def _entry(subject: object, chip: Chip) -> Kernel | None:
    return catalogue(chip).get(subject) if isinstance(subject, str) else None


def _parameters_of(subject: object, chip: Chip, contracts: Sequence[Any]) -> tuple[str, ...]:
    if isinstance(subject, CompiledKernel):
        return ()
    if isinstance(subject, str):
        return ("chip", *entry.parameters) if (entry := _entry(subject, chip)) else ()
    if not callable(subject):
        raise InputError(
            f"Cannot sweep a {type(subject).__name__}. Give names from the catalogue, generator "
            "functions, or kernels from avrkit.build, avrkit.schedule or avrkit.load."
        )
    theirs = (["result_bits"] if callable(c) else contract_parameters(c) for c in contracts)
    options = getattr(subject, "__kwdefaults__", None) or ()
    return "chip", "contract", *chain(*theirs), *options, *target_of(chip).kernel.builder_options


def _jobs(
    subject: Subject,
    sizes: list[int] | None,
    values: dict[str, list[Any]],
    taken: Mapping[Chip, Sequence[str]],
) -> list[Job]:
    """`taken` are the parameters that it takes on each chip."""
    if isinstance(subject, CompiledKernel):
        return [Job(subject, subject.bits, {})]
    names = [name for name in values if any(name in its for its in taken.values())]
    settings: list[dict[str, Any]] = []
    for chosen in product(*(values[name] for name in names)):
        pairs = dict(zip(names, chosen, strict=True))
        chip = find_chip(pairs.get("chip"))
        each = {name: x for name, x in pairs.items() if name in taken[chip]}
        # Among several chips, one that lacks the wider multiplier is measured with the other only.
        if taken[chip] and each not in settings and (len(taken) == 1 or target_of(chip).has(each)):
            settings.append(each)
    if sizes is None:
        jobs = [Job(subject, default_bits(each.get("contract"), each), each) for each in settings]
    else:
        jobs = [Job(subject, size, each) for size, each in product(sizes, settings)]
    entries = (_entry(subject, find_chip(job.chip)) for job in jobs)
    return [job for job, x in zip(jobs, entries, strict=True) if x is None or job.bits in x.sizes]


def _table(jobs: Sequence[Job], rows: list[Row], given: list[str]) -> "pandas.DataFrame":
    """The rows, with a column after "bits" for each setting. One that a kernel lacks is empty."""
    import pandas

    settings = [dict(job.settings) for job in jobs]
    chips = [job.chip for job in jobs]
    if "chip" in given or set(chips) != {find_chip(None).name}:
        settings = [each | {"chip": chip} for each, chip in zip(settings, chips, strict=True)]
    table = pandas.DataFrame(rows)
    table["kernel"] = _told_apart(jobs, rows, settings)
    columns = [name for name in dict.fromkeys(chain(given, *settings)) if name != "contract"]
    columns += ["contract"] * (len({each.get("contract") for each in settings} - {None}) > 1)
    for position, name in enumerate(columns, 2):
        cells = [_shown(each.get(name)) for each in settings]
        # The table has a column "mul" already, which counts that instruction.
        kind = " kernel" if name in ("mul", "sqr") else " option" * (name in table)
        column = pandas.Series(cells, dtype=object if None in cells else None)
        table.insert(position, name + kind, column)
    return table


def _told_apart(jobs: Sequence[Job], rows: list[Row], settings: list[dict[str, Any]]) -> list[str]:
    """The kernels' names. Of two that would have the same label, the second is "name (2)"."""
    alike: dict[object, list[Subject]] = {}
    ranks: dict[Subject, int] = {}
    for job, row, each in zip(jobs, rows, settings, strict=True):
        rivals = alike.setdefault((row["kernel"], job.bits, frozenset(each.items())), [])
        rivals += [job.subject] * (job.subject not in rivals)
        ranks[job.subject] = max(ranks.get(job.subject, 1), rivals.index(job.subject) + 1)
    return [
        f"{row['kernel']}{f' ({ranks[job.subject]})' * (ranks[job.subject] > 1)}"
        for job, row in zip(jobs, rows, strict=True)
    ]


def _shown(value: Any) -> Any:
    """A kernel or a function by its name, and anything else as it is."""
    return getattr(value, "name", getattr(value, "__name__", value))
