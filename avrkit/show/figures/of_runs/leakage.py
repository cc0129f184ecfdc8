"""The leakage view: each run's operations in order, wrapped into lines as text is."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from math import ceil
from typing import NamedTuple

from avrkit.analysis.secrets.timeline import ADDITION, DOUBLING, Span, Timeline
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks, thinned
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Dots,
    Drawing,
    Label,
    Row,
    Scene,
    Shape,
    margin_for,
    plot_width,
)
from avrkit.show.figures.drawing.text import FONT_SIZE, SMALL_SIZE, counted, shortened, text_width

_MOST_LINES = 8
# A run takes another line for each so many cycles. On a curve, that is some twenty operations.
_LINE_CYCLES, _CURVE_LINE_CYCLES = 5000, 500_000
_SLICES = 220  # In a line: about three pixels each.
_HEADING, _LINE, _DIGITS = 44, 31, 14  # Pixels.
_SHORT, _TALL, _GAP = 10, 19, 1.8
# Each mark's colour, shape, size, name and distance below the base.
_MARKS: dict[str, tuple[str, Shape, int, str, int]] = {
    "branch": (palette.SECRET_BRANCH, "triangle", 6, "a branch on a secret", 4),
    "address": (palette.SECRET_ADDRESS, "square", 4, "an address from a secret", 9),
}

Box = tuple[float, float, float, float]


class Panel(NamedTuple):
    name: str
    timeline: Timeline
    is_binary_method: bool  # Whether an addition after a doubling means a one.


def scale(cycles: int, on_a_curve: bool) -> tuple[int, int]:
    """Given the longest run: the cycles in a line, and in a slice of it that has one mark."""
    lines = min(ceil(cycles / (_CURVE_LINE_CYCLES if on_a_curve else _LINE_CYCLES)), _MOST_LINES)
    length = ceil(cycles / lines * (1.05 if lines > 1 else 1))  # Lines break a little early.
    return length, ceil(length / _SLICES)


class _Lines:
    """One run, wrapped. y counts pixels downwards, and a line's boxes stand on its base."""

    def __init__(self, panel: Panel, length: int, top: int) -> None:
        self.top, self.starts = top, [0]
        spans, self.cycles = panel.timeline.spans, panel.timeline.cycles
        # A line breaks before a doubling if it can, and else between operations.
        breaks = [[s.cycle for s in spans if s.operation == DOUBLING], [s.cycle for s in spans]]
        while (end := self.starts[-1] + length) < self.cycles:
            near = (x for each in breaks for x in each[: bisect_right(each, end)][-1:])
            self.starts.append(next((x for x in near if end - x < length / 8), end))
        first, digits = top + _HEADING + _TALL, _DIGITS * panel.is_binary_method
        self.bases = [first + _LINE * k + digits * (k > 0) for k in range(len(self.starts))]
        self.bottom = self.bases[-1] + 14 + digits * (len(self.starts) == 1)

    def pieces(self, cycle: int, cycles: int) -> Iterator[tuple[int, int, int]]:
        """Where a stretch of time starts and stops in each of its lines, and that line's base."""
        k, end = bisect_right(self.starts, cycle) - 1, cycle + cycles
        for (start, stop), base in zip(
            pairwise([*self.starts[k:], self.cycles]), self.bases[k:], strict=True
        ):
            if start >= end:
                return
            yield max(cycle, start) - start, min(end, stop) - start, base


def draw_timelines(panels: Sequence[Panel], title: str, length: int, slice_cycles: int) -> Drawing:
    wrapped: list[_Lines] = []
    for panel in panels:
        wrapped.append(_Lines(panel, length, wrapped[-1].bottom if wrapped else 0))
    bottom = wrapped[-1].bottom
    ticks = [
        (base - _SHORT / 2, f"{start:,}")
        for lines in wrapped
        for start, base in zip(lines.starts, lines.bases, strict=True)
    ]
    y = Axis(bottom, 0, "cycle at which the line starts" if bottom > 190 else "cycle", ticks)
    width = plot_width(margin_for(y))
    verdicts = [_verdict(panel, panels) for panel in panels]
    scene = Scene(
        f"{title}: what the instructions give away",
        _subtitle(panels, slice_cycles),
        thinned(Axis(0, length, "cycles along the line", round_ticks(length)), width),
        y,
        bottom,
        margin_for(y),
        alt="A timeline of each run's operations, with a mark under each step that a secret "
        "steered. " + " ".join(f"{heading}. {verdict}." for heading, verdict in verdicts),
    )
    pixel = length / width
    for panel, lines, (heading, verdict) in zip(panels, wrapped, verdicts, strict=True):
        for text, down, ink, size in (
            (heading, 15, palette.INK, FONT_SIZE),
            (verdict, 31, palette.FAINT_INK, SMALL_SIZE),
        ):
            text = shortened(text, width, size)
            scene.labels.append(Label((0, lines.top + down), text, ink, "start", size))
        if panel.is_binary_method:
            scene.labels.extend(_digits(panel.timeline.spans, lines, pixel))
    scene.marks.extend(_operations(panels, wrapped, pixel))
    for kind, (colour, shape, size, legend, down) in _MARKS.items():
        marks = [
            ((x, base + down), f"{source}, at cycle {cycle}")
            for panel, lines in zip(panels, wrapped, strict=True)
            for cycle, source in panel.timeline.marks[kind]
            for x, _, base in lines.pieces(cycle, 1)
        ]
        if marks:
            points, hovers = zip(*marks, strict=True)
            scene.marks.append(Dots(points, [colour] * len(points), size, legend, hovers, shape))

    def rows() -> list[Row]:
        return [{"run": p.name, **vars(span)} for p in panels for span in p.timeline.spans]

    return Drawing(scene, rows)


def _subtitle(panels: Sequence[Panel], slice_cycles: int) -> str:
    text = "Read each run as text, a line at a time."
    if any(panel.is_binary_method for panel in panels):
        text += (
            " In double-and-add, after the leading 1, a doubling alone is a 0 and one with an "
            "addition is a 1. Its first line is read for you."
        )
    if any(panel.timeline.lines for panel in panels):
        text += f" Marks within {slice_cycles:,} cycles may be merged." * (slice_cycles > 1)
        text += " After a marked branch, what is unmarked may depend on the secret too."
    return text


def _operations(
    panels: Sequence[Panel], wrapped: Sequence[_Lines], pixel: float
) -> Iterator[Boxes]:
    whole = (piece for lines in wrapped for piece in lines.pieces(0, lines.cycles))
    yield Boxes([(x0, x1, base - 3, base) for x0, x1, base in whole], palette.RULE, "other code")
    colours = _colours(panels, pixel)
    boxes: dict[str, list[tuple[Box, str]]] = {name: [] for name in colours}
    for panel, lines in zip(panels, wrapped, strict=True):
        for span in (span for span in panel.timeline.spans if span.operation in colours):
            height = _TALL if span.operation == ADDITION else _SHORT
            hover = f"{span.operation}: {span.cycles} cycles, from {span.cycle}"
            for x0, x1, base in lines.pieces(span.cycle, span.cycles):
                left, right = x0 // pixel * pixel, x1 // pixel * pixel
                if x1 - x0 >= 6 * pixel:
                    left, right = x0, x1 - _GAP * pixel
                if left < right:  # So no line has more boxes than pixels.
                    boxes[span.operation].append(((left, right, base - height, base), hover))
    for name, found in boxes.items():
        if found:
            shapes, hovers = zip(*found, strict=True)
            yield Boxes(shapes, colours[name], shortened(name, 200), hovers)


def _colours(panels: Sequence[Panel], pixel: float) -> dict[str, str]:
    """Slivers stay grey unless they fill much of a run: rounding would make them look uneven."""
    shares: dict[str, float] = {}
    fixed = {DOUBLING: palette.POINT_DOUBLING, ADDITION: palette.POINT_ADDITION}
    for _, timeline, _ in panels:
        lengths: dict[str, list[int]] = {}
        for span in timeline.spans:
            lengths.setdefault(span.operation, []).append(span.cycles)
        for name, each in lengths.items():
            share = sum(each) / timeline.cycles
            if name not in fixed and share >= (0.03 if max(each) >= 4 * pixel else 0.2):
                shares[name] = max(share, shares.get(name, 0))
    others = sorted(shares, key=lambda name: -shares[name])
    return fixed | dict(zip(others, palette.OPERATIONS, strict=False))


def _digits(spans: Sequence[Span], lines: _Lines, pixel: float) -> Iterator[Label]:
    """Under each doubling of the first line, whether an addition comes next."""
    steps = [span for span in spans if span.operation in (DOUBLING, ADDITION)]
    for span, after in zip_longest(steps, steps[1:]):
        x0, x1, base = next(lines.pieces(span.cycle, span.cycles))
        has_room = (x1 - x0) / pixel >= text_width("0", SMALL_SIZE)
        if span.operation == DOUBLING and base == lines.bases[0] and has_room:
            digit = "1" if after and after.operation == ADDITION else "0"
            yield Label(((x0 + x1) // 2, base + 16), digit, palette.INK, size=SMALL_SIZE)


def _verdict(panel: Panel, panels: Sequence[Panel]) -> tuple[str, str]:
    timeline = panel.timeline
    heading = f"{panel.name}: {timeline.cycles:,} cycles"
    twin = next(other for other in panels if other.timeline.digest == timeline.digest)
    if twin is not panel:
        heading += f", step for step the same as {twin.name}"
    if not timeline.lines:
        return heading, "No branch or address depends on a secret"
    branches = sum(span.secret_branches for span in timeline.spans)
    addresses = sum(span.secret_addresses for span in timeline.spans)
    counts = [f"{branches:,} {'branch' if branches == 1 else 'branches'}"] * bool(branches)
    counts += [f"{addresses:,} {'address' if addresses == 1 else 'addresses'}"] * bool(addresses)
    files: dict[str, list[str]] = {}
    for source in timeline.lines:
        file, _, number = source.rpartition(":")
        files.setdefault(file, []).append(number)
    places = (
        f"{file}:{', '.join(numbers)}"
        if len(numbers) <= 3
        else f"{counted(len(numbers), 'line')} of {file or 'code'}"
        for file, numbers in files.items()
    )
    return heading, f"Secrets steer {' and '.join(counts)}: {'; '.join(places)}"
