"""A run as the explorer tells it: every value that it wrote, and what each stands for."""

from dataclasses import dataclass

from avrkit.analysis.arithmetic.products import Products, products
from avrkit.analysis.values.dataflow import dataflow
from avrkit.analysis.values.meanings import Meaning, meanings
from avrkit.analysis.values.replay import Replay, replay
from avrkit.machine.events import Events
from avrkit.machine.outcome import Culprit


@dataclass(frozen=True)
class Story:
    events: Events
    products: Products
    replay: Replay
    meanings: list[Meaning]
    fault: Culprit | None


def story(events: Events, found: Products | None, fault: Culprit | None = None) -> Story:
    """Without `found`, only those products are named whose factors are the operands' limbs."""
    found, writes = found or products(events, ()), replay(dataflow(events))
    return Story(events, found, writes, meanings(writes, found), fault)
