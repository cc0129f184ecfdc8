"""A picture as data: marks on a pair of axes. `svg` and `interactive` each draw it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Point = tuple[float, float]

FONT = "Helvetica, Arial, sans-serif"
FONT_SIZE = 12
TITLE_SIZE = 15
WIDTH = 760  # Pixels: fits a notebook beside JupyterLab's file browser.
RIGHT_MARGIN, TOP_MARGIN, SUBTITLE_Y = 20, 58, 38
AXIS_HEIGHT, LEGEND_ROW_HEIGHT = 48, 20


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """A generous guess, in pixels, since the reader's fonts are unknown."""
    return 0.56 * size * len(text)


@dataclass(frozen=True)
class Axis:
    start: float  # At the left or the bottom. It may exceed `stop`.
    stop: float
    title: str = ""
    ticks: Sequence[tuple[float, str]] = ()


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


@dataclass(frozen=True)
class Dots:
    points: Sequence[Point]
    colours: Sequence[str]
    diameter: float
    name: str = ""
    hover: Sequence[str] = ()


@dataclass(frozen=True)
class Label:
    at: Point
    text: str
    colour: str
    anchor: Literal["start", "middle", "end"] = "middle"
    size: float = FONT_SIZE
    upright: bool = False  # Reading upwards from `at`.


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

    @property
    def description(self) -> str:
        return f"{self.title}. {self.subtitle}"

    @property
    def plot_width(self) -> int:
        return plot_width(self.left_margin)

    @property
    def legend(self) -> list[list[tuple[float, Mark]]]:
        """The named marks in rows, each with its distance from the left edge."""
        rows: list[list[tuple[float, Mark]]] = []
        x = float(WIDTH)
        for mark in self.marks:
            if mark.name:
                needed = text_width(mark.name) + 38  # plotly pads its entries this much.
                if x + needed > WIDTH:
                    rows.append([])
                    x = RIGHT_MARGIN
                rows[-1].append((x, mark))
                x += needed
        return rows

    @property
    def bottom_margin(self) -> int:
        return AXIS_HEIGHT + LEGEND_ROW_HEIGHT * len(self.legend) + 10

    @property
    def height(self) -> int:
        return TOP_MARGIN + self.plot_height + self.bottom_margin


def plot_width(left_margin: int) -> int:
    return WIDTH - left_margin - RIGHT_MARGIN


def round_ticks(stop: int, most: int = 8) -> list[tuple[float, str]]:
    """Ticks from 0 to `stop`, at a step of 1, 2 or 5 times a power of ten."""
    steps = (digit * 10**power for power in range(12) for digit in (1, 2, 5))
    step = next(step for step in steps if stop <= step * most)
    return [(value, f"{value:,}") for value in range(0, stop + 1, step)]
