"""The figures that others have published, and ours beside them: `compare` and `reproduce`."""

import csv
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from avrkit.analysis.costs.cycles import breakdown
from avrkit.api.circuits.circuit import CompiledCircuit
from avrkit.api.circuits.ratios import montgomery_over_look_ahead
from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import catalogue, find_kernel, load
from avrkit.api.sweep import WRONG, is_wrong, measure
from avrkit.errors import BuildError, InputError, unknown
from avrkit.spec.look_ahead import look_ahead_model
from avrkit.spec.named_contracts import make_contract, same_job
from avrkit.spec.numbers import Number
from avrkit.spec.primes import default_modulus
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.chips import family, find_chip

if TYPE_CHECKING:
    import pandas

_COLUMNS = ("kernel", "bits", "cycles", "body", "published", "compare with", "source", "method")
_REDUCTION = "reduction"  # A convention: the whole call, less the phase that forms the product.
_CYCLES_PER_UNIT = {
    "cycles": 1,
    "million cycles": 10**6,
    "seconds at 7.3728 MHz": ATMEGA128.clock_hz,
}


@dataclass(frozen=True)
class Published:
    """A row of a file in data/published/. docs/measurements.md describes the columns."""

    source: str
    table: str
    method: str
    bits: int | None
    quantity: str
    value: float
    convention: str
    kernel: str
    options: dict[str, int | str]
    match: str
    erratum: str
    chip: str = ""  # Ours with the same timing, unless that is any AVR.

    @property
    def our_column(self) -> str:
        """The column of the measured table that counts as this figure does."""
        return self.convention.split()[0] if self.cycles_per_unit else self.quantity

    @property
    def cycles_per_unit(self) -> int | None:
        """How many cycles make one of its units, if it is a time."""
        return _CYCLES_PER_UNIT.get(self.quantity.split(",")[0])

    @property
    def citation(self) -> str:
        return ", ".join(filter(None, (self.source, self.table)))


@cache
def published_tables() -> dict[str, list[Published]]:
    folder = files("avrkit.data").joinpath("published")
    return {
        file.name.removesuffix(".csv"): [
            _row(cells) for cells in csv.DictReader(file.read_text(encoding="utf-8").splitlines())
        ]
        for file in sorted(folder.iterdir(), key=lambda file: file.name)
    }


def _row(cells: dict[str, str]) -> Published:
    kernel, *options = cells["kernel"].split() or [""]
    return Published(
        source=cells["source"],
        table=cells["table"],
        method=cells["method"],
        bits=int(cells["bits"]) if cells["bits"] else None,
        quantity=cells["quantity"],
        value=(float if "." in cells["value"] else int)(cells["value"]),
        convention=cells["convention"],
        kernel=kernel,
        options={
            name: int(value) if value.isdigit() else value
            for name, value in (each.split("=") for each in options)
        },
        match=cells["match"],
        erratum=cells["erratum"],
        chip=cells.get("chip", ""),
    )


def compare(*kernels: CompiledKernel) -> "pandas.DataFrame":
    """Each kernel's measured cycles, beside what was published for that method and size.

    If no source has that method, other methods for the same job stand there; if none has that
    size, the cells are empty. "compare with" names our column that counts as the source does.

    A kernel of your own stands beside every figure for its job, the fastest first. Further columns
    give our fastest kernel for that job, on the same chip.
    """
    import pandas

    if any(isinstance(kernel, CompiledCircuit) for kernel in kernels):
        raise InputError(
            "No source gives the clocks of one circuit. For the ratio of the two, see "
            "avrkit.reproduce('bluemel2005_fpga')."
        )
    if not kernels or not all(isinstance(kernel, CompiledKernel) for kernel in kernels):
        raise InputError(
            "Give compare one or more kernels, each from avrkit.load(name, bits=...), "
            "avrkit.build or avrkit.schedule. To give a list of them, write *list."
        )
    rows = []
    for kernel in kernels:
        inner = kernel.internals
        is_ours = catalogue(find_chip(kernel.chip)).get(inner.entry.name) is inner.entry
        measured = [kernel.name, kernel.bits, inner.cycles, inner.body]
        related = _for_method(kernel) if is_ours else _for_job(kernel)
        theirs = [[row.value, row.convention, row.citation, row.method] for row in related]
        best = {} if is_ours else _beside_our_best(kernel)
        chip = {"chip": kernel.chip} if {each.chip for each in kernels} != {ATMEGA128.name} else {}
        for row in theirs or [[None, "", "", ""]]:
            rows.append(dict(zip(_COLUMNS, measured + row, strict=True)) | best | chip)
    table = pandas.DataFrame(rows)
    counts = [name for name in ("published", "its cycles", "its body") if name in table]
    texts = {name: "" for name in ("our best", "note") if name in table}
    return table.fillna(texts).astype(dict.fromkeys(counts, "Int64"))


def _timings(kernel: CompiledKernel) -> list[Published]:
    """Those of whole routines, at its size and on a chip like its own."""
    chip = "" if family(find_chip(kernel.chip)) == "avr" else kernel.chip
    rows = (row for table in published_tables().values() for row in table)
    return [
        row
        for row in rows
        if (row.bits, row.quantity, row.chip) == (kernel.bits, "cycles", chip)
        and row.our_column != _REDUCTION
    ]


def _for_method(kernel: CompiledKernel) -> list[Published]:
    inner = kernel.internals
    default = "multiplier", getattr(find_chip(kernel.chip), "multiplier_bits", None)
    options = dict(inner.options.items() - {default})

    def has_options(row: Published) -> bool:
        if "modulus" in row.options:
            return _is_for_job(row, kernel)
        return row.options == options or inner.entry.is_curve  # A curve, over any field.

    related = [row for row in _timings(kernel) if row.kernel == kernel.name and has_options(row)]
    return [row for row in related if row.match == "method"] or related


def _for_job(kernel: CompiledKernel) -> list[Published]:
    """Leaves out code that gives wrong results."""
    rows = (row for row in _timings(kernel) if row.kernel and not row.erratum.startswith("Wrong"))
    return sorted((row for row in rows if _is_for_job(row, kernel)), key=lambda row: row.value)


def _is_for_job(row: Published, kernel: CompiledKernel) -> bool:
    contract = kernel.internals.contract
    name = find_kernel(row.kernel, find_chip(kernel.chip)).contract
    if modulus := row.options.get("modulus"):
        return make_contract(name, contract.bits, modulus=modulus).job == contract.job
    return same_job(name, contract) is not None


def _beside_our_best(kernel: CompiledKernel) -> dict[str, object]:
    """Our fastest in constant time. It has another shift only if none of ours has this one."""
    asked, chip = kernel.internals.contract, kernel.chip
    rivals = []
    for entry in catalogue(find_chip(chip)).values():
        is_possible = entry.constant_time and asked.bits in entry.sizes
        if is_possible and (contract := same_job(entry.contract, asked)):
            parameters = contract.field.parameters if contract.field else {}
            chosen = {key: x for key, x in parameters.items() if key in entry.parameters}
            with suppress(InputError, BuildError):  # It may not fit this chip.
                rivals.append(load(entry.name, asked.bits, chip=chip, **chosen).internals)
    found: dict[str, object] = {"our best": "", "its cycles": None, "its body": None}
    notes = [WRONG] * is_wrong(kernel) + ["variable time"] * (not kernel.internals.is_constant_time)
    if rivals:
        best = min(rivals, key=lambda each: (each.contract.shift != asked.shift, each.cycles))
        found = {"our best": best.name, "its cycles": best.cycles, "its body": best.body}
        if best.contract.shift != asked.shift:
            notes.append(f"our best has a shift of {best.contract.shift}, not {asked.shift}")
    return found | {"note": "; ".join(notes)}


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
            if figure.convention == "ratio":
                ours = round(montgomery_over_look_ahead(figure.bits), 3)
            else:
                if (key := f"{title} {figure.bits} {figure.chip}") not in kernels:
                    kernels[key] = load(
                        figure.kernel, figure.bits, chip=figure.chip or None, **figure.options
                    )
                ours = _measure_as(figure, kernels[key])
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
            | ({"chip": figure.chip} if figure.chip else {})
        )
    is_whole = all(
        isinstance(figure.value, int) for figure in published_tables()[table] if figure.kernel
    )
    kinds = {"bits": "Int64", "measured": "Int64" if is_whole else "Float64"}
    return pandas.DataFrame(rows).astype(kinds)


def _measure_as(figure: Published, kernel: CompiledKernel) -> float:
    """What `kernel` measures, counted as the figure is and in its unit."""
    if not figure.cycles_per_unit:
        return int(measure(kernel)[figure.our_column])
    cycles, body = kernel.internals.cycles, kernel.internals.body
    if figure.our_column == _REDUCTION:
        return cycles - breakdown(kernel.internals.sample.profile).phases["product"].total()
    return round({"cycles": cycles, "body": body}[figure.our_column] / figure.cycles_per_unit, 2)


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
        if bits in find_kernel("look_ahead").sizes:
            theirs, montgomery = (
                load(name, bits).internals.cycles for name in ("look_ahead", "mont_hfips")
            )
            row |= {"AVR predicted": predicted(bits, 32), "AVR measured": theirs / montgomery}
        rows.append(row)
    return pandas.DataFrame(rows).round(2)
