"""Where a figure's text touches other text, leaves the page or has no glyph."""

from itertools import combinations

from avrkit.show.figures.drawing.placing import overlap
from avrkit.show.figures.drawing.scene import Label
from avrkit.show.figures.drawing.text import stretches
from avrkit.show.figures.output.page import page
from avrkit.show.figures.output.paper import ON_SCREEN
from avrkit.show.figures.output.pdf import font


def text_box(label, scale=ON_SCREEN):
    width = sum(
        font().stringWidth(part, scale.type_size(label.size, is_raised))
        for part, is_raised in stretches(label.text)
    )
    (x, y), half = label.at, 0.47 * label.size
    before = width * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
    if label.upright:
        return x - half, x + half, y + before - width, y + before
    return x - before, x - before + width, y - half, y + half


def faults(scene, scale=ON_SCREEN):
    boxes = [(item.text, text_box(item, scale)) for item in page(scene) if isinstance(item, Label)]
    found = [f"{a} touches {b}" for (a, x), (b, y) in combinations(boxes, 2) if overlap(x, y)]
    for text, (x0, x1, y0, y1) in boxes:
        if x0 < 0 or x1 > scene.width or y0 < 0 or y1 > scene.height:
            found.append(f"{text} is clipped")
        found += [f"no glyph for {x}" for x in text if ord(x) not in font().face.charToGlyph]
    return found
