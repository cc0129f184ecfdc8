"""Register usage: a row for each register, with time running to the right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from avrkit.analysis.values.liveness import Band, Content, Liveness, Stay
from avrkit.machine.chip import Chip
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import round_ticks
from avrkit.show.figures.drawing.scene import Axis, Boxes, Drawing, Label, Row, Scene, plot_width
from avrkit.show.figures.drawing.text import text_width

_MARGIN = 56
_ROW_HEIGHT = 13
_LABEL_SIZE = 11
_MOST_SLICES = 360  # About two pixels each.
_MOST_LABELS_IN_HOVER = 4


def draw_registers(usage: Liveness, name: str) -> Drawing:
    chip, bottom = usage.chip, len(usage.chip.register_names) - 0.2
    rows = {register: k for k, register in enumerate(chip.register_names)}
    pixels_per_cycle = plot_width(_MARGIN) / usage.cycles
    labels = list(_band_labels(usage.bands, pixels_per_cycle))
    tallest = max((text_width(it.text, it.size) for it in labels if it.upright), default=12)
    top = -1 - (tallest + 4) / _ROW_HEIGHT
    letters = {n: f"{letter} " for letter, registers in chip.pointers.items() for n in registers}
    slice_cycles = -(-usage.cycles // _MOST_SLICES)
    detail = f"; each slice of {slice_cycles:,} cycles shows its main use" * (slice_cycles > 1)
    scene = Scene(
        f"{name}: what the registers hold",
        f"{len({stay.register for stay in usage.stays if stay.content is not Content.CALLER})} "
        f"of {len(rows)} registers are used. Blank means free{detail}.",
        Axis(0, usage.cycles, "cycle", round_ticks(usage.cycles, 7)),
        Axis(
            bottom,
            top,
            ticks=[(k, letters.get(n, "") + chip.register_name(n)) for n, k in rows.items()],
        ),
        round((bottom - top) * _ROW_HEIGHT),
        _MARGIN,
        labels=labels,
        alt="A row for each register, coloured over time by what it holds. Shares of the "
        f"registers' time: {_shares(usage)}.",
    )

    visible = [band for band in usage.bands if (band.stop - band.start) * pixels_per_cycle >= 1]
    for shade, bands in ((palette.PAPER, visible[::2]), (palette.WASH, visible[1::2])):
        if bands:
            columns = [(band.start, band.stop, bottom, top) for band in bands]
            scene.marks.append(Boxes(columns, shade))
    if named := [band for band in visible if band.phase]:
        strips = [(band.start, band.stop, -0.95, -0.65) for band in named]
        hover = [f"{band.phase}: cycles {band.start} to {band.stop}" for band in named]
        for shade, start in ((palette.RULE, 0), (palette.FAINT_INK, 1)):
            if strips[start::2]:
                scene.marks.append(Boxes(strips[start::2], shade, hover=hover[start::2]))

    shown = list(_simplified(usage, slice_cycles))
    for content, colour in palette.CONTENTS.items():
        if stays := [stay for stay in shown if stay.content is content]:
            boxes = [
                (s.start, s.stop, rows[s.register] - 0.38, rows[s.register] + 0.38) for s in stays
            ]
            hover = [f"{chip.register_name(stay.register)}: {stay.label}" for stay in stays]
            scene.marks.append(Boxes(boxes, colour, content.on(chip), hover))
    return Drawing(scene, lambda: [_row(stay, chip) for stay in usage.stays])


def _row(stay: Stay, chip: Chip) -> Row:
    """A register goes by its number, unless it has a name of its own."""
    name = chip.register_name(stay.register)
    register = stay.register if name == f"r{stay.register}" else name
    return stay._asdict() | {"register": register, "content": stay.content.on(chip)}


def _shares(usage: Liveness) -> str:
    held: Counter[Content] = Counter()
    for stay in usage.stays:
        held[stay.content] += stay.stop - stay.start
    whole = len(usage.chip.register_names) * usage.cycles
    return "; ".join(f"{what.on(usage.chip)} {n / whole:.0%}" for what, n in held.most_common())


def _band_labels(bands: Sequence[Band], pixels_per_cycle: float) -> Iterator[Label]:
    """Level where the name fits its band. Otherwise upright, where that touches no other."""
    taken: list[tuple[float, float]] = []
    for band in sorted(bands, key=lambda band: band.start - band.stop):  # Widest first.
        middle = (band.start + band.stop) / 2
        width = text_width(band.phase, _LABEL_SIZE)
        fits = width + 2 <= (band.stop - band.start) * pixels_per_cycle
        half = (width if fits else _LABEL_SIZE + 1) / 2
        left, right = middle * pixels_per_cycle - half, middle * pixels_per_cycle + half
        is_inside = left >= -8 and right <= plot_width(_MARGIN) + 16
        if (
            band.phase
            and is_inside
            and all(right <= start or stop <= left for start, stop in taken)
        ):
            taken.append((left, right))
            if fits:
                yield Label((middle, -1.6), band.phase, palette.INK, size=_LABEL_SIZE)
            else:
                yield Label((middle, -1.2), band.phase, palette.INK, "start", _LABEL_SIZE, True)


def _simplified(usage: Liveness, slice_cycles: int) -> Iterator[Stay]:
    """Give each slice of a register to what it holds longest, and join neighbours that agree."""
    slices: dict[tuple[int, int], Counter[tuple[Content, str]]] = {}
    for stay in usage.stays:
        for index in range(stay.start // slice_cycles, -(-stay.stop // slice_cycles)):
            start, stop = index * slice_cycles, (index + 1) * slice_cycles
            share = slices.setdefault((stay.register, index), Counter())
            share[stay.content, stay.label] += min(stay.stop, stop) - max(stay.start, start)

    def main_use(register: int, index: int) -> Content | None:
        totals: Counter[Content] = Counter()
        for (content, _), cycles in slices.get((register, index), {}).items():
            totals[content] += cycles
        return totals.most_common(1)[0][0] if totals else None

    for register in usage.chip.register_names:
        uses = [(i, main_use(register, i)) for i in range(-(-usage.cycles // slice_cycles))]
        for content, run in groupby(uses, key=lambda use: use[1]):
            if content:
                indices = [index for index, _ in run]
                held = [held for index in indices for held in slices[register, index]]
                names = list(dict.fromkeys(label for kind, label in held if kind is content))
                if len(names) > _MOST_LABELS_IN_HOVER:
                    names = [*names[: _MOST_LABELS_IN_HOVER - 1], "…", names[-1]]
                stop = min((indices[-1] + 1) * slice_cycles, usage.cycles)
                yield Stay(register, indices[0] * slice_cycles, stop, content, ", ".join(names))
