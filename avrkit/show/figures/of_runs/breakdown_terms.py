"""How a program's cycles, or a circuit's clocks, are named and coloured in a breakdown."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from avrkit.analysis.circuit import ClockBreakdown
from avrkit.analysis.costs.cycles import Breakdown
from avrkit.show.figures.drawing import palette

AnyBreakdown = Breakdown | ClockBreakdown


class Terms(NamedTuple):
    unit: str
    span: str  # Which of them are counted.
    classes: str  # What they are divided by.
    colours: Mapping[Any, str]  # Of each class.


def terms_of(breakdown: AnyBreakdown) -> Terms:
    if isinstance(breakdown, ClockBreakdown):
        return Terms(
            "clocks", "while the circuit is busy", "what the multiplier does", palette.USES
        )
    span = f"from the first instruction through {breakdown.chip.convention.return_mnemonic}"
    return Terms("cycles", span, "class of instruction", palette.GROUPS)
