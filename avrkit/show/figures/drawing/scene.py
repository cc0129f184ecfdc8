"""A picture as data: marks on a pair of axes. `page` and `interactive` each lay it out."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field, replace
from math import log10
from typing import Literal, NamedTuple

from avrkit.show.figures.drawing.text import FONT_SIZE, SMALL_SIZE, text_width, wrapped

Point = tuple[float, float]
Shape = Literal["circle", "square", "diamond", "triangle", "ring"]
Anchor = Literal["start", "middle", "end"]

TITLE_SIZE = 15
SCREEN_WIDTH = 760  # Pixels: fits a notebook beside JupyterLab's file browser.
_page_width = ContextVar("page_width", default=SCREEN_WIDTH)
RIGHT_MARGIN = 20
AXIS_HEIGHT, LEGEND_ROW_HEIGHT = 48, 20


@dataclass(frozen=True)
class Axis:
    start: float  # At the left or the bottom. It may exceed `stop`.
    stop: float
    title: str = ""
    ticks: Sequence[tuple[float, str]] = ()
    log: bool = False
    grid: bool = False  # Whether a faint line crosses the plot at each tick.

    def scaled(self, value: float) -> float:
        return log10(value) if self.log else value

    def fraction(self, value: float) -> float:
        start, stop = self.scaled(self.start), self.scaled(self.stop)
        return (self.scaled(value) - start) / (stop - start)

    def value(self, fraction: float) -> float:
        if self.log:
            return float(self.start * (self.stop / self.start) ** fraction)
        return self.start + (self.stop - self.start) * fraction


@dataclass(frozen=True)
class Boxes:
    """Rectangles, as (x0, x1, y0, y1). A mark with a name has an entry in the legend."""

    boxes: Sequence[tuple[float, float, float, float]]
    colour: str
    name: str = ""
    hover: Sequence[str] = ()


@dataclass(frozen=True)
class Paths:
    """Lines; or, given a fill, closed shapes."""

    paths: Sequence[Sequence[Point]]
    colour: str
    width: float = 1
    fill: str = ""
    name: str = ""
    dashed: bool = False


@dataclass(frozen=True)
class Dots:
    points: Sequence[Point]
    colours: Sequence[str]
    diameter: float
    name: str = ""
    hover: Sequence[str] = ()
    shape: Shape = "circle"
    line: float = 0  # The width of a line that joins them, in the first one's colour.


@dataclass(frozen=True)
class Label:
    """One line, centred vertically on `at`. The digits after a ^ are raised."""

    at: Point
    text: str
    colour: str
    anchor: Anchor = "middle"
    size: float = FONT_SIZE
    upright: bool = False  # Reading upwards.

    def box(self, pixel: Point) -> tuple[float, float, float, float]:
        """The (x0, x1, y0, y1) that it covers when `at` falls on `pixel`."""
        (x, y), width, half = pixel, text_width(self.text, self.size), self.size / 2
        before = width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]
        if self.upright:
            return x - half, x + half, y + before - width, y + before
        return x - before, x - before + width, y - half, y + half


Mark = Boxes | Paths | Dots


@dataclass(frozen=True)
class Scene:
    """Marks are drawn in order, boxes first and labels last."""

    title: str
    subtitle: str
    x: Axis
    y: Axis
    plot_height: int
    left_margin: int
    marks: list[Mark] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    alt: str = ""  # What it shows, for a reader who cannot see it.
    has_heading: bool = True
    width: int = field(default_factory=_page_width.get)

    @property
    def description(self) -> str:
        return " ".join(filter(None, (f"{self.title}.", self.subtitle, self.alt)))

    @property
    def plot_width(self) -> int:
        return self.width - self.left_margin - RIGHT_MARGIN

    @property
    def heading(self) -> list[tuple[float, str, int]]:
        """The lines of the title and the subtitle: each one's y in pixels, its text and size."""
        lines, y = [], 8.0
        for text, size in ((self.title, TITLE_SIZE), (self.subtitle, FONT_SIZE)):
            for line in wrapped(text * self.has_heading, self.width - 2 * RIGHT_MARGIN, size):
                lines.append((y + (size + 5) / 2, line, size))
                y += size + 5
        return lines

    @property
    def top_margin(self) -> int:
        return round(max((y + 20 for y, _, _ in self.heading), default=12))

    @property
    def legend(self) -> list[list[tuple[float, Mark]]]:
        """The named marks in rows, each with its distance from the left edge.

        As in plotly: one row if they fit, and otherwise columns as wide as the widest.
        """
        named = [mark for mark in self.marks if mark.name]
        widths = [text_width(mark.name) + 46 for mark in named]
        room, across = self.width - 2 * RIGHT_MARGIN, max(len(named), 1)
        if sum(widths) > room:
            widths, across = [max(widths)] * len(named), max(int(room // max(widths)), 1)
        return [
            [(RIGHT_MARGIN + sum(widths[:k]), mark) for k, mark in enumerate(named[i : i + across])]
            for i in range(0, len(named), across)
        ]

    @property
    def bottom_margin(self) -> int:
        return AXIS_HEIGHT + LEGEND_ROW_HEIGHT * len(self.legend) + 10

    @property
    def height(self) -> int:
        return self.top_margin + self.plot_height + self.bottom_margin

    def without_heading(self) -> "Scene":
        return replace(self, has_heading=False)

    def pixel(self, point: Point) -> Point:
        """Where a point falls, from the top left corner of the plot."""
        across, up = self.x.fraction(point[0]), self.y.fraction(point[1])
        return across * self.plot_width, (1 - up) * self.plot_height

    def point(self, pixel: Point) -> Point:
        across, down = pixel[0] / self.plot_width, pixel[1] / self.plot_height
        return self.x.value(across), self.y.value(1 - down)

    def beside(self, point: Point, right: float = 0, down: float = 0) -> Point:
        """The point that lies some pixels away."""
        x, y = self.pixel(point)
        return self.point((x + right, y + down))

    def once(self, name: str) -> str:
        """`name` for the legend, unless an earlier mark has put it there."""
        return "" if any(mark.name == name for mark in self.marks) else name


def page_width() -> int:
    """Of the scene that is being drawn."""
    return _page_width.get()


def is_narrow() -> bool:
    """Whether the page is about one column of a paper, where a figure must leave something out."""
    return page_width() < 480


def plot_width(left_margin: int) -> int:
    return page_width() - left_margin - RIGHT_MARGIN


def margin_for(y: Axis) -> int:
    """The left margin that holds an axis's ticks and title."""
    widest = max((text_width(text, SMALL_SIZE) for _, text in y.ticks), default=0)
    return round(widest) + (42 if y.title else 26)


Row = Mapping[str, object]


class Drawing(NamedTuple):
    """What a drawing function returns: the picture, and the numbers in it."""

    scene: Scene
    rows: Sequence[Row] | Callable[[], Sequence[Row]]  # A function, where listing them takes long.


Draw = Callable[[], Drawing]


def drawn_at(width: int, draw: Draw) -> Drawing:
    """Drawn again for a page of another width, with type of the same size."""
    context = copy_context()
    context.run(_page_width.set, width)
    return context.run(draw)
