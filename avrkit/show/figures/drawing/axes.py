"""Choosing an axis's range and ticks."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from math import ceil, floor, log10

from avrkit.show.figures.drawing.scene import Axis, page_width
from avrkit.show.figures.drawing.text import SMALL_SIZE, text_width, wrapped

Ticks = list[tuple[float, str]]

COLUMN_TITLES = {
    "bits": "operand size (bits)",
    "cycles": "cycles",
    "body": "cycles without entry and exit code",
    "flash": "flash (bytes)",
    "stack": "stack (bytes)",
    "mul": "multiplications",
    "add": "additions and subtractions",
    "logic": "logic and shift instructions",
    "move": "moves and clears",
    "load": "loads",
    "store": "stores",
    "push_pop": "pushes and pops",
    "control": "branches and returns",
}
CIRCUIT_TITLES = {
    "bits": COLUMN_TITLES["bits"],
    "digit_bits": "digit width (bits)",
    "clocks_per_product": "clocks for a digit product",
    "cycles": "clocks",
    "mul": "digit products",
    "cells": "area (cells)",
    "mhz": "clock rate (MHz)",
    "microseconds": "time (microseconds)",
}


def number(value: float) -> str:
    """A whole number in full, and any other to about three figures."""
    text = f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"
    return text.replace("-", "−")


def round_ticks(stop: float, most: int = 8, start: float = 0, whole: bool = True) -> Ticks:
    """Ticks from `start` to `stop`, at a step of 1, 2 or 5 times a power of ten."""
    steps = (digit * 10**power for power in count(0 if whole else -6) for digit in (1, 2, 5))
    step = next(step for step in steps if stop - start <= step * most)
    values = (round(k * step, 6) for k in range(ceil(start / step), floor(stop / step) + 1))
    return [(value, f"{value:,.12g}".replace("-", "−")) for value in values]


def is_wide(values: Collection[float], ratio: float = 12) -> bool:
    """Whether a logarithmic axis would help."""
    return 0 < min(values) * ratio < max(values)


def axis_over(values: Collection[float], title: str, log: bool, from_zero: bool = False) -> Axis:
    """An axis with a grid, and a little room beyond the values."""
    low, high = min(values), max(values)
    if log:
        room = max((high / low) ** 0.07, 1.1)
        start, stop = low / room, high * room
        return Axis(start, stop, f"{title}, log scale", _log_ticks(start, stop), True, True)
    low = min(low, 0) if from_zero else low
    room = 0.07 * (high - low or abs(high) or 1)
    start, stop = low if from_zero and not low else low - room, high + room
    whole = all(value == int(value) for value in values)
    return Axis(start, stop, title, round_ticks(stop, 8, start, whole), grid=True)


def _log_ticks(start: float, stop: float) -> Ticks:
    powers = range(floor(log10(start)), ceil(log10(stop)) + 1)
    for digits in ((1,), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)):
        values = [x for power in powers for d in digits if start <= (x := d * 10**power) <= stop]
        if len(values) >= 4:
            return [(value, number(value)) for value in values]
    return round_ticks(stop, 6, start, whole=False)


def thinned(axis: Axis, pixels: float) -> Axis:
    """A level axis, less each tick that would touch the one before it."""
    kept: Ticks = []
    edge = float("-inf")
    for value, text in sorted(axis.ticks, key=lambda tick: axis.fraction(tick[0])):
        x, half = axis.fraction(value) * pixels, text_width(text, SMALL_SIZE) / 2
        if edge + 8 <= x - half and x + half <= pixels + 18:
            kept.append((value, text))
            edge = x + half
    return replace(axis, ticks=kept)


def rows_axis(names: Sequence[str], widest: float = 270, top: float = -0.5) -> Axis:
    """A row for each name, downwards from 0. A long name takes two lines, and "" has no tick."""
    ticks: Ticks = []
    for y, name in enumerate(names):
        lines = wrapped(name, min(widest, 0.4 * page_width()), SMALL_SIZE)
        if len(lines) > 2:
            lines = [lines[0], f"… {lines[-1]}"]
        if lines:
            ticks.append((y, "\n".join(lines)))
    return Axis(len(names) - 0.4, top, ticks=ticks)
