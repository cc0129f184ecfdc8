"""Published figures beside our measurements of the same thing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import (
    COLUMN_TITLES,
    axis_over,
    is_wide,
    number,
    rows_axis,
    thinned,
)
from avrkit.show.figures.drawing.scene import (
    Boxes,
    Dots,
    Drawing,
    Label,
    Paths,
    Scene,
    is_narrow,
    margin_for,
    plot_width,
)
from avrkit.show.figures.drawing.text import SMALL_SIZE, signed, text_width

_ROW_HEIGHT, _TWO_LINES_HEIGHT = 22, 30
_NOTES = (" *Ours does the same job by another method.", " †The table notes an erratum.")
_HEADS = ("published", "ours", "change")


class Pair(NamedTuple):
    method: str
    published: float
    measured: float | None
    counted_as: str
    is_other_method: bool = False  # Ours does the same job in another way.
    has_erratum: bool = False

    @property
    def cells(self) -> tuple[str, str, str]:
        theirs = number(self.published) + "†" * self.has_erratum
        if self.measured is None:
            return theirs, "", ""
        change = signed(self.measured / self.published - 1, ".1%") if self.published else ""
        ours = number(self.measured) + "*" * self.is_other_method
        return theirs, ours, "same" if self.measured == self.published else change


def draw_published(pairs: Sequence[Pair], quantity: str, detail: str, source: str) -> Drawing:
    y = rows_axis([pair.method for pair in pairs], 240, top=-1.2)
    width = plot_width(margin_for(y))
    shown = slice(-1 if is_narrow() else 0, None)  # A narrow page has room only for the change.
    table = [row[shown] for row in (_HEADS, *(pair.cells for pair in pairs))]
    columns = [
        max(text_width(x, SMALL_SIZE) for x in texts) + 12 for texts in zip(*table, strict=True)
    ]
    values = [x for pair in pairs for x in (pair.published, pair.measured) if x is not None]
    # The table takes the right-hand end of the plot, so the axis runs on under it without ticks.
    x = axis_over(
        values, COLUMN_TITLES.get(quantity, quantity), is_wide(values, 25), from_zero=True
    )
    x = replace(x, stop=x.value(width / (width - sum(columns))), grid=False)
    if x.log:  # The plot is narrow, and has room only for the decades.
        decades = [(value, text) for value, text in x.ticks if text.strip("0,.") == "1"]
        x = replace(x, ticks=decades if len(decades) > 1 else x.ticks)
    row_height = _TWO_LINES_HEIGHT if any("\n" in text for _, text in y.ticks) else _ROW_HEIGHT
    conventions = dict.fromkeys(pair.counted_as for pair in pairs if pair.measured is not None)
    scene = Scene(
        f"Published beside measured: {quantity}{detail}",
        f"{source}Ours is counted as theirs is: {'; '.join(conventions)}."
        + "".join(note for note in _NOTES if note[1] in str(table)),
        thinned(x, width),
        y,
        round((y.start - y.stop) * row_height),
        margin_for(y),
        alt="; ".join(
            f"{p.method}: published {p.cells[0]}, ours {p.cells[1] or 'none'}" for p in pairs
        ),
    )
    stripes = [(x.start, x.stop, k - 0.5, k + 0.5) for k in range(0, len(pairs), 2)]
    scene.marks.append(Boxes(stripes, palette.PANEL))
    theirs = [(pair.published, k) for k, pair in enumerate(pairs)]
    ours = [(pair.measured, k) for k, pair in enumerate(pairs) if pair.measured is not None]
    scene.marks.append(Paths([[theirs[k], (at, k)] for at, k in ours], palette.RULE, 1.5))
    hover = [f"{pair.method}: {pair.cells[0]}" for pair in pairs]
    colours = [palette.PUBLISHED] * len(pairs)
    scene.marks.append(Dots(theirs, colours, 12, "published", hover, "ring"))
    hover = [f"{pairs[k].method}: {pairs[k].cells[1]}" for _, k in ours]
    scene.marks.append(Dots(ours, [palette.MEASURED] * len(ours), 7, "measured here", hover))
    for k, row in enumerate(table, -1):
        for column, text in enumerate(row):
            if text:
                at = scene.beside((x.stop, max(k, -0.85)), -sum(columns[column + 1 :]) - 4)
                ink = palette.FAINT_INK if k < 0 else palette.INK
                scene.labels.append(Label(at, text, ink, "end", SMALL_SIZE))
    rows = [
        {"method": pair.method, "quantity": quantity, "published": pair.published}
        | {"measured": pair.measured, "counted as": pair.counted_as}
        for pair in pairs
    ]
    return Drawing(scene, rows)
