"""A scene as plotly's JSON.

It is written out here, with no template, so that a saved notebook stays small and compares equal
under any version of plotly.
"""

from collections.abc import Iterable
from html import escape
from typing import Any

from avrkit.figures import scene as sizes
from avrkit.figures.palette import FAINT_INK, INK, PAPER
from avrkit.figures.scene import Axis, Boxes, Label, Mark, Paths, Scene

Json = dict[str, Any]


def to_plotly_json(scene: Scene) -> Json:
    left = (sizes.RIGHT_MARGIN - scene.left_margin) / scene.plot_width
    # plotly's own subtitle moves from version to version, so this one is placed by hand.
    at = (left, 1 + (sizes.TOP_MARGIN - sizes.SUBTITLE_Y) / scene.plot_height)
    subtitle = _annotation(Label(at, scene.subtitle, FAINT_INK, "start"))
    subtitle |= {"xref": "paper", "yref": "paper", "yanchor": "middle"}
    layout = {
        "template": {},
        "width": sizes.WIDTH,
        "height": scene.height,
        "autosize": False,
        "margin": {
            "l": scene.left_margin,
            "r": sizes.RIGHT_MARGIN,
            "t": sizes.TOP_MARGIN,
            "b": scene.bottom_margin,
            "autoexpand": False,
        },
        "font": {"family": sizes.FONT, "size": sizes.FONT_SIZE, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "title": {
            "text": _safe(scene.title),
            "font": {"size": sizes.TITLE_SIZE},
            "x": round(sizes.RIGHT_MARGIN / sizes.WIDTH, 4),
            "y": round(1 - 12 / scene.height, 4),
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
        "annotations": [subtitle, *map(_annotation, scene.labels)],
    }
    return {"data": [_trace(mark) for mark in scene.marks], "layout": layout}


def _safe(text: str) -> str:
    """plotly reads text as HTML."""
    return escape(text, quote=False).replace("\n", "<br>")


def _rounded(values: Iterable[float | None]) -> list[float | None]:
    return [None if value is None else round(value, 3) for value in values]


def _axis(axis: Axis) -> Json:
    return {
        "range": _rounded((axis.start, axis.stop)),
        "title": {"text": _safe(axis.title), "font": {"size": sizes.FONT_SIZE}, "standoff": 6},
        "tickvals": _rounded(value for value, _ in axis.ticks),
        "ticktext": [_safe(text) for _, text in axis.ticks],
        "tickfont": {"size": sizes.FONT_SIZE - 1},
        "showgrid": False,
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
    return trace | {
        "type": "scatter",
        "mode": "markers",
        "x": _rounded(x for x, _ in mark.points),
        "y": _rounded(y for _, y in mark.points),
        "marker": {"color": _one_or_each(list(mark.colours)), "size": round(mark.diameter, 1)},
    }


def _one_or_each(values: list[Any]) -> Any:
    return values[0] if len(set(values)) == 1 else values


def _annotation(label: Label) -> Json:
    x, y = _rounded(label.at)
    side = {"start": "left", "middle": "center", "end": "right"}[label.anchor]
    placing = {"textangle": -90, "yanchor": "bottom"} if label.upright else {"xanchor": side}
    font = {"size": round(label.size, 1), "color": label.colour}
    text = _safe(label.text)
    return {
        "x": x,
        "y": y,
        "text": text,
        "showarrow": False,
        "borderpad": 0,
        "font": font,
    } | placing
