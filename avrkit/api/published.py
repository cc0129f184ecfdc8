"""The figures that others have published, and ours beside them: `compare` and `reproduce`."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import find_kernel, load
from avrkit.api.sweep import measure
from avrkit.errors import InputError, unknown
from avrkit.spec.look_ahead import look_ahead_model
from avrkit.spec.numbers import Number
from avrkit.spec.primes import default_modulus
from avrkit.targets.avr.chips import ATMEGA128

if TYPE_CHECKING:
    import pandas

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
    )


def compare(*kernels: CompiledKernel) -> "pandas.DataFrame":
    """Each kernel's measured cycles, beside what was published for that method and size.

    If no source has that method, other methods for the same job stand there; if none has that
    size, the cells are empty. "compare with" names our column that counts as the source does.
    """
    import pandas

    if not kernels or not all(isinstance(kernel, CompiledKernel) for kernel in kernels):
        raise InputError("Give compare one or more kernels, each from avrkit.load(name, bits=...).")
    figures = [row for table in published_tables().values() for row in table]
    rows = []
    for kernel in kernels:
        ours = [kernel.name, kernel.bits, kernel.internals.cycles, kernel.internals.body]
        related = [
            row
            for row in figures
            if (row.kernel, row.bits, row.quantity) == (kernel.name, kernel.bits, "cycles")
            and (
                row.options == kernel.internals.options or kernel.internals.entry.is_curve
            )  # Over any field.
        ]
        closest = [row for row in related if row.match == "method"] or related
        theirs = [[row.value, row.convention, row.citation, row.method] for row in closest]
        rows += [ours + row for row in theirs or [[None, "", "", ""]]]
    columns = ["kernel", "bits", "cycles", "body", "published", "compare with", "source", "method"]
    return pandas.DataFrame(rows, columns=columns).astype({"published": "Int64"})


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
                kernels[key] = load(figure.kernel, figure.bits, chip=None, **figure.options)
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
