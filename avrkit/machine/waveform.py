"""`Waveform`: what a circuit did in each clock. It is to a circuit what events are to a program."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from avrkit.machine.chip import Chip


class Use(StrEnum):
    """How a clock is spent, as the digit multiplier sees it."""

    MULTIPLYING = "multiplying"
    ADDING = "a step with no product"
    WAITING = "waiting"


class Clock(NamedTuple):
    phase: str
    use: Use
    factors: tuple[int, int] | None  # The digit multiplier's inputs, in a product's first clock.
    adding: str  # The phase of the step that is in the adder, or "".
    accesses: tuple[str, ...]  # The ports in use, such as "left memory reads".


@dataclass(frozen=True)
class Waveform:
    """One modular multiplication, from the clock after `start` until the circuit is idle again."""

    chip: Chip  # Its limb is the circuit's digit.
    digits: dict[str, list[int]]  # Of a, b, p and the quotient q, as the memories hold them.
    phases: Sequence[str]  # All that the circuit has, in the method's order.
    ports: Sequence[str]  # Likewise, of its memories.
    clocks: Sequence[Clock]

    @property
    def products(self) -> list[tuple[int, Clock]]:
        """The first clock of each digit product, with its number."""
        return [(k, clock) for k, clock in enumerate(self.clocks) if clock.factors]
