"""The cycle breakdown: bars that are split by instruction class and sum to the total."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from avrkit.analysis.cycles import Breakdown
from avrkit.figures import palette
from avrkit.figures.figure import Figure
from avrkit.figures.scene import Axis, Boxes, Label, Scene, plot_width, round_ticks, text_width
from avrkit.isa.table import Group

_ROW_HEIGHT = 28
_LABEL_SIZE = 11


class _Row(NamedTuple):
    name: str
    cycles: Counter[Group]  # Empty for a heading.


def draw_breakdown(kernels: Sequence[tuple[str, Breakdown]], by_phase: bool) -> Figure:
    """A bar for each kernel, or for each phase of each kernel."""
    rows: list[_Row] = []
    for name, breakdown in kernels:
        if not by_phase:
            rows.append(_Row(name, breakdown.cycles))
            continue
        if len(kernels) > 1:
            rows.append(_Row(f"{name}: {breakdown.total:,} cycles", Counter()))
        rows += [_Row(*phase) for phase in breakdown.phases.items()]

    bars = [(y, row) for y, row in enumerate(rows) if row.cycles]
    margin = round(max(text_width(row.name, _LABEL_SIZE) for _, row in bars)) + 24
    longest = max(row.cycles.total() for _, row in bars)
    pixels_per_cycle = (plot_width(margin) - text_width(f"{longest:,}") - 10) / longest
    subject = f"{kernels[0][0]}: where" if len(kernels) == 1 else "Where"
    total = f"{kernels[0][1].total:,} cycles" if len(kernels) == 1 else "Cycles"
    scene = Scene(
        f"{subject} the cycles go",
        f"{total} from the first instruction through ret, by "
        f"{'phase and ' * by_phase}class of instruction.",
        Axis(0, plot_width(margin) / pixels_per_cycle, "cycles", round_ticks(longest)),
        Axis(len(rows) - 0.4, -0.5, ticks=[(y, row.name) for y, row in bars]),
        len(rows) * _ROW_HEIGHT,
        margin,
    )

    ends = [0] * len(rows)
    for group, colour in palette.GROUPS.items():
        boxes, hover = [], []
        for y, row in bars:
            if cycles := row.cycles[group]:
                boxes.append((ends[y], ends[y] + cycles, y - 0.36, y + 0.36))
                hover.append(f"{group}: {cycles:,} cycles, {cycles / row.cycles.total():.0%}")
                if text_width(f"{cycles:,}", _LABEL_SIZE) + 4 <= cycles * pixels_per_cycle:
                    at, ink = (ends[y] + cycles / 2, y), palette.ink_on(colour)
                    scene.labels.append(Label(at, f"{cycles:,}", ink, size=_LABEL_SIZE))
                ends[y] += cycles
        if boxes:
            scene.marks.append(Boxes(boxes, colour, str(group), hover))
    for y, row in enumerate(rows):
        text = f"{ends[y]:,}" if row.cycles else row.name
        scene.labels.append(Label((ends[y] + 5 / pixels_per_cycle, y), text, palette.INK, "start"))
    return Figure(scene)
