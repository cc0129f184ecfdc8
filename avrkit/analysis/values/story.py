"""A run as the explorer tells it: every value that it wrote, and what each stands for."""

from dataclasses import dataclass

from avrkit.analysis.arithmetic.products import Products, moved_products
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


def story(events: Events, products: Products | None, fault: Culprit | None = None) -> Story:
    """Without `products`, only those are named whose factors are plain limbs of the operands."""
    flow = dataflow(events)
    products, writes = products or moved_products(flow), replay(flow)
    return Story(events, products, writes, meanings(writes, products), fault)
