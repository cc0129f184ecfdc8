"""The waterfall: from one kernel's cycles to the next one's, a change at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks, rows_axis, thinned
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Dots,
    Drawing,
    Label,
    Paths,
    Scene,
    margin_for,
    plot_width,
)
from avrkit.show.figures.drawing.text import signed, text_width
from avrkit.show.figures.of_runs.breakdown_terms import AnyBreakdown, terms_of

_ROW_HEIGHT = 28


class _Row(NamedTuple):
    name: str
    start: int
    stop: int
    before: int | None = None  # What this part took in the kernel above. A total has none.


def draw_waterfall(kernels: Sequence[tuple[str, AnyBreakdown]], by_phase: bool) -> Drawing:
    rows = [_Row(kernels[0][0], kernels[0][1].total, kernels[0][1].total)]
    data = []
    unit, _, classes, colours = terms_of(kernels[0][1])
    for (name, one), (next_name, other) in pairwise(kernels):
        before, after = _parts(one, by_phase), _parts(other, by_phase)
        changes = {part: after[part] - before[part] for part in (*before, *after)}
        for part in sorted(changes, key=changes.__getitem__):
            data.append(
                {"from": name, "to": next_name, "phase" if by_phase else "class": part}
                | {"before": before[part], "after": after[part], "change": changes[part]}
            )
            if changes[part]:
                rows.append(_Row(part, rows[-1].stop, rows[-1].stop + changes[part], before[part]))
        rows.append(_Row(next_name, other.total, other.total))

    y = rows_axis([row.name for row in rows], 230)
    width, texts = plot_width(margin_for(y)), [_text(row, unit) for row in rows]
    low, high = min(row.stop for row in rows), max(row.stop for row in rows)
    per_pixel = max(high - low, 1) / (width - max(map(text_width, texts)) - 36)
    start, stop = low - 20 * per_pixel, low + (width - 20) * per_pixel
    first, last = rows[0].stop, rows[-1].stop
    change = f"{signed(last - first)} {unit} ({signed((last - first) / first, '.1%')})"
    scene = Scene(
        f"From {kernels[0][0]} to {kernels[-1][0]}",
        f"{change}, by {'phase' if by_phase else classes}. "
        "A bar that runs left is a saving; what does not change is left out.",
        thinned(Axis(start, stop, unit, round_ticks(stop, 8, max(start, 0))), width),
        y,
        len(rows) * _ROW_HEIGHT,
        margin_for(y),
        alt="A waterfall. " + "; ".join(f"{row.name}: {_text(row, unit)}" for row in rows) + ".",
    )
    totals = [(row.stop, k) for k, row in enumerate(rows) if row.before is None]
    scene.marks.append(Boxes([(start, stop, k - 0.5, k + 0.5) for _, k in totals], palette.WASH))
    alike: dict[tuple[str, str], list[int]] = {}
    for k, row in enumerate(rows):
        if row.before is not None:
            alike.setdefault(_look(row, by_phase, colours), []).append(k)
    for (colour, name), ks in alike.items():
        boxes = [(rows[k].start, rows[k].stop, k - 0.34, k + 0.34) for k in ks]
        scene.marks.append(Boxes(boxes, colour, name, [f"{rows[k].name}: {texts[k]}" for k in ks]))
    links = [[(row.stop, k - 0.34), (row.stop, k + 1.34)] for k, row in enumerate(rows[:-1])]
    scene.marks.append(Paths(links, palette.FAINT_INK))
    scene.marks.append(
        Dots(totals, [palette.INK] * len(totals), 10, "total" * by_phase, shape="diamond")
    )
    for k, (row, text) in enumerate(zip(rows, texts, strict=True)):
        at = scene.beside((max(row.start, row.stop), k), 11)
        scene.labels.append(Label(at, text, palette.INK, "start"))
    return Drawing(scene, data)


def _look(row: _Row, by_phase: bool, colours: Mapping[str, str]) -> tuple[str, str]:
    """A bar's colour, and its name in the legend. A class has its colour of every other figure."""
    if not by_phase:
        return colours[row.name], ""
    return (palette.SAVES, "saves") if row.stop < row.start else (palette.COSTS, "costs")


def _parts(breakdown: AnyBreakdown, by_phase: bool) -> Counter[str]:
    if by_phase:
        return Counter({name: cycles.total() for name, cycles in breakdown.phases.items()})
    return Counter({str(group): breakdown.cycles[group] for group in terms_of(breakdown).colours})


def _text(row: _Row, unit: str) -> str:
    if row.before is None:
        return f"{row.stop:,} {unit}"
    change = row.stop - row.start
    return f"{signed(change)} ({row.before:,} to {row.before + change:,})"
