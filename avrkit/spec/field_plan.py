"""`FieldPlan`: what the field generator chose for a modulus, what it rejected, and why."""

from dataclasses import dataclass
from typing import NamedTuple

from avrkit.results import Result
from avrkit.spec.forms import conversion_factor


class Option(NamedTuple):
    """One way to reduce a product, at one shift."""

    method: str
    shift: int
    cycles: int | None  # Of `field_mul`; for a rejected one, of its draft, if one was made.
    reason: str


@dataclass(frozen=True, repr=False)
class FieldPlan(Result):
    """What `avrkit.field_plan` returns. Cycles are those of the ATmega128."""

    PUBLIC = (
        *("bits", "conversion_factor", "cycles", "method", "modulus", "product", "reason"),
        *("rejected", "shape", "shift"),
    )

    bits: int
    modulus: int
    shape: str
    product: str  # How the factors are multiplied.
    method: str
    shift: int
    cycles: int
    reason: str
    rejected: tuple[Option, ...]  # The fastest first.

    @property
    def conversion_factor(self) -> int:
        """`field_mul` by this brings a number into the field's form; by 1, it brings one out."""
        return conversion_factor(self.modulus, self.shift)

    def __repr__(self) -> str:
        return f"<FieldPlan: {self.method} at shift {self.shift}, {self.cycles} cycles>"
