"""One colour for one thing. The hues are Okabe and Ito's, which colour-blind readers tell apart."""

from avrkit.analysis.liveness import Content
from avrkit.isa.table import Group

INK, FAINT_INK, RULE, WASH, PAPER = "#222222", "#666666", "#bbbbbb", "#f0f0f0", "#ffffff"

_VERMILION, _ORANGE, _YELLOW, _GREEN = "#d55e00", "#e69f00", "#f0e442", "#009e73"
_SKY, _BLUE, _PURPLE, _GREY, _SLATE = "#56b4e9", "#0072b2", "#cc79a7", "#b0b0b0", "#555555"

# Arithmetic is warm and memory is blue, in both tables; grey is the price of being called.
GROUPS = {
    Group.MULTIPLY: _VERMILION,
    Group.ADD: _ORANGE,
    Group.LOGIC: _YELLOW,
    Group.MOVE: _GREEN,
    Group.LOAD: _SKY,
    Group.STORE: _BLUE,
    Group.STACK: _GREY,
    Group.CONTROL: _SLATE,
}
CONTENTS = {
    Content.A: _SKY,
    Content.B: _BLUE,
    Content.PRODUCT: _VERMILION,
    Content.SUM: _ORANGE,
    Content.POINTER: _PURPLE,
    Content.PUBLIC: _GREEN,
    Content.CALLER: _GREY,
}
# The fill and edge of a rhombus, by how many times its factors were differenced.
DEPTHS = (("#fafafa", RULE), ("#fdebc8", _ORANGE), ("#f3d5e6", _PURPLE), ("#d8edf9", _SKY))

_VIRIDIS = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (226, 214, 24))


def in_time(fraction: float) -> str:
    """From dark, for the first thing to happen, to light, for the last."""
    position = fraction * (len(_VIRIDIS) - 1)
    index = min(int(position), len(_VIRIDIS) - 2)
    pairs = zip(_VIRIDIS[index], _VIRIDIS[index + 1], strict=True)
    return "#" + "".join(f"{round(x + (y - x) * (position - index)):02x}" for x, y in pairs)


def ink_on(colour: str) -> str:
    """Black or white, whichever reads better on `colour`."""
    red, green, blue = bytes.fromhex(colour[1:])
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 130 else PAPER
