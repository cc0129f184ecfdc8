"""The MSP430's measured table, and the tables of docs/msp430_kernels.md that are made from it."""

import csv
import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import avrkit
from avrkit.analysis.costs.cycles import breakdown
from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import catalogue
from avrkit.api.published import published_tables
from avrkit.targets.msp430.chips import MSP430F1611, MSP430F5529

FILE = Path(__file__).resolve().parents[1] / "data/measured_msp430.csv"
KERNELS = catalogue(MSP430F1611)
BITS = (160, 192, 224, 256)
MACHINES = {
    "F1611": (MSP430F1611.name, 16),
    "F5529, 16": (MSP430F5529.name, 16),
    "F5529, 32": (MSP430F5529.name, 32),
}
SPARSE = (
    (160, "2^160-2^31-1"),
    (192, "2^192-2^64-1"),
    (224, "2^224-2^96+1"),
    (256, "2^256-2^224+2^192+2^96-1"),
    (256, "2^255-19"),
)


class Case(NamedTuple):
    kernel: str
    bits: int
    chip: str
    multiplier: int
    modulus: str = ""

    def load(self) -> CompiledKernel:
        given = {"modulus": self.modulus} if self.modulus else {}
        return avrkit.load(
            self.kernel, self.bits, chip=self.chip, multiplier=self.multiplier, **given
        )


class Costs(NamedTuple):
    cycles: int
    reduction: int  # The cycles outside the phase "product", if it has one.
    flash: int
    stack: int


Measured = Mapping[Case, Costs]
CASES = [
    *(Case(x, bits, *machine) for x in KERNELS for bits in BITS for machine in MACHINES.values()),
    *(Case("field_mul", bits, *machine, p) for bits, p in SPARSE for machine in MACHINES.values()),
]


def costs(kernel: CompiledKernel) -> Costs:
    call = kernel.internals.sample
    product = breakdown(call.profile).phases.get("product")
    reduction = call.cycles - product.total() if product else 0
    return Costs(call.cycles, reduction, kernel.flash_bytes, call.stack_bytes)


def measured_rows() -> list[dict[str, object]]:
    return [case._asdict() | costs(case.load())._asdict() for case in CASES]


def read_measured() -> Measured:
    _, *rows = csv.reader(FILE.read_text(encoding="utf-8").splitlines())
    return {
        Case(name, int(bits), chip, int(multiplier), modulus): Costs(*map(int, rest))
        for name, bits, chip, multiplier, modulus, *rest in rows
    }


def beside_the_survey(measured: Measured) -> Iterator[tuple[str, int, str, float, int]]:
    """Each figure of Tables 4 and 5: its method and size, our kernel, their cycles and ours."""
    for row in (*published_tables()["seo2014_table4"], *published_tables()["seo2014_table5"]):
        assert row.bits
        widest = MSP430F5529.multiplier_bits if row.chip == MSP430F5529.name else 16
        multiplier = int(row.options.get("multiplier", widest))
        case = Case(row.kernel, row.bits, row.chip, multiplier, str(row.options.get("modulus", "")))
        ours = getattr(measured[case], row.our_column)
        yield row.method, row.bits, f"`{row.kernel}`", row.value, ours


def _cycles(measured: Measured) -> Iterator[list[object]]:
    ends = BITS[0], BITS[-1]
    yield ["kernel", *(f"{label}: {bits} bits" for label in MACHINES for bits in ends)]
    for name, kernel in KERNELS.items():
        assert not isinstance(kernel.source, Path)
        file = Path(inspect.getfile(kernel.source))
        yield [
            f"[`{name}`](../kernels/msp430/{file.parent.name}/{file.name})",
            *(measured[Case(name, n, *each)].cycles for each in MACHINES.values() for n in ends),
        ]


def _moduli(measured: Measured) -> Iterator[list[object]]:
    yield ["bits", "modulus", *MACHINES]
    rows = [
        *(("field_mul", bits, "", "dense") for bits in (160, 256)),
        *(("field_mul", bits, p, f"`{p}`") for bits, p in SPARSE),
        *(("opf_mul_unrolled", bits, "", "OPF") for bits in (160, 256)),
    ]
    for name, bits, p, label in sorted(rows, key=lambda row: row[1]):
        found = (measured[Case(name, bits, *machine, p)] for machine in MACHINES.values())
        yield [bits, label, *(f"{each.cycles} ({each.reduction})" for each in found)]


def _change(measured: Measured, *pairs: tuple[str, str]) -> Iterator[list[object]]:
    yield ["at 160 bits", "against", *MACHINES]
    for pair in pairs:
        each = ([measured[Case(x, 160, *on)].cycles for x in pair] for on in MACHINES.values())
        yield [*(f"`{name}`" for name in pair), *(f"{new / old - 1:+.0%}" for new, old in each)]


def page_tables() -> dict[str, Iterable[Sequence[object]]]:
    measured = read_measured()
    return {
        "cycles": _cycles(measured),
        "survey": [("source", "bits", "kernel", "theirs", "ours"), *beside_the_survey(measured)],
        "caching": _change(
            measured,
            ("operand_caching", "product_scanning"),
            ("consecutive_operand_caching", "product_scanning"),
            ("operand_scanning", "product_scanning"),
        ),
        "squaring": _change(measured, ("sqr_sliding_block", "sqr_lazy_doubling")),
        "opf": _change(
            measured, ("opf_mul_unrolled", "field_mul"), ("opf_sqr_unrolled", "field_sqr")
        ),
        "moduli": _moduli(measured),
    }
