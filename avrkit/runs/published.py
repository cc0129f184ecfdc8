"""The figures that others have published, and which of our measurements each may be set beside."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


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
    options: dict[str, int]
    match: str
    erratum: str

    @property
    def our_column(self) -> str:
        """The column of the measured table that counts as this figure does."""
        return self.convention.split()[0] if self.quantity == "cycles" else self.quantity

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
        options={name: int(value) for name, value in (each.split("=") for each in options)},
        match=cells["match"],
        erratum=cells["erratum"],
    )
