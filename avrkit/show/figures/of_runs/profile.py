"""The profile: an icicle chart, in which each function hangs under the one that called it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from avrkit.analysis.costs.stacks import Frame, Stack
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks, thinned
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Drawing,
    Label,
    Row,
    Scene,
    margin_for,
    plot_width,
)
from avrkit.show.figures.drawing.text import SMALL_SIZE, counted, duration, shortened, text_width

_ROW_HEIGHT, _MOST_ROWS = 38, 10
_SMALLEST_SHARE = 0.001  # Less than a pixel.
_OTHER = "other"
# What each role in the field does. A whole product's reduction is part of multiplying.
_WORK = {
    "mul": "multiplication",
    "sqr": "squaring",
    "reduce": "reduction",
    **dict.fromkeys(("add", "sub", "mul16", "a24"), "linear"),
    "inv": "inversion",
}
_PRODUCTS = ("multiplication", "squaring", "reduction")
_LOOKS = {
    "multiplication": (palette.FIELD_PRODUCT, "multiplication"),
    "squaring": (palette.FIELD_SQUARE, "squaring"),
    "reduction": (palette.FIELD_REDUCTION, "their separate reduction"),
    "linear": (palette.FIELD_SUM, "sums and small multiples"),
    "inversion": (palette.FIELD_INVERSE, "Euclid's inversion"),
    _OTHER: (palette.UNUSED, "other code"),
}


class FieldKernel(NamedTuple):
    name: str
    role: str


def draw_icicle(
    frames: Sequence[Frame],
    field: Mapping[str, FieldKernel],
    title: str,
    by_phase: bool,
    clock_hz: int,
) -> Drawing:
    """`frames` come as `call_tree` gives them. `field` has a curve's kernels, by symbol."""
    cycles = frames[0].total
    works = [next((_WORK[field[x].role] for x in f.stack if x in field), _OTHER) for f in frames]
    spent: Counter[str] = Counter()
    for frame, work in zip(frames, works, strict=True):
        spent[work] += frame.own

    def named(stack: Stack) -> list[str]:
        return [field[symbol].name if symbol in field else symbol for symbol in stack]

    depth = max(len(frame.stack) for frame in frames if frame.total >= _SMALLEST_SHARE * cycles)
    rows, thing = min(depth, _MOST_ROWS), "phase" if by_phase else "function"
    y = Axis(rows - 0.4, -0.5, "depth" * (rows > 1), [(k, str(k)) for k in range(rows)])
    pixel = cycles / plot_width(margin_for(y))
    x = Axis(
        0, cycles, f"cycles, summed for each {thing}: not in order of time", round_ticks(cycles)
    )
    largest = sorted(frames, key=lambda frame: -frame.own)[:5]
    scene = Scene(
        f"{title}: profile by {thing}",
        f"{cycles:,} cycles, which is {duration(cycles, clock_hz)}.{_claim(spent) if field else ''}"
        + f" Only {rows} of {depth:,} levels are drawn." * (rows < depth),
        thinned(x, plot_width(margin_for(y))),
        y,
        rows * _ROW_HEIGHT,
        margin_for(y),
        alt=f"An icicle chart: each {thing} is as wide as its cycles, under the one that it runs "
        "in. These have the most cycles of their own: "
        + "; ".join(f"{' > '.join(named(f.stack)[-3:])} ({f.own:,})" for f in largest if f.own)
        + ".",
    )

    boxes: dict[str, list[tuple[float, float, float, float]]] = {work: [] for work in _LOOKS}
    hovers: dict[str, list[str]] = {work: [] for work in _LOOKS}
    free: Counter[int] = Counter()  # Where the next frame at each depth starts.
    for frame, work in zip(frames, works, strict=True):
        level, name = len(frame.stack) - 1, named(frame.stack)[-1]
        start = free[level + 1] = free[level]
        free[level] += frame.total
        if level >= rows or frame.total < _SMALLEST_SHARE * cycles:
            continue
        stop = start + frame.total - min(pixel, frame.total / 3)
        share = f"{frame.total / cycles:.1%}"
        boxes[work].append((start, stop, level - 0.48, level + 0.48))
        hovers[work].append(
            f"{name}: {counted(frame.calls, 'time')}\n"
            f"{frame.total:,} cycles, {share}; {frame.own:,} of its own"
        )
        room, ink = frame.total / pixel - 5, palette.ink_on(_LOOKS[work][0])
        if text_width(share, SMALL_SIZE) <= room:
            for text, down in ((shortened(name, room, SMALL_SIZE), -0.18), (share, 0.2)):
                at = ((start + stop) / 2, level + down)
                scene.labels.append(Label(at, text, ink, size=SMALL_SIZE))
    for work, (colour, legend) in _LOOKS.items():
        if boxes[work]:
            name = f"{legend}, {spent[work] / cycles:.1%}" * bool(field)
            scene.marks.append(Boxes(boxes[work], colour, name, hovers[work]))

    data: list[Row] = [
        {
            "stack": " > ".join(named(frame.stack)),
            "function": named(frame.stack)[-1],
            "depth": len(frame.stack) - 1,
            "work": work,
            "calls": frame.calls,
            "own": frame.own,
            "total": frame.total,
            "seconds": frame.total / clock_hz,
        }
        for frame, work in zip(frames, works, strict=True)
    ]
    return Drawing(scene, data)


def _claim(spent: Counter[str]) -> str:
    share = sum(spent[work] for work in _PRODUCTS) / spent.total()
    return (
        f" Field multiplication and squaring, with their reduction, take {share:.1%}. "
        "For a scalar multiplication, Park et al. (2021) say almost 80%."
    )
