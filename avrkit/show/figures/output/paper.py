"""A figure's size on the page: as on the screen, or at the width that a publisher asks for."""

import re
from typing import NamedTuple

from avrkit.errors import InputError
from avrkit.show.figures.drawing.text import RAISED_SCALE, SMALLEST_IN_PRINT

_POINTS_IN = {"in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pt": 1}
_NAMED = {"ieee": "3.5in", "lncs": "122mm"}  # One column, and the width of the text.
_NARROWEST_MM, _WIDEST_MM = 80, 300


class Scale(NamedTuple):
    points_a_pixel: float
    smallest_type: float = 0  # In pixels.

    def type_size(self, size: float, is_raised: bool = False) -> float:
        return max(size * (RAISED_SCALE if is_raised else 1), self.smallest_type)


ON_SCREEN = Scale(0.75)


def for_print(width: object) -> tuple[int, Scale]:
    """The pixels across a page of that width, and a scale at which no type is under 7 points."""
    text = str(width).strip().lower()
    found = re.fullmatch(r"(\d*\.?\d+) ?(in|cm|mm|pt)", _NAMED.get(text, text))
    if not found:
        raise InputError(
            f"{width!r} is not a width. Give 'ieee', 'lncs', or a length in in, cm, mm or pt, "
            "such as '8.5cm'."
        )
    points = float(found[1]) * _POINTS_IN[found[2]]
    if not _NARROWEST_MM <= round(points / _POINTS_IN["mm"]) <= _WIDEST_MM:
        raise InputError(
            f"A figure cannot be laid out at {text}. "
            f"Give a width from {_NARROWEST_MM}mm to {_WIDEST_MM}mm."
        )
    pixels = int(points / 7 * SMALLEST_IN_PRINT)
    return pixels, Scale(points / pixels, SMALLEST_IN_PRINT)
