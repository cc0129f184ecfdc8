"""The figures that others have published, and which of our measurements each may be set beside."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from avrkit.targets.avr.chips import CLOCK_HZ

_CYCLES_PER_UNIT = {"cycles": 1, "million cycles": 10**6, "seconds at 7.3728 MHz": CLOCK_HZ}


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
