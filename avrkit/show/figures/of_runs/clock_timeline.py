"""A circuit's timeline: a lane each for the multiplier, the adder and every port of a memory."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from avrkit.machine.waveform import Clock, Use, Waveform
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks, rows_axis, thinned
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Drawing,
    Row,
    Scene,
    margin_for,
    plot_width,
)

_LANE_HEIGHT = 26
_GAP = 0.8  # The pixels between two boxes of a lane, where there is room.

_Span = tuple[int, int, str]  # From a clock up to another, and the phase that it belongs to.


def draw_clock_timeline(waveform: Waveform, window: range, name: str) -> Drawing:
    clocks = waveform.clocks
    lanes = {
        "multiplier": list(_products(clocks)),
        "adder": [(k, k + 1, clock.adding) for k, clock in enumerate(clocks) if clock.adding],
        **{
            port: [(k, k + 1, "") for k, clock in enumerate(clocks) if port in clock.accesses]
            for port in waveform.ports
        },
    }
    lanes = {lane: spans for lane, spans in lanes.items() if spans}
    shares = [
        f"{lane}, {sum(stop - start for start, stop, _ in spans) / len(clocks):.0%}"
        for lane, spans in lanes.items()
    ]
    y = rows_axis(shares)
    width, start, stop = plot_width(margin_for(y)), window.start, window.stop
    scene = Scene(
        f"{name}: what each part does",
        f"Clocks {start:,} to {stop - 1:,} of {len(clocks):,}. A box is one product, sum or "
        "access. A percentage says how busy that part is over the whole run.",
        thinned(Axis(start, stop, "clock", round_ticks(stop, 8, start)), width),
        y,
        len(lanes) * _LANE_HEIGHT,
        margin_for(y),
        alt=f"A lane for each part, filled where it is busy: {'; '.join(shares)}.",
    )
    strips = [(start, stop, k - 0.36, k + 0.36) for k in range(len(lanes))]
    scene.marks.append(Boxes(strips, palette.PANEL))

    gap = _GAP * len(window) / width
    looks = dict(zip(waveform.phases, palette.CIRCUIT_PHASES, strict=False)) | {"": palette.ACCESS}
    for phase, colour in looks.items():
        shown = [
            (k, lane, max(first, start), min(last, stop))
            for k, (lane, spans) in enumerate(lanes.items())
            for first, last, its_phase in spans
            if its_phase == phase and first < stop and last > start
        ]
        boxes = [
            (first, round(last - min(gap, (last - first) / 3), 2), k - 0.36, k + 0.36)
            for k, _, first, last in shown
        ]
        hover = [f"{lane}, clock {first}\n{phase}".strip() for _, lane, first, _ in shown]
        if boxes:
            scene.marks.append(Boxes(boxes, colour, phase, hover))
    return Drawing(scene, lambda: [_row(k, clock) for k, clock in enumerate(clocks)])


def _products(clocks: Sequence[Clock]) -> Iterator[_Span]:
    """A product lasts until the next begins, or until the multiplier has other work or none."""
    numbers, count = [], 0
    for clock in clocks:
        count += clock.factors is not None
        numbers.append(count * (clock.use is Use.MULTIPLYING))
    for number, run in groupby(range(len(clocks)), numbers.__getitem__):
        ks = list(run)
        if number:
            yield ks[0], ks[-1] + 1, clocks[ks[0]].phase


def _row(k: int, clock: Clock) -> Row:
    left, right = map(hex, clock.factors) if clock.factors else ("", "")
    return {
        "clock": k,
        "phase": clock.phase,
        "multiplier": str(clock.use),
        "left": left,
        "right": right,
        "adder": clock.adding,
        "memories": "; ".join(clock.accesses),
    }
