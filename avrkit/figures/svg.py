"""A scene as SVG. The same scene always gives the same bytes."""

from collections.abc import Iterator
from html import escape

from avrkit.figures import scene as sizes
from avrkit.figures.palette import FAINT_INK, INK, PAPER
from avrkit.figures.scene import Boxes, Dots, Mark, Paths, Point, Scene


def to_svg(scene: Scene) -> str:
    box = f'width="{sizes.WIDTH}" height="{scene.height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {box} viewBox="0 0 {sizes.WIDTH} {scene.height}"'
        f' role="img" aria-label="{escape(scene.description)}" font-family="{sizes.FONT}"'
        ' style="max-width:100%;height:auto">',
        f'<rect {box} fill="{PAPER}"/>',
        _text((sizes.RIGHT_MARGIN, 18), scene.title, INK, "start", sizes.TITLE_SIZE),
        _text((sizes.RIGHT_MARGIN, sizes.SUBTITLE_Y), scene.subtitle, FAINT_INK, "start"),
        *(_mark(scene, mark) for mark in sorted(scene.marks, key=lambda m: type(m) is not Boxes)),
        *(
            _text(_pixel(scene, it.at), it.text, it.colour, it.anchor, it.size, it.upright)
            for it in scene.labels
        ),
        *_axes(scene),
        *_legend(scene),
        "</svg>",
    ]
    return "\n".join(parts)


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _pixel(scene: Scene, point: Point) -> Point:
    across = (point[0] - scene.x.start) / (scene.x.stop - scene.x.start)
    down = (scene.y.stop - point[1]) / (scene.y.stop - scene.y.start)
    return (
        scene.left_margin + across * scene.plot_width,
        sizes.TOP_MARGIN + down * scene.plot_height,
    )


def _pair(point: Point) -> str:
    return f"{_number(point[0])} {_number(point[1])}"


def _text(
    at: Point,
    text: str,
    colour: str = INK,
    anchor: str = "middle",
    size: float = sizes.FONT_SIZE,
    upright: bool = False,
) -> str:
    turn = f' transform="rotate(-90 {_pair(at)})"' if upright else ""
    return (
        f'<text x="{_number(at[0])}" y="{_number(at[1] + 0.35 * size)}" fill="{colour}"'
        f' font-size="{_number(size)}" text-anchor="{anchor}"{turn}>{escape(text)}</text>'
    )


def _mark(scene: Scene, mark: Mark) -> str:
    if isinstance(mark, Boxes):
        corners = [(_pixel(scene, (a, c)), _pixel(scene, (b, d))) for a, b, c, d in mark.boxes]
        outline = "".join(
            f"M{_pair(one)}H{_number(other[0])}V{_number(other[1])}H{_number(one[0])}Z"
            for one, other in corners
        )
        return f'<path d="{outline}" fill="{mark.colour}"/>'
    if isinstance(mark, Paths):
        close = "Z" if mark.fill else ""
        outline = "".join(
            "M" + "L".join(_pair(_pixel(scene, point)) for point in path) + close
            for path in mark.paths
        )
        return (
            f'<path d="{outline}" fill="{mark.fill or "none"}" stroke="{mark.colour}"'
            f' stroke-width="{_number(mark.width)}"/>'
        )
    return "".join(
        _circle(_pixel(scene, point), mark.diameter, colour)
        for point, colour in zip(mark.points, mark.colours, strict=True)
    )


def _circle(at: Point, diameter: float, colour: str) -> str:
    x, y, radius = map(_number, (*at, diameter / 2))
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>'


def _axes(scene: Scene) -> Iterator[str]:
    left, bottom = scene.left_margin, sizes.TOP_MARGIN + scene.plot_height
    xs = [_pixel(scene, (value, scene.y.start))[0] for value, _ in scene.x.ticks]
    ticks = "".join(f"M{_pair((x, bottom))}v4" for x in xs)
    yield f'<path d="M{left} {bottom}h{scene.plot_width}{ticks}" stroke="{FAINT_INK}"/>'
    for x, (_, text) in zip(xs, scene.x.ticks, strict=True):
        yield _text((x, bottom + 14), text, size=sizes.FONT_SIZE - 1)
    for value, text in scene.y.ticks:
        y = _pixel(scene, (scene.x.start, value))[1]
        yield _text((left - 6, y), text, anchor="end", size=sizes.FONT_SIZE - 1)
    yield _text((left + scene.plot_width / 2, bottom + 34), scene.x.title)


def _legend(scene: Scene) -> Iterator[str]:
    top = sizes.TOP_MARGIN + scene.plot_height + sizes.AXIS_HEIGHT
    for row, entries in enumerate(scene.legend):
        y = top + sizes.LEGEND_ROW_HEIGHT * (row + 0.5)
        for x, mark in entries:
            if isinstance(mark, Dots):
                yield _circle((x + 6, y), min(mark.diameter, 12), mark.colours[0])
            else:
                fill = mark.fill if isinstance(mark, Paths) else mark.colour
                shape = f"M{_pair((x, y - 6))}h12v12h-12Z" if fill else f"M{_pair((x, y))}h12"
                yield f'<path d="{shape}" fill="{fill or "none"}" stroke="{mark.colour}"/>'
            yield _text((x + 18, y), mark.name, anchor="start")
