"""Cycles against flash, with the kernels that no other beats at both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import axis_over, is_wide, thinned
from avrkit.show.figures.drawing.placing import place
from avrkit.show.figures.drawing.scene import (
    Dots,
    Drawing,
    Paths,
    Point,
    Scene,
    margin_for,
    plot_width,
)


class Cost(NamedTuple):
    kernel: str
    bits: int
    flash: int
    cycles: int

    @property
    def point(self) -> Point:
        return self.flash, self.cycles

    def beats(self, other: "Cost") -> bool:
        is_no_worse = self.flash <= other.flash and self.cycles <= other.cycles
        return self.bits == other.bits and is_no_worse and self.point != other.point


def draw_tradeoff(costs: Sequence[Cost]) -> Drawing:
    flashes, cycles = [cost.flash for cost in costs], [cost.cycles for cost in costs]
    x = axis_over(flashes, "flash (bytes)", is_wide(flashes, 6), from_zero=True)
    y = axis_over(cycles, "cycles", is_wide(cycles, 4))
    front = [cost for cost in costs if not any(other.beats(cost) for other in costs)]
    front.sort(key=lambda cost: cost.flash)
    sizes = sorted({cost.bits for cost in costs})
    texts = {c: f"{c.kernel}, {c.bits} bits: {c.cycles:,} cycles, {c.flash:,} bytes" for c in costs}
    scene = Scene(
        "Cycles against flash" + f", {sizes[0]} bits" * (len(sizes) == 1),
        "Lower is faster, and further left is smaller."
        + " A line joins each kernel's sizes." * (len(sizes) > 1),
        thinned(x, plot_width(margin_for(y))),
        y,
        380,
        margin_for(y),
        alt="A dot for each kernel. None of its size beats these at both: "
        f"{'; '.join(texts[cost] for cost in front)}.",
    )
    if len(sizes) == 1:
        steps: list[Point] = [(front[0].flash, y.stop)]
        for cost, edge in zip(front, [*(c.flash for c in front[1:]), x.stop], strict=True):
            steps += [cost.point, (edge, cost.cycles)]
        name = "the fewest cycles within that much flash"
        scene.marks.append(Paths([steps], palette.FAINT_INK, name=name, dashed=True))

    looks = palette.looks(list(dict.fromkeys(cost.kernel for cost in costs)))
    first = len(scene.marks)
    for kernel, (colour, shape) in looks.items():
        own = sorted(cost for cost in costs if cost.kernel == kernel)
        points, hover = [cost.point for cost in own], [texts[cost] for cost in own]
        line = 1.2 * (len(own) > 1)
        scene.marks.append(Dots(points, [colour] * len(own), 9, kernel, hover, shape, line))
    for cost in sorted(costs, key=lambda cost: cost not in front):
        if len(sizes) > 1:
            own_sizes = [other.bits for other in costs if other.kernel == cost.kernel]
            if cost.bits in (min(own_sizes), max(own_sizes)):
                place(scene, cost.point, f"{cost.bits} bits", palette.FAINT_INK, reach=24)
        elif place(scene, cost.point, cost.kernel):  # Then the legend need not name it.
            k = first + list(looks).index(cost.kernel)
            scene.marks[k] = replace(scene.marks[k], name="")
    return Drawing(scene, [cost._asdict() | {"unbeaten": cost in front} for cost in costs])
