"""data/synthesis.csv: the stored results of synthesis, so that reading them needs no tool."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from statistics import median

from avrkit.targets.fpga.design import Design

_SETTINGS = ("kernel", "bits", "digit_bits", "clocks_per_product")


@dataclass(frozen=True)
class Synthesis:
    cells: int  # Each has a 4-input LUT, a flip-flop and a carry. The chip has 7,680.
    block_rams: int
    mhz_by_seed: tuple[float, ...]  # The seeds are those of placement.
    tools: str

    @property
    def mhz(self) -> float:
        return median(self.mhz_by_seed)


def stored_synthesis(design: Design) -> Synthesis | None:
    return _stored().get(_key(design))


def stored_tools() -> list[str]:
    return sorted({each.tools for each in _stored().values()})


def as_table(results: Mapping[Design, Synthesis]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*_SETTINGS, "cells", "block_rams", "mhz", "mhz_by_seed", "tools"])
    for design, each in results.items():
        rates = " ".join(map(str, each.mhz_by_seed))
        writer.writerow([*_key(design), each.cells, each.block_rams, each.mhz, rates, each.tools])
    return text.getvalue()


def _key(design: Design) -> tuple[str, ...]:
    settings = design.circuit.name, design.bits, design.digit_bits, design.clocks_per_product
    return tuple(map(str, settings))


@cache
def _stored() -> dict[tuple[str, ...], Synthesis]:
    text = files("avrkit.data").joinpath("synthesis.csv").read_text(encoding="utf-8")
    return {
        tuple(row[name] for name in _SETTINGS): Synthesis(
            int(row["cells"]),
            int(row["block_rams"]),
            tuple(map(float, row["mhz_by_seed"].split())),
            row["tools"],
        )
        for row in csv.DictReader(text.splitlines())
    }
