"""The cycle breakdown: bars that are split by instruction class and sum to the total."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks, rows_axis, thinned
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Drawing,
    Label,
    Scene,
    margin_for,
    plot_width,
)
from avrkit.show.figures.drawing.text import shortened, text_width
from avrkit.show.figures.of_runs.breakdown_terms import AnyBreakdown, terms_of

_ROW_HEIGHT = 28
_LABEL_SIZE = 11


class _Row(NamedTuple):
    name: str
    cycles: Counter[Any]  # By class. It is empty for a heading.


def draw_breakdown(kernels: Sequence[tuple[str, AnyBreakdown]], by_phase: bool) -> Drawing:
    """A bar for each kernel, or for each phase of each kernel."""
    rows: list[_Row] = []
    unit, span, classes, colours = terms_of(kernels[0][1])
    for name, breakdown in kernels:
        if not by_phase:
            rows.append(_Row(name, breakdown.cycles))
            continue
        if len(kernels) > 1:
            rows.append(_Row(f"{name}: {breakdown.total:,} {unit}", Counter()))
        rows += [_Row(*phase) for phase in breakdown.phases.items()]

    bars = [(y, row) for y, row in enumerate(rows) if row.cycles]
    y_axis = rows_axis([row.name * bool(row.cycles) for row in rows])
    margin = margin_for(y_axis)
    longest = max(row.cycles.total() for _, row in bars)
    pixels_per_cycle = (plot_width(margin) - text_width(f"{longest:,}") - 10) / longest
    x_axis = Axis(0, plot_width(margin) / pixels_per_cycle, unit, round_ticks(longest))
    subject = f"{kernels[0][0]}: where" if len(kernels) == 1 else "Where"
    total = f"{kernels[0][1].total:,} {unit}" if len(kernels) == 1 else unit.capitalize()
    scene = Scene(
        f"{subject} the {unit} go",
        f"{total} {span}, by {'phase and ' * by_phase}{classes}.",
        thinned(x_axis, plot_width(margin)),
        y_axis,
        len(rows) * _ROW_HEIGHT,
        margin,
        alt=f"Stacked bars. {'; '.join(_sentence(row, unit) for _, row in bars)}.",
    )

    ends = [0] * len(rows)
    for group, colour in colours.items():
        boxes, hover = [], []
        for y, row in bars:
            if cycles := row.cycles[group]:
                boxes.append((ends[y], ends[y] + cycles, y - 0.36, y + 0.36))
                hover.append(f"{group}: {cycles:,} {unit}, {cycles / row.cycles.total():.0%}")
                if text_width(f"{cycles:,}", _LABEL_SIZE) + 4 <= cycles * pixels_per_cycle:
                    at, ink = (ends[y] + cycles / 2, y), palette.ink_on(colour)
                    scene.labels.append(Label(at, f"{cycles:,}", ink, size=_LABEL_SIZE))
                ends[y] += cycles
        if boxes:
            scene.marks.append(Boxes(boxes, colour, str(group), hover))
    for y, row in enumerate(rows):
        text = f"{ends[y]:,}" if row.cycles else shortened(row.name, scene.plot_width)
        scene.labels.append(Label((ends[y] + 5 / pixels_per_cycle, y), text, palette.INK, "start"))
    data = [
        {"kernel": name, "phase": phase, "class": str(group), "cycles": cycles[group]}
        for name, breakdown in kernels
        for phase, cycles in (breakdown.phases if by_phase else {"all": breakdown.cycles}).items()
        for group in colours
        if cycles[group]
    ]
    return Drawing(scene, data)


def _sentence(row: _Row, unit: str) -> str:
    ((group, most),) = row.cycles.most_common(1)
    return f"{row.name}: {row.cycles.total():,} {unit}, the largest class being {group} ({most:,})"
