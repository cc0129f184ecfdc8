"""Modelled power against time, in a lane for each run, with the kernel's phases marked."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks, thinned
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Dots,
    Drawing,
    Label,
    Paths,
    Row,
    Scene,
    margin_for,
    plot_width,
)
from avrkit.show.figures.drawing.text import SMALL_SIZE, shortened, text_width

_LANE_HEIGHT, _HEADING_HEIGHT = 140, 38  # Pixels. A lane includes its heading.
_MOST_POINTS = 700


class Lane(NamedTuple):
    """The last three have an entry for each cycle."""

    name: str
    power: NDArray[np.float64]
    instructions: Sequence[str]
    phases: Sequence[str]


def draw_power(lanes: Sequence[Lane], title: str, model: str, noise: float) -> Drawing:
    longest = max(len(lane.power) for lane in lanes)
    merged = ceil(longest / _MOST_POINTS)
    means = [_means(lane.power, merged) for lane in lanes]
    low, high = min(0, *map(min, means)), max(1, *map(max, means))
    span = (high - low) * _LANE_HEIGHT / (_LANE_HEIGHT - _HEADING_HEIGHT)
    zeros = [span * k - low for k in reversed(range(len(lanes)))]
    ticks = [(zero + value, text) for zero in zeros for value, text in round_ticks(high, 4)]
    y = Axis(0, span * len(lanes), "modelled power (bits)", ticks)
    x = Axis(0, longest, "cycle", round_ticks(longest))
    scene = Scene(
        f"{title}: a model of its power",
        f"Simulated, not measured: the Hamming {model} of each value written or stored, plus "
        f"Gaussian noise with a standard deviation of {noise:g}."
        + f" A point is the mean of {merged} cycles."
        * (merged > 1),
        thinned(x, plot_width(margin_for(y))),
        y,
        _LANE_HEIGHT * len(lanes),
        margin_for(y),
        alt=" ".join(f"{lane.name}: {len(lane.power):,} cycles." for lane in lanes),
    )
    for lane, zero, power in zip(lanes, zeros, means, strict=True):
        _draw_phases(scene, lane, zero + low, zero + high)
        points = [(k * merged + 0.5, round(zero + each, 2)) for k, each in enumerate(power)]
        hover = [
            f"cycle {k * merged}: {each:.1f}\n{lane.instructions[k * merged]}"
            for k, each in enumerate(power)
        ]
        scene.marks.append(Paths([points], palette.MEASURED))
        scene.marks.append(Dots(points, [palette.MEASURED] * len(points), 1, hover=hover))
    return Drawing(scene, lambda: _rows(lanes))


def _means(power: NDArray[np.float64], merged: int) -> list[float]:
    starts = np.arange(0, len(power), merged)
    return list(map(float, np.add.reduceat(power, starts) / np.diff([*starts, len(power)])))


def _draw_phases(scene: Scene, lane: Lane, bottom: float, top: float) -> None:
    heading = shortened(f"{lane.name}: {len(lane.power):,} cycles", scene.plot_width)
    scene.labels.append(Label(scene.beside((0, top), 0, -24), heading, palette.INK, "start"))
    start, stripes = 0, []
    for k, (phase, cycles) in enumerate(groupby(lane.phases)):
        stop = start + len(list(cycles))
        stripes += [(start, stop, bottom, top)] * (k % 2)
        room = scene.plot_width * (stop - start) / scene.x.stop
        if phase and text_width(phase, SMALL_SIZE) + 4 <= room:
            at = scene.beside(((start + stop) / 2, top), 0, -8)
            scene.labels.append(Label(at, phase, palette.FAINT_INK, size=SMALL_SIZE))
        start = stop
    if stripes:
        scene.marks.append(Boxes(stripes, palette.WASH))


def _rows(lanes: Sequence[Lane]) -> list[Row]:
    return [
        {"run": name, "cycle": cycle, "power": power, "instruction": instruction, "phase": phase}
        for name, *columns in lanes
        for cycle, (power, instruction, phase) in enumerate(zip(*columns, strict=True))
    ]
