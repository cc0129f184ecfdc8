"""Memory traffic: a band for each buffer, and a mark for each load and store as time passes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

from avrkit.analysis.costs.traffic import Access
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks
from avrkit.show.figures.drawing.scene import Axis, Boxes, Dots, Label, Scene, Shape, margin_for
from avrkit.show.figures.drawing.text import counted
from avrkit.show.figures.figure import Figure, Row
from avrkit.targets.avr.instructions import Effect, Group

_HEADING, _PADDING = 22, 7  # Pixels above a band, and within it.
_BANDS_HEIGHT = 330
_MOST_MARKS = 1800
_KINDS: dict[Group, tuple[tuple[Effect, ...], Shape]] = {
    Group.STACK: ((Effect.PUSH, Effect.POP), "circle"),
    Group.LOAD: ((Effect.LOAD,), "circle"),
    Group.STORE: ((Effect.STORE,), "square"),
}


def draw_traffic(
    accesses: Sequence[Access], buffers: Mapping[str, int], cycles: int, name: str
) -> Figure:
    """`buffers` gives the length of each. Any other region is as long as what was touched."""
    sizes = dict(buffers)
    for access in accesses:
        sizes[access.region] = max(sizes.get(access.region, 0), access.byte + 1)
    pitch = min(_BANDS_HEIGHT / sum(sizes.values()), 12)
    bases, spans, ticks, top = {}, {}, [], 4.0
    for region in sorted(sizes, key=lambda region: (region not in buffers, region == "z"))[::-1]:
        last = sizes[region] - 1
        bases[region] = top + _PADDING
        spans[region] = (top, top + 2 * _PADDING + last * pitch)
        ticks += [(bases[region] + k * pitch, str(k)) for k in (0, last)[: 1 + (last * pitch > 11)]]
        top = spans[region][1] + _HEADING

    marks, slice_cycles, slice_bytes = _merged(accesses, cycles, pitch)
    counts = Counter((access.region, access.effect) for access in accesses)
    totals = Counter(access.effect for access in accesses)
    merging = ""
    if len(marks) < len(accesses):
        merging = (
            f" A mark stands for all in {slice_cycles:,} cycles and {counted(slice_bytes, 'byte')}."
        )
    headings = {
        region: f"{region}: {_tally(Counter({e: counts[region, e] for e in totals}))}"
        for region in reversed(bases)
    }
    y = Axis(0, top, "byte of the buffer", ticks)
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
    for group, (effects, shape) in _KINDS.items():
        if chosen := [mark for mark in marks if mark.effect in effects]:
            points = [(m.cycle, round(bases[m.region] + m.byte * pitch, 1)) for m in chosen]
            hover = [
                f"{m.effect.name.lower()} {m.region}[{m.byte}], cycle {m.cycle}" for m in chosen
            ]
            colours = [palette.GROUPS[group]] * len(chosen)
            # A store often follows a load of its byte, and must not hide it.
            size = diameter * (1.25 if group is Group.LOAD else 0.9)
            scene.marks.append(Dots(points, colours, size, str(group), hover, shape))
    return Figure(scene, lambda: list(map(_row, accesses)))


def _row(access: Access) -> Row:
    cycle, effect, region, byte = access
    return {"cycle": cycle, "access": effect.name.lower(), "buffer": region, "byte": byte}


def _tally(counts: Counter[Effect]) -> str:
    parts = [counted(counts[e], e.name.lower()) for e in (Effect.LOAD, Effect.STORE) if counts[e]]
    if stacked := counts[Effect.PUSH] + counts[Effect.POP]:
        parts.append(f"{stacked:,} pushes and pops")
    return ", ".join(parts) or "no access"


def _merged(
    accesses: Sequence[Access], cycles: int, pitch: float
) -> tuple[Sequence[Access], int, int]:
    """The first of each kind in each square of a grid that is just coarse enough, and its size."""
    marks, slice_cycles, slice_bytes, pixels = accesses, 1, 1, count(2)
    while len(marks) > _MOST_MARKS:
        side = next(pixels)
        slice_cycles, slice_bytes = max(cycles * side // 680, 1), max(round(side / pitch), 1)
        cells = {
            (each.cycle // slice_cycles, each.byte // slice_bytes, each.effect, each.region): each
            for each in reversed(accesses)
        }
        marks = sorted(cells.values(), key=lambda each: each.cycle)
    return marks, slice_cycles, slice_bytes
