"""A scene laid out in pixels, with its heading, axes and legend. `svg` and `pdf` paint this."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from avrkit.show.figures.drawing import scene as sizes
from avrkit.show.figures.drawing.palette import FAINT_INK, GRID, INK, PAPER
from avrkit.show.figures.drawing.scene import Boxes, Dots, Label, Mark, Paths, Point, Scene
from avrkit.show.figures.drawing.text import SMALL_SIZE, shortened

RING_WIDTH = 1.6
DASHES = (5, 3)
SQUARE_SIDE = 0.88  # Of the diameter, so that a square looks as large as a circle.
_CORNERS = {
    "diamond": ((0, -0.65), (0.65, 0), (0, 0.65), (-0.65, 0)),
    "triangle": ((0, -0.66), (0.6, 0.4), (-0.6, 0.4)),
}


def page(scene: Scene) -> Iterator[Mark | Label]:
    """Everything to paint, in order. Its dots are circles, squares or rings, and have no line."""
    left, top = scene.left_margin, scene.top_margin

    def pixel(point: Point) -> Point:
        x, y = scene.pixel(point)
        return left + x, top + y

    yield Boxes([(0, scene.width, 0, scene.height)], PAPER)
    for y, text, size in scene.heading:
        ink = INK if size == sizes.TITLE_SIZE else FAINT_INK
        yield Label((sizes.RIGHT_MARGIN, y), text, ink, "start", size)
    yield from _axes(scene, pixel)
    for mark in sorted(scene.marks, key=lambda mark: not isinstance(mark, Boxes)):
        yield from _plain(_moved(mark, pixel))
    bottom = top + scene.plot_height
    ticks = [pixel((value, scene.y.start))[0] for value, _ in scene.x.ticks]
    line = [(left, bottom), (left + scene.plot_width, bottom)]
    yield Paths([line, *([(x, bottom), (x, bottom + 4)] for x in ticks)], FAINT_INK)
    for label in scene.labels:
        yield replace(label, at=pixel(label.at))
    yield from _legend(scene)


def _moved(mark: Mark, pixel: Callable[[Point], Point]) -> Mark:
    if isinstance(mark, Boxes):
        corners = ((pixel((x0, y0)), pixel((x1, y1))) for x0, x1, y0, y1 in mark.boxes)
        return replace(mark, boxes=[(x0, x1, y0, y1) for (x0, y0), (x1, y1) in corners])
    if isinstance(mark, Paths):
        return replace(mark, paths=[list(map(pixel, path)) for path in mark.paths])
    return replace(mark, points=list(map(pixel, mark.points)))


def _plain(mark: Mark) -> Iterator[Mark]:
    """Dots become a mark for each colour."""
    if not isinstance(mark, Dots):
        yield mark
        return
    if mark.line:
        yield Paths([mark.points], mark.colours[0], mark.line)
    alike: dict[str, list[Point]] = {}
    for point, colour in zip(mark.points, mark.colours, strict=True):
        alike.setdefault(colour, []).append(point)
    for colour, points in alike.items():
        if corners := _CORNERS.get(mark.shape):
            size = mark.diameter
            shapes = [[(x + dx * size, y + dy * size) for dx, dy in corners] for x, y in points]
            yield Paths(shapes, colour, 0, colour)
        else:
            yield Dots(points, [colour], mark.diameter, shape=mark.shape)


def _axes(scene: Scene, pixel: Callable[[Point], Point]) -> Iterator[Mark | Label]:
    x, y = scene.x, scene.y
    (left, bottom), (right, top) = pixel((x.start, y.start)), pixel((x.stop, y.stop))
    grid = []
    for value, text in x.ticks:
        across = pixel((value, y.start))[0]
        grid += [[(across, top), (across, bottom)]] * x.grid
        yield Label((across, bottom + 14), text, INK, size=SMALL_SIZE)
    for value, text in y.ticks:
        down, lines = pixel((x.start, value))[1], text.split("\n")
        grid += [[(left, down), (right, down)]] * y.grid
        for k, line in enumerate(lines):
            offset = (k - (len(lines) - 1) / 2) * SMALL_SIZE * 1.15
            yield Label((left - 6, down + offset), line, INK, "end", SMALL_SIZE)
    if grid:
        yield Paths(grid, GRID)
    if x.title:
        yield Label(((left + right) / 2, bottom + 34), x.title, INK)
    if y.title:
        yield Label((sizes.RIGHT_MARGIN + 2, (top + bottom) / 2), y.title, INK, upright=True)


def _legend(scene: Scene) -> Iterator[Mark | Label]:
    top = scene.top_margin + scene.plot_height + sizes.AXIS_HEIGHT
    for row, entries in enumerate(scene.legend):
        y = top + sizes.LEGEND_ROW_HEIGHT * (row + 0.5)
        for x, mark in entries:
            line = [(x, y), (x + 22, y)]
            square = [(x + 5, y - 6), (x + 17, y - 6), (x + 17, y + 6), (x + 5, y + 6)]
            if isinstance(mark, Dots):
                if mark.line:
                    yield Paths([line], mark.colours[0], mark.line)
                size = min(max(mark.diameter, 4), 11)
                yield from _plain(Dots([(x + 11, y)], mark.colours[:1], size, shape=mark.shape))
            elif isinstance(mark, Boxes):
                yield Paths([square], mark.colour, 0, mark.colour)
            else:
                yield replace(mark, paths=[square if mark.fill else line])
            yield Label((x + 28, y), shortened(mark.name, scene.width - x - 32), INK, "start")
