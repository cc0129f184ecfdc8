"""Putting a label beside its point, clear of other labels, dots and lines."""

from collections.abc import Iterator
from itertools import pairwise, product
from math import cos, dist, pi, sin

from avrkit.show.figures.drawing.palette import FAINT_INK, INK
from avrkit.show.figures.drawing.scene import Anchor, Dots, Label, Paths, Point, Scene
from avrkit.show.figures.drawing.text import SMALL_SIZE

Box = tuple[float, float, float, float]

_DISTANCES = (10, 24, 40, 60, 84, 112)
_EIGHTHS = (0, 4, 7, 1, 5, 3, 6, 2)  # Of a turn, clockwise from the right, best first.


def overlap(one: Box, other: Box) -> bool:
    return one[0] < other[1] and other[0] < one[1] and one[2] < other[3] and other[2] < one[3]


def place(scene: Scene, point: Point, text: str, colour: str = INK, reach: float = 120) -> bool:
    """Add the label, with a line to it if it lies far. Says whether there was room in `reach`."""
    origin, solid = scene.pixel(point), list(_solid(scene))
    taken = [*solid, *_lines(scene)]
    # The line to a label crosses other lines only if it must.
    for avoided, distance in product((taken, solid), (x for x in _DISTANCES if x <= reach)):
        for eighth in _EIGHTHS:
            dx, dy = round(cos(eighth * pi / 4), 3), round(sin(eighth * pi / 4), 3)
            anchor: Anchor = "start" if dx > 0 else "end" if dx < 0 else "middle"
            out = distance + 4 * abs(dy)
            pixel = (origin[0] + dx * out, origin[1] + dy * out)
            label = Label(scene.point(pixel), text, colour, anchor, SMALL_SIZE)
            x0, x1, y0, y1 = label.box(pixel)
            box = (x0 - 2, x1 + 2, y0 - 2, y1 + 2)
            if x0 < 2 or x1 > scene.plot_width or y0 < 0 or y1 > scene.plot_height - 2:
                continue
            ends = [(origin[0] + dx * k, origin[1] + dy * k) for k in (8, distance - 2)]
            leader = list(_along(ends[0], ends[1]))[1:]
            if any(overlap(box, other) for other in taken) or any(
                overlap(step, other) for step in leader for other in avoided
            ):
                continue
            if distance > _DISTANCES[0]:
                scene.marks.append(Paths([list(map(scene.point, ends))], FAINT_INK, 0.7))
            scene.labels.append(label)
            return True
    return False


def _solid(scene: Scene) -> Iterator[Box]:
    for label in scene.labels:
        yield label.box(scene.pixel(label.at))
    for mark in scene.marks:
        if isinstance(mark, Dots):
            radius = mark.diameter / 2
            for x, y in map(scene.pixel, mark.points):
                yield x - radius, x + radius, y - radius, y + radius


def _lines(scene: Scene) -> Iterator[Box]:
    paths = [path for mark in scene.marks if isinstance(mark, Paths) for path in mark.paths]
    paths += [mark.points for mark in scene.marks if isinstance(mark, Dots) and mark.line]
    for path in paths:
        for start, stop in pairwise(map(scene.pixel, path)):
            yield from _along(start, stop)


def _along(start: Point, stop: Point) -> Iterator[Box]:
    steps = max(round(dist(start, stop) / 6), 1)
    for k in range(steps + 1):
        x, y = (a + (b - a) * k / steps for a, b in zip(start, stop, strict=True))
        yield x - 1.5, x + 1.5, y - 1.5, y + 1.5
