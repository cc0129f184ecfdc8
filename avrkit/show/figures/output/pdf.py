"""A scene as a vector PDF, with real text in an embedded font, and no date."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import Any

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from avrkit.show.figures.drawing.scene import Boxes, Dots, Label, Paths, Scene
from avrkit.show.figures.drawing.text import RAISED_BY, stretches
from avrkit.show.figures.output.page import DASHES, RING_WIDTH, SQUARE_SIDE, page
from avrkit.show.figures.output.paper import Scale


@cache
def font() -> TTFont:
    """Bitstream Vera, which comes with ReportLab. Publishers refuse a font that is not embedded."""
    vera = TTFont("avrkit-Vera", BytesIO((files("reportlab") / "fonts/Vera.ttf").read_bytes()))
    registerFont(vera)
    return vera


def to_pdf(scene: Scene, provenance: Mapping[str, str], scale: Scale) -> bytes:
    file = BytesIO()
    pixel = scale.points_a_pixel
    size = (scene.width * pixel, scene.height * pixel)
    # Without an initial font, the page would name Helvetica, and not embed it.
    options: dict[str, Any] = {"invariant": True, "initialFontName": font().fontName, "lang": "en"}
    canvas = Canvas(file, size, **options)
    canvas.setTitle(scene.title)
    canvas.setSubject(scene.description)
    canvas.setKeywords("; ".join(f"{name}: {fact}" for name, fact in provenance.items()))
    canvas.setCreator("avrkit")
    canvas.setAuthor("")
    canvas.transform(pixel, 0, 0, -pixel, 0, size[1])
    for item in page(scene):
        canvas.saveState()
        match item:
            case Label():
                _text(canvas, item, scale)
            case Boxes():
                canvas.setFillColor(item.colour)
                for x0, x1, y0, y1 in item.boxes:
                    canvas.rect(x0, y0, x1 - x0, y1 - y0, stroke=0, fill=1)
            case Paths():
                _paths(canvas, item)
            case Dots():
                _dots(canvas, item)
        canvas.restoreState()
    canvas.save()
    return file.getvalue()


def _text(canvas: Canvas, label: Label, scale: Scale) -> None:
    parts = [
        (part, scale.type_size(label.size, is_raised), label.size * RAISED_BY * is_raised)
        for part, is_raised in stretches(label.text)
    ]
    width = sum(font().stringWidth(part, size) for part, size, _ in parts)
    canvas.transform(1, 0, 0, -1, *label.at)
    canvas.rotate(90 * label.upright)
    canvas.setFillColor(label.colour)
    before = width * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
    text = canvas.beginText(-before, -0.35 * label.size)
    for part, size, rise in parts:
        text.setFont(font().fontName, size)
        text.setRise(rise)
        text.textOut(part)
    canvas.drawText(text)


def _paths(canvas: Canvas, mark: Paths) -> None:
    canvas.setStrokeColor(mark.colour)
    canvas.setFillColor(mark.fill or mark.colour)
    canvas.setLineWidth(mark.width)
    if mark.dashed:
        canvas.setDash(list(DASHES))
    for first, *rest in mark.paths:
        outline = canvas.beginPath()
        outline.moveTo(*first)
        for point in rest:
            outline.lineTo(*point)
        if mark.fill:
            outline.close()
        canvas.drawPath(outline, bool(mark.width), bool(mark.fill))


def _dots(canvas: Canvas, mark: Dots) -> None:
    canvas.setFillColor(mark.colours[0])
    canvas.setStrokeColor(mark.colours[0])
    canvas.setLineWidth(RING_WIDTH)
    side, is_ring = mark.diameter * SQUARE_SIDE, mark.shape == "ring"
    for x, y in mark.points:
        if mark.shape == "square":
            canvas.rect(x - side / 2, y - side / 2, side, side, stroke=0, fill=1)
        else:
            canvas.circle(x, y, mark.diameter / 2, stroke=is_ring, fill=not is_ring)
