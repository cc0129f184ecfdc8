"""Lines through a sweep's measurements, and where one overtakes another."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import axis_over, is_wide, number, thinned
from avrkit.show.figures.drawing.placing import place
from avrkit.show.figures.drawing.scene import (
    Axis,
    Dots,
    Drawing,
    Point,
    Scene,
    margin_for,
    plot_width,
)

Series = Mapping[str, Sequence[Point]]  # Each in order of x.

_MOST_CROSSOVERS = 5
_MOST_OWN_TICKS = 16


class Crossover(NamedTuple):
    """`winner` is below `loser` at `x`, and was above it when they last differed."""

    x: float
    winner: str
    loser: str
    at: Point  # Where their lines meet.


def draw_sweep(
    series: Series,
    x_name: str,
    y_name: str,
    log: bool | None,
    detail: str,
    titles: Mapping[str, str],
) -> Drawing:
    xs, ys = ([point[k] for points in series.values() for point in points] for k in (0, 1))
    x_title, y_title = titles.get(x_name, f"parameter {x_name}"), titles.get(y_name, y_name)
    y = axis_over(ys, y_title, is_wide(ys) if log is None else log, from_zero=is_wide(ys, 3))
    x = axis_over(xs, x_title, min(xs) > 0 and (y.log or is_wide(xs)) and log is not False)
    if len(set(xs)) <= _MOST_OWN_TICKS or x_name == "bits":
        x = replace(x, ticks=[(value, f"{value:.12g}") for value in _own_ticks(xs, x)])

    crossings = sorted(crossovers(series, x, y))
    shown, note = _one_a_place(crossings), "A ring marks each crossover." * bool(crossings)
    if len(shown) > _MOST_CROSSOVERS:
        note = f"Of {len(shown)} crossovers, rings mark only those for first place."
        shown = _one_a_place(each for each in crossings if _is_for_the_lead(each, series))
    if not crossings and len(series) > 1:
        note = "No two lines cross."

    def where(value: float) -> str:
        return f"{value:g} bits" if x_name == "bits" else f"{x_name} = {number(value)}"

    sentences = [f"{each.winner} beats {each.loser} at {where(each.x)}" for each in shown]
    ends = (
        f"{name} goes from {number(points[0][1])} at {where(points[0][0])} to "
        f"{number(points[-1][1])} at {where(points[-1][0])}"
        for name, points in series.items()
    )
    scene = Scene(
        re.sub(r" \(\w+\)", "", f"{y_title[0].upper()}{y_title[1:]} against {x_title}"),
        f"{detail} {note}".strip(),
        thinned(x, plot_width(margin_for(y))),
        y,
        360,
        margin_for(y),
        alt=f"A line for each kernel: {'; '.join([*ends, *sentences])}.",
    )
    for name, (colour, shape) in palette.looks(list(series)).items():
        points = series[name]
        hover = [f"{name}\n{where(at)}: {number(value)}" for at, value in points]
        size = 7 if len(points) <= 24 else 5
        scene.marks.append(Dots(points, [colour] * len(points), size, name, hover, shape, 1.6))
    if shown:
        rings = [each.at for each in shown]
        scene.marks.append(Dots(rings, [palette.INK] * len(rings), 14, "", sentences, "ring"))
    for each in shown[: 2 * _MOST_CROSSOVERS]:
        texts = (f"{each.winner} ahead at {where(each.x)}", f"by {where(each.x)}")
        any(place(scene, each.at, text) for text in texts)
    if len(series) == 1 and x_name != "bits":
        (points,) = series.values()
        best = min(points, key=lambda point: point[1])
        place(scene, best, f"least: {number(best[1])} at {where(best[0])}")

    overtaken: dict[tuple[str, float], list[str]] = {}
    for each in crossings:
        overtaken.setdefault((each.winner, each.x), []).append(each.loser)
    rows = [
        {"kernel": name, x_name: at, y_name: value}
        | {"overtakes": "; ".join(overtaken.get((name, at), ()))}
        for name, points in series.items()
        for at, value in points
    ]
    return Drawing(scene, rows)


def _one_a_place(crossings: Iterable[Crossover]) -> list[Crossover]:
    """A line that passes several others in one step has one ring, at the last of them."""
    return list({(c.x, c.winner): c for c in sorted(crossings, key=lambda c: c.at)}.values())


def _own_ticks(xs: Sequence[float], axis: Axis) -> list[float]:
    """The sizes that were measured. If they are crowded, the rounder ones in binary."""
    kept: list[float] = []
    for value in sorted(set(xs), key=lambda value: (-(int(value) & -int(value)), value)):
        if all(abs(axis.fraction(value) - axis.fraction(other)) > 0.055 for other in kept):
            kept.append(value)
    return kept


def crossovers(series: Series, x: Axis, y: Axis) -> Iterator[Crossover]:
    """Two lines are compared only where both were measured."""
    for one, other in combinations(series, 2):
        ours, theirs = dict(series[one]), dict(series[other])
        differing = [at for at in ours if at in theirs and ours[at] != theirs[at]]
        for left, right in pairwise(differing):
            if (ours[left] < theirs[left]) != (ours[right] < theirs[right]):
                names = (one, other) if ours[right] < theirs[right] else (other, one)
                meeting = _meeting(series[one], series[other], left, right, x, y)
                yield Crossover(right, *names, meeting)


def _meeting(
    one: Sequence[Point], other: Sequence[Point], left: float, right: float, x: Axis, y: Axis
) -> Point:
    """Where two lines, as they are drawn, first meet between `left` and `right`."""
    corners = sorted({x.fraction(at) for at, _ in (*one, *other) if left <= at <= right})
    ours, theirs = (
        np.interp(corners, [x.fraction(p[0]) for p in line], [y.fraction(p[1]) for p in line])
        for line in (one, other)
    )
    gaps = ours - theirs
    k = int(np.argmax(gaps * gaps[0] <= 0))
    share = gaps[k - 1] / (gaps[k - 1] - gaps[k])
    across, up = (float(v[k - 1] + (v[k] - v[k - 1]) * share) for v in (np.array(corners), ours))
    return x.value(across), y.value(up)


def _is_for_the_lead(crossing: Crossover, series: Series) -> bool:
    def least(at: float) -> float:
        return min(value for points in series.values() for x, value in points if x == at)

    ours, theirs = dict(series[crossing.winner]), dict(series[crossing.loser])
    before = max(at for at in ours if at in theirs and at < crossing.x)
    return ours[crossing.x] == least(crossing.x) and theirs[before] == least(before)
