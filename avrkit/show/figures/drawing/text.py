"""Measuring and wrapping text, without asking any font: a figure is the same on every machine."""

import re
from collections.abc import Iterator

FONT = "Helvetica, Arial, sans-serif"
FONT_SIZE = 12
SMALL_SIZE = 11
SMALLEST_IN_PRINT = 10  # Pixels, which a figure of a given width prints at 7 points.
RAISED_SCALE, RAISED_BY = 0.75, 0.36  # An exponent's size and height, over its line's size.

# In ems, rounded up from DejaVu Sans, which is the widest of the usual fallbacks.
_WIDTHS = {
    letter: width
    for letters, width in (
        ("ijl'", 0.28),
        (" .,·IJ", 0.32),
        (":;/-f", 0.37),
        ("()[]rt!", 0.42),
        ("cszL_*†", 0.56),
        ("abdeghknopquvxy0123456789EFPSTY", 0.64),
        ("+−×=<>#wM", 0.87),
        ("mW%…", 1.0),
    )
    for letter in letters
}
_EXPONENT = re.compile(r"\^(−?\d+)")


def stretches(text: str) -> Iterator[tuple[str, bool]]:
    """Each part of a line, and whether it is raised: 192 is, in "2^192"."""
    for index, part in enumerate(_EXPONENT.split(text)):
        if part:
            yield part, index % 2 == 1


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """A generous guess, in pixels, at the longest line."""
    return size * max(
        sum(
            _WIDTHS.get(letter, 0.79) * (RAISED_SCALE if is_raised else 1)
            for part, is_raised in stretches(line)
            for letter in part
        )
        for line in text.split("\n")
    )


def shortened(text: str, width: float, size: float = FONT_SIZE) -> str:
    while len(text) > 1 and text_width(text, size) > width:
        text = text[:-2] + "…"
    return text


def wrapped(text: str, width: float, size: float = FONT_SIZE) -> list[str]:
    """The lines of `text`, broken between words. A word that is too long loses its end."""
    lines: list[str] = []
    for word in re.findall(r"\d+ bits\b\S*|\S+", text):  # A size stays with its unit.
        word = shortened(word, width, size)
        if lines and text_width(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def signed(number: float, form: str = ",") -> str:
    return format(number, f"+{form}").replace("-", "−")


def duration(cycles: int, clock_hz: int) -> str:
    seconds = cycles / clock_hz
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit} at {clock_hz / 1e6} MHz"
