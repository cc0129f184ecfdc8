"""Memory traffic: a band for each buffer, and a mark for each load and store as time passes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from avrkit.analysis.costs.traffic import Access
from avrkit.machine.actions import Group, Kind
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Dots,
    Drawing,
    Label,
    Row,
    Scene,
    Shape,
    margin_for,
)
from avrkit.show.figures.drawing.text import counted

_HEADING, _PADDING = 22, 7  # Pixels above a band, and within it.
_BANDS_HEIGHT = 330
_MOST_MARKS = 1800
_KINDS: dict[Group, tuple[tuple[Kind, ...], Shape]] = {
    Group.STACK: ((Kind.PUSH, Kind.POP), "circle"),
    Group.LOAD: ((Kind.LOAD,), "circle"),
    Group.STORE: ((Kind.STORE,), "square"),
}


def draw_traffic(
    accesses: Sequence[Access], buffers: Mapping[str, int], cycles: int, name: str, limb: str
) -> Drawing:
    """`buffers` gives the length of each. Any other region is as long as what was touched.

    Both are in limbs, and `limb` is what one is called.
    """
    sizes = dict(buffers)
    for access in accesses:
        sizes[access.region] = max(sizes.get(access.region, 0), access.limb + 1)
    sizes = sizes or {"stack": 1}  # Everything is in registers.
    pitch = min(_BANDS_HEIGHT / sum(sizes.values()), 12)
    bases, spans, ticks, top = {}, {}, [], 4.0
    for region in sorted(sizes, key=lambda region: (region not in buffers, region == "z"))[::-1]:
        last = sizes[region] - 1
        bases[region] = top + _PADDING
        spans[region] = (top, top + 2 * _PADDING + last * pitch)
        ticks += [(bases[region] + k * pitch, str(k)) for k in (0, last)[: 1 + (last * pitch > 11)]]
        top = spans[region][1] + _HEADING

    marks, slice_cycles, slice_limbs = _merged(accesses, cycles, pitch)
    counts = Counter((access.region, access.kind) for access in accesses)
    totals = Counter(access.kind for access in accesses)
    merging = ""
    if len(marks) < len(accesses):
        merging = (
            f" A mark stands for all in {slice_cycles:,} cycles and {counted(slice_limbs, limb)}."
        )
    headings = {
        region: f"{region}: {_tally(Counter({e: counts[region, e] for e in totals}))}"
        for region in reversed(bases)
    }
    y = Axis(0, top, f"{limb} of the buffer" if len(sizes) > 1 else limb, ticks)
    scene = Scene(
        f"{name}: memory traffic",
        f"{_tally(totals).capitalize()} in {cycles:,} cycles.{merging}",
        Axis(-0.006 * cycles, 1.006 * cycles, "cycle", round_ticks(cycles)),
        y,
        round(top),
        margin_for(y),
        alt=f"Each access is marked at its cycle and address. {'; '.join(headings.values())}.",
    )
    left, right = scene.x.start, scene.x.stop
    scene.marks.append(Boxes([(left, right, *span) for span in spans.values()], palette.PANEL))
    for region, text in headings.items():
        scene.labels.append(Label((0, spans[region][1] + 9), text, palette.INK, "start"))
    diameter = min(max(pitch * 0.7, 4.6 if len(marks) < 600 else 3.2), 7)
    for group, (kinds, shape) in _KINDS.items():
        if chosen := [mark for mark in marks if mark.kind in kinds]:
            points = [(m.cycle, round(bases[m.region] + m.limb * pitch, 1)) for m in chosen]
            hover = [f"{m.kind.name.lower()} {m.region}[{m.limb}], cycle {m.cycle}" for m in chosen]
            colours = [palette.GROUPS[group]] * len(chosen)
            # A store often follows a load of its limb, and must not hide it.
            size = diameter * (1.25 if group is Group.LOAD else 0.9)
            scene.marks.append(Dots(points, colours, size, str(group), hover, shape))
    return Drawing(scene, lambda: [_row(access, limb) for access in accesses])


def _row(access: Access, limb: str) -> Row:
    cycle, kind, region, place = access
    return {"cycle": cycle, "access": kind.name.lower(), "buffer": region, limb: place}


def _tally(counts: Counter[Kind]) -> str:
    parts = [counted(counts[e], e.name.lower()) for e in (Kind.LOAD, Kind.STORE) if counts[e]]
    if stacked := counts[Kind.PUSH] + counts[Kind.POP]:
        parts.append(f"{stacked:,} pushes and pops")
    return ", ".join(parts) or "no access"


def _merged(
    accesses: Sequence[Access], cycles: int, pitch: float
) -> tuple[Sequence[Access], int, int]:
    """The first of each kind in each square of a grid that is just coarse enough, and its size."""
    marks, slice_cycles, slice_limbs, pixels = accesses, 1, 1, count(2)
    while len(marks) > _MOST_MARKS:
        side = next(pixels)
        slice_cycles, slice_limbs = max(cycles * side // 680, 1), max(round(side / pitch), 1)
        cells = {
            (each.cycle // slice_cycles, each.limb // slice_limbs, each.kind, each.region): each
            for each in reversed(accesses)
        }
        marks = sorted(cells.values(), key=lambda each: each.cycle)
    return marks, slice_cycles, slice_limbs
