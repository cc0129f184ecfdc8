"""A scene as plotly's JSON.

It is written out here, with no template, so that a saved notebook stays small and compares equal
under any version of plotly.
"""

from collections.abc import Iterable
from html import escape
from typing import Any

from avrkit.show.figures.drawing import scene as sizes
from avrkit.show.figures.drawing.palette import FAINT_INK, GRID, INK, PAPER
from avrkit.show.figures.drawing.scene import Axis, Boxes, Label, Mark, Paths, Scene
from avrkit.show.figures.drawing.text import FONT, FONT_SIZE, SMALL_SIZE, stretches
from avrkit.show.figures.output.page import RING_WIDTH, SQUARE_SIDE

Json = dict[str, Any]

CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d"],
}
_SYMBOLS = {"triangle": "triangle-up", "ring": "circle-open"}


def to_plotly_json(scene: Scene) -> Json:
    left = (sizes.RIGHT_MARGIN - scene.left_margin) / scene.plot_width
    title = "\n".join(line for _, line, size in scene.heading if size == sizes.TITLE_SIZE)
    # plotly's own subtitle moves from version to version, so this one is placed by hand.
    subtitle = [
        _annotation(Label((left, above), line, FAINT_INK, "start"))
        | {"xref": "paper", "yref": "paper", "yanchor": "middle"}
        for y, line, size in scene.heading
        if size != sizes.TITLE_SIZE
        for above in [1 + (scene.top_margin - y) / scene.plot_height]
    ]
    layout = {
        "template": {},
        "width": scene.width,
        "height": scene.height,
        "autosize": False,
        "margin": {
            "l": scene.left_margin,
            "r": sizes.RIGHT_MARGIN,
            "t": scene.top_margin,
            "b": scene.bottom_margin,
            "autoexpand": False,
        },
        "font": {"family": FONT, "size": FONT_SIZE, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "title": {
            "text": _safe(title),
            "font": {"size": sizes.TITLE_SIZE},
            "x": round(sizes.RIGHT_MARGIN / scene.width, 4),
            "y": round(1 - (23 if "\n" in title else 12) / scene.height, 4),
            "yanchor": "top",
        },
        "xaxis": _axis(scene.x) | {"ticks": "outside", "showline": True, "linecolor": FAINT_INK},
        "yaxis": _axis(scene.y) | {"ticklabelstandoff": 4},
        "barmode": "overlay",
        "hovermode": "closest",
        "showlegend": bool(scene.legend),
        "legend": {
            "orientation": "h",
            "traceorder": "normal",
            "x": round(left, 4),
            "y": round(-sizes.AXIS_HEIGHT / scene.plot_height, 4),
            "yanchor": "top",
        },
        "annotations": [*subtitle, *(_annotation(label, scene) for label in scene.labels)],
    }
    return {"data": [_trace(mark) for mark in scene.marks], "layout": layout}


def _safe(text: str) -> str:
    """plotly reads text as HTML."""
    parts = ((escape(part, quote=False), is_raised) for part, is_raised in stretches(text))
    return "".join(f"<sup>{x}</sup>" if up else x for x, up in parts).replace("\n", "<br>")


def _rounded(values: Iterable[float | None]) -> list[float | None]:
    return [None if value is None else round(value, 4) for value in values]


def _axis(axis: Axis) -> Json:
    return {
        "type": "log" if axis.log else "linear",
        "range": _rounded(map(axis.scaled, (axis.start, axis.stop))),
        "title": {"text": _safe(axis.title), "font": {"size": FONT_SIZE}, "standoff": 6},
        "tickvals": _rounded(value for value, _ in axis.ticks),
        "ticktext": [_safe(text) for _, text in axis.ticks],
        "tickfont": {"size": SMALL_SIZE},
        "tickangle": 0,
        "showgrid": axis.grid,
        "gridcolor": GRID,
        "zeroline": False,
    }


def _trace(mark: Mark) -> Json:
    trace: Json = {"name": _safe(mark.name), "showlegend": bool(mark.name), "hoverinfo": "skip"}
    if isinstance(mark, Paths):
        closed = [[*path, path[0]] if mark.fill else path for path in mark.paths]
        points = [point for path in closed for point in (*path, (None, None))]
        trace |= {"type": "scatter", "mode": "lines"}
        trace |= {"x": _rounded(x for x, _ in points), "y": _rounded(y for _, y in points)}
        trace["line"] = {"color": mark.colour, "width": mark.width}
        trace["line"] |= {"dash": "5px,3px"} if mark.dashed else {}
        return trace | ({"fill": "toself", "fillcolor": mark.fill} if mark.fill else {})
    if mark.hover:
        trace |= {"hoverinfo": "text", "hovertext": [_safe(text) for text in mark.hover]}
    if isinstance(mark, Boxes):
        return trace | {
            "type": "bar",
            "orientation": "h",
            "base": _rounded(x0 for x0, _, _, _ in mark.boxes),
            "x": _rounded(x1 - x0 for x0, x1, _, _ in mark.boxes),
            "y": _rounded((y0 + y1) / 2 for _, _, y0, y1 in mark.boxes),
            "width": _one_or_each(_rounded(abs(y1 - y0) for _, _, y0, y1 in mark.boxes)),
            "marker": {"color": mark.colour, "line": {"width": 0}},
        }
    size = mark.diameter * (SQUARE_SIDE if mark.shape == "square" else 1)
    marker = {"color": _one_or_each(list(mark.colours)), "size": round(size, 1)}
    marker["symbol"] = _SYMBOLS.get(mark.shape, mark.shape)
    marker["line"] = {"width": RING_WIDTH if mark.shape == "ring" else 0}
    if mark.line:
        trace["line"] = {"color": mark.colours[0], "width": mark.line}
    return trace | {
        "type": "scatter",
        "mode": "lines+markers" if mark.line else "markers",
        "x": _rounded(x for x, _ in mark.points),
        "y": _rounded(y for _, y in mark.points),
        "marker": marker,
    }


def _one_or_each(values: list[Any]) -> Any:
    return values[0] if len(set(values)) == 1 else values


def _annotation(label: Label, scene: Scene | None = None) -> Json:
    x, y = label.at
    if scene:  # On a log axis, plotly places an annotation by its logarithm.
        x, y = scene.x.scaled(x), scene.y.scaled(y)
    side = {"start": "left", "middle": "center", "end": "right"}[label.anchor]
    placing = {"textangle": -90, "yanchor": "bottom"} if label.upright else {"xanchor": side}
    font = {"size": round(label.size, 1), "color": label.colour}
    text = _safe(label.text)
    return {
        "x": round(x, 4),
        "y": round(y, 4),
        "text": text,
        "showarrow": False,
        "borderpad": 0,
        "font": font,
    } | placing
