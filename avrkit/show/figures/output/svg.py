"""A scene as SVG. The same scene always gives the same bytes."""

import json
from collections.abc import Mapping
from html import escape

from avrkit.show.figures.drawing.scene import Boxes, Dots, Label, Paths, Point, Scene
from avrkit.show.figures.drawing.text import FONT, RAISED_BY, stretches
from avrkit.show.figures.output.page import DASHES, RING_WIDTH, SQUARE_SIDE, page
from avrkit.show.figures.output.paper import ON_SCREEN, Scale


def to_svg(
    scene: Scene, provenance: Mapping[str, str] | None = None, scale: Scale = ON_SCREEN
) -> str:
    width, height = (
        pixels if scale == ON_SCREEN else f"{pixels * scale.points_a_pixel:.2f}pt"
        for pixels in (scene.width, scene.height)
    )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {scene.width} {scene.height}" role="img" font-family="{FONT}"'
        ' style="max-width:100%;height:auto">',
        f"<title>{escape(scene.title)}</title>",
        f"<desc>{escape(f'{scene.subtitle} {scene.alt}'.strip())}</desc>",
    ]
    if provenance:
        facts = json.dumps(provenance, indent=1, ensure_ascii=False)
        parts.append(f"<metadata>{escape(facts, quote=False)}</metadata>")
    for item in page(scene):
        match item:
            case Label():
                parts.append(_text(item, scale))
            case Boxes():
                parts.append(_boxes(item))
            case Paths():
                parts.append(_paths(item))
            case Dots():
                parts.append(_dots(item))
    return "\n".join([*parts, "</svg>"])


def _number(value: float) -> str:
    # Rounding twice keeps a last-bit difference between maths libraries away from the digits.
    return f"{round(value, 6):.1f}".removesuffix(".0")


def _pair(point: Point) -> str:
    return f"{_number(point[0])} {_number(point[1])}"


def _text(label: Label, scale: Scale) -> str:
    (x, y), size = label.at, scale.type_size(label.size)
    content, shift = "", 0.0
    for part, is_raised in stretches(label.text):
        wanted = -RAISED_BY * size * is_raised
        small = f' font-size="{_number(scale.type_size(size, is_raised))}"' * is_raised
        span = f'<tspan dy="{_number(wanted - shift)}"{small}>{escape(part)}</tspan>'
        content, shift = content + (span if wanted != shift else escape(part)), wanted
    turn = f' transform="rotate(-90 {_pair(label.at)})"' * label.upright
    anchor = f' text-anchor="{label.anchor}"' * (label.anchor != "start")
    return (
        f'<text x="{_number(x)}" y="{_number(y + 0.35 * size)}" fill="{label.colour}"'
        f' font-size="{_number(size)}"{anchor}{turn}>{content}</text>'
    )


def _boxes(mark: Boxes) -> str:
    outline = "".join(
        f"M{_pair((x0, y0))}H{_number(x1)}V{_number(y1)}H{_number(x0)}Z"
        for x0, x1, y0, y1 in mark.boxes
    )
    return f'<path d="{outline}" fill="{mark.colour}"/>'


def _paths(mark: Paths) -> str:
    close = "Z" if mark.fill else ""
    outline = "".join("M" + "L".join(map(_pair, path)) + close for path in mark.paths)
    stroke = f' stroke="{mark.colour}" stroke-width="{_number(mark.width)}"' * bool(mark.width)
    dashes = f' stroke-dasharray="{_pair(DASHES)}"' * mark.dashed
    return f'<path d="{outline}" fill="{mark.fill or "none"}"{stroke}{dashes}/>'


def _dots(mark: Dots) -> str:
    if mark.shape == "ring":
        return "".join(
            f'<circle cx="{_number(x)}" cy="{_number(y)}" r="{_number(mark.diameter / 2)}"'
            f' fill="none" stroke="{mark.colours[0]}" stroke-width="{RING_WIDTH}"/>'
            for x, y in mark.points
        )
    # A dot is the two caps of a very short line, which takes a quarter of a <circle>'s bytes.
    cap, scale = ("round", 1.0) if mark.shape == "circle" else ("square", SQUARE_SIDE)
    outline = "".join(f"M{_pair(point)}h.01" for point in mark.points)
    return (
        f'<path d="{outline}" stroke="{mark.colours[0]}"'
        f' stroke-width="{_number(mark.diameter * scale)}" stroke-linecap="{cap}"/>'
    )
