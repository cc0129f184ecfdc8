"""Finds the best rival of each of our fastest kernels, for docs/records.md."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from avrkit.api.load import catalogue
from avrkit.api.published import Published, published_tables

Measured = Mapping[tuple[str, int], Mapping[str, str]]

# Our fastest kernel for each job. Its rivals are the figures for any kernel with its contract.
JOBS = {
    "karatsuba": "multiply",
    "sqr_karatsuba": "square",
    "p192_mul": "P-192 multiply",
    "p192_rsr_mul": "P-192 multiply, RSR",
    "p192_rsr_sqr": "P-192 square, RSR",
    "opf_mul_unrolled": "OPF multiply",
    "opf_sqr_unrolled": "OPF square",
}


@dataclass(frozen=True)
class Contest:
    """One of our kernels against one rival. `ours` is counted as the rival's figure is."""

    kernel: str
    bits: int
    ours: int
    rival: Published

    @property
    def lead(self) -> float:
        """The cycles by which we are faster; negative if the rival is."""
        return self.rival.value - self.ours


def read_measured(path: Path) -> Measured:
    with path.open(encoding="utf-8") as file:
        return {(row["kernel"], int(row["bits"])): row for row in csv.DictReader(file)}


def contests(measured: Measured) -> Iterator[Contest]:
    """Each job at each size against each rival, except code that gives wrong results."""
    contracts = {name: kernel.contract for name, kernel in catalogue().items()}
    rivals = [
        row
        for table in published_tables().values()
        for row in table
        if row.kernel and row.quantity == "cycles" and not row.erratum.startswith("Wrong")
        if not row.chip
    ]
    for name in JOBS:
        for bits in sorted(bits for kernel, bits in measured if kernel == name):
            for rival in rivals:
                if (contracts[rival.kernel], rival.bits) == (contracts[name], bits):
                    yield Contest(name, bits, int(measured[name, bits][rival.our_column]), rival)


def hardest(candidates: Iterable[Contest]) -> list[Contest]:
    """For each job and size, the contest in which our lead is smallest."""
    groups: dict[tuple[str, int], list[Contest]] = {}
    for contest in candidates:
        groups.setdefault((contest.kernel, contest.bits), []).append(contest)
    return [min(group, key=lambda contest: contest.lead) for group in groups.values()]
