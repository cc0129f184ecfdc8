"""Showing order in time on a rhombus: the shades and their key, the borders between phases, and the
lanes between the rhombi.
"""

from collections.abc import Mapping
from itertools import groupby

from avrkit.analysis.arithmetic.products import Products
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.scene import Boxes, Label, Point, Scene, is_narrow
from avrkit.show.figures.drawing.text import counted, text_width

_LANE_PITCH, _LANES_PADDING = 14, 34  # Pixels.
_LANE_SLICES = 256
_SHADES = 32  # A reader tells no more apart, and each adds to the file.


def shade_of(rank: int, total: int) -> str:
    return palette.in_time(round(rank / max(total - 1, 1) * (_SHADES - 1)) / (_SHADES - 1))


def borders(phases: Mapping[tuple[int, int], tuple[str, ...]]) -> list[tuple[Point, Point]]:
    """The edges, in (i, j), between neighbouring products that ran in different phases.

    There are none if each phase is a single row or column, for the strokes show those.
    """
    if not any(
        phases.get((i + 1, j)) == phases.get((i, j + 1)) == phases.get((i + 1, j + 1)) == phase
        for (i, j), phase in phases.items()
    ):
        return []
    return [
        ((i + di - 0.5, j + dj - 0.5), (i + 0.5, j + 0.5))
        for (i, j), phase in sorted(phases.items())
        for di, dj in ((1, 0), (0, 1))
        if phases.get((i + di, j + dj), phase) != phase
    ]


def lanes_height(count: int) -> int:
    return _LANES_PADDING + _LANE_PITCH * count if count > 1 else 0


def draw_lanes(scene: Scene, products: Products, middle: float) -> None:
    """Between the rhombi, a lane of time for each: how finely the method interleaves them."""
    ran, panels = [each.rhombus for each in products.labelled], products.rhombi
    left = max(52, *(text_width(" × ".join(panel)) + 12 for panel in panels))
    width, top = scene.plot_width - 8 - left, middle - 15 + _LANE_PITCH * len(panels) // 2
    slices = min(len(ran), _LANE_SLICES)
    busy = {(rank * slices // len(ran), panel) for rank, panel in enumerate(ran)}
    boxes: dict[str, list[tuple[float, float, float, float]]] = {}
    for lane, panel in enumerate(panels):
        y = top - _LANE_PITCH * lane
        shades = [shade_of(k, slices) * ((k, panel) in busy) for k in range(slices)]
        for shade, run in groupby(range(slices), shades.__getitem__):
            ks = list(run)
            x0, x1 = (scene.point((left + width * k / slices, 0))[0] for k in (ks[0], ks[-1] + 1))
            boxes.setdefault(shade, []).append((x0, x1, y - 6, y + 6))
        at = (scene.point((left - 8, 0))[0], y)
        scene.labels.append(Label(at, " × ".join(panel), palette.INK, "end"))
    scene.marks.extend(Boxes(each, shade or palette.WASH) for shade, each in boxes.items())
    changes = len(list(groupby(ran))) - 1
    text = f"From left to right in time: the work changes rhombus {counted(changes, 'time')}"
    text = text.partition(":")[0] if is_narrow() else text
    at = (scene.point((left, 0))[0], top + 16)
    scene.labels.append(Label(at, text.replace(" 1 time", " once"), palette.FAINT_INK, "start"))


def draw_key(scene: Scene, column_width: float) -> None:
    """The colours of time, in the empty corner at the top right."""
    swatches, y = 6 if is_narrow() else 16, scene.y.stop - 14
    left = 32 + 6 * swatches

    def x(pixels_from_right: float) -> float:
        return scene.x.stop + pixels_from_right / column_width

    for k in range(swatches):
        box = (x(left - 6 * k), x(left - 6.5 - 6 * k), y - 5, y + 5)
        scene.marks.append(Boxes([box], palette.in_time(k / (swatches - 1))))
    scene.labels.append(Label((x(left + 5), y), "first", palette.FAINT_INK, "end"))
    scene.labels.append(Label((x(27), y), "last", palette.FAINT_INK, "start"))
