"""Carry ripple: how far each carry travelled, through one run or over many."""

from collections import Counter
from collections.abc import Sequence
from math import ceil, log10
from typing import NamedTuple

from avrkit.machine.chip import Chip
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import Ticks, round_ticks
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Dots,
    Drawing,
    Label,
    Paths,
    Scene,
    margin_for,
)
from avrkit.show.figures.drawing.text import counted, shortened

_HEADING = 30  # Pixels above each run's panel.
_MOST_SLICES = 230  # About three pixels each.
_DISTANCE = "distance travelled ({})"


class Ripple(NamedTuple):
    cycle: int
    distance: int
    room: int
    phase: str


class RunOfRipples(NamedTuple):
    name: str
    chip: Chip
    cycles: int
    ripples: Sequence[Ripple]


def draw_ripples(runs: Sequence[RunOfRipples], title: str) -> Drawing:
    """A panel for each run, with a stem for each carry."""
    chips = {run.chip.limb: run.chip for run in runs}.values()
    limbs = " or ".join(f"{chip.limb}s" for chip in chips)
    ones, zeros = (" or ".join(chip.hex(limb) for chip in chips) for limb in (-1, 0))
    cycles = max(run.cycles for run in runs)
    tallest = max((each.room for run in runs for each in run.ripples), default=1)
    panel = 200 if len(runs) == 1 else 120
    pitch, slice_cycles = panel / tallest, ceil(cycles / _MOST_SLICES)
    bases = [(panel + _HEADING) * k for k in reversed(range(len(runs)))]
    ticks = [(base + k * pitch, text) for base in bases for k, text in round_ticks(tallest, 5)]
    y = Axis(0, bases[0] + panel + _HEADING, _DISTANCE.format(limbs), ticks, grid=True)
    headings = [_heading(run, len(runs) > 1) for run in runs]
    scene = Scene(
        f"{title}: how far the carries travel",
        f"A carry travels on only through a sum of {ones}, and a borrow through a "
        f"difference of {zeros}."
        + f" A bar is the longest in {slice_cycles:,} cycles."
        * (slice_cycles > 1),
        Axis(0, cycles, "cycle", round_ticks(cycles)),
        y,
        round(y.stop),
        margin_for(y),
        alt=f"A stem for each carry, at its cycle, as tall as the {limbs} that it changed. "
        + " ".join(f"{heading}." for heading in headings),
    )
    for run, base, heading in zip(runs, bases, headings, strict=True):
        text = shortened(heading, scene.plot_width)
        scene.labels.append(Label((0, base + panel + 11), text, palette.INK, "start"))
        slices: dict[int, list[Ripple]] = {}
        for ripple in run.ripples:
            slices.setdefault(ripple.cycle // slice_cycles, []).append(ripple)
        if not slices:
            continue
        edges = [(k * slice_cycles, (k + 1) * slice_cycles, base) for k in slices]
        longest = [max(each, key=lambda ripple: ripple.distance) for each in slices.values()]
        rooms = [max(ripple.room for ripple in each) for each in slices.values()]
        hover = [
            f"cycle {x.cycle}: {x.distance} of {x.room} {run.chip.limb}s\n{x.phase}"
            for x in longest
        ]
        for heights, colour, name, texts in (
            (rooms, palette.UNUSED, "room to the end of its chain", []),
            ([x.distance for x in longest], palette.CARRY, "travelled", hover),
        ):
            boxes = [(*e, base + h * pitch) for e, h in zip(edges, heights, strict=True)]
            scene.marks.append(Boxes(boxes, colour, scene.once(name), texts))
    rows = [{"run": run.name, **ripple._asdict()} for run in runs for ripple in run.ripples]
    return Drawing(scene, rows)


def _heading(run: RunOfRipples, is_named: bool) -> str:
    name = f"{run.name}: " * is_named
    if not run.ripples:
        return f"{name}no carries"
    longest = max(run.ripples, key=lambda ripple: ripple.distance)
    where = f", in {longest.phase}" * bool(longest.phase)
    carries = f"{len(run.ripples):,} {'carry' if len(run.ripples) == 1 else 'carries'}"
    return f"{name}{carries}; the longest goes {counted(longest.distance, run.chip.limb)}{where}"


def draw_distances(
    uniform: Counter[int],
    hard: Counter[int],
    room: int,
    trials: int,
    faults: int,
    name: str,
    chip: Chip,
) -> Drawing:
    """How many carries went each distance, in as many runs on each kind of operand."""
    kinds = {"uniform": uniform, "hard": hard}
    decades = max(ceil(log10(max([2, *uniform.values(), *hard.values()]))), 1)
    ticks: Ticks = [(10**power, f"{10**power:,}") for power in range(decades + 1)]
    y = Axis(0.5, 1.5 * 10**decades, "carries, log scale", ticks, log=True, grid=True)
    far = {kind: max(counts, default=0) for kind, counts in kinds.items()}
    scene = Scene(
        f"{name}: how far the carries travel",
        f"In {trials:,} runs each, the longest carry goes {counted(far['uniform'], chip.limb)} on "
        f"uniform operands and {far['hard']} on hard ones, which have or give runs of "
        f"{chip.hex(0)} and {chip.hex(-1)}."
        + f" Not counted: {counted(faults, 'run')} that the guard stopped."
        * bool(faults),
        Axis(
            0.3,
            max(room, 1) + 0.7,
            _DISTANCE.format(f"{chip.limb}s"),
            round_ticks(max(room, 1), 12, start=1),
        ),
        y,
        280,
        margin_for(y),
        alt="The number of carries that went each distance, for each kind of operand. "
        f"The longest chain has room for {room} {chip.limb}s.",
    )
    limit = [(max(room, 1), y.start), (max(room, 1), y.stop)]
    scene.marks.append(Paths([limit], palette.FAINT_INK, name="the longest chain", dashed=True))
    for kind, (colour, shape), legend in (
        ("hard", palette.HARD, "hard operands"),
        ("uniform", palette.UNIFORM, "uniform operands"),
    ):
        if points := sorted(kinds[kind].items()):
            stems = [[(distance, y.start), (distance, count)] for distance, count in points]
            hover = [f"{count} went {distance} {chip.limb}s" for distance, count in points]
            size = min(max(scene.plot_width / (room + 1) * 0.6, 4), 9)
            scene.marks.append(Paths(stems, colour))
            scene.marks.append(Dots(points, [colour] * len(points), size, legend, hover, shape))
    rows = [{"distance": k, "uniform": uniform[k], "hard": hard[k]} for k in range(1, room + 1)]
    return Drawing(scene, rows)
