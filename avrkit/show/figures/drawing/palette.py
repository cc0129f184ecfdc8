"""One colour for one thing. The hues are Okabe and Ito's, which colour-blind readers tell apart."""

from collections.abc import Sequence

from avrkit.analysis.values.liveness import Content
from avrkit.machine.actions import Group
from avrkit.machine.waveform import Use
from avrkit.show.figures.drawing.scene import Shape

INK, FAINT_INK, RULE, WASH, PAPER = "#222222", "#666666", "#bbbbbb", "#f0f0f0", "#ffffff"
GRID, PANEL, UNUSED = "#e6e6e6", "#f6f6f6", "#d9d9d9"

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
USES = {Use.MULTIPLYING: _VERMILION, Use.ADDING: _ORANGE, Use.WAITING: _GREY}  # Of a clock.
CONTENTS = {
    Content.A: _SKY,
    Content.B: _BLUE,
    Content.C: _YELLOW,
    Content.PRODUCT: _VERMILION,
    Content.SUM: _ORANGE,
    Content.POINTER: _PURPLE,
    Content.PUBLIC: _GREEN,
    Content.CALLER: _GREY,
}
# The fill and edge of a rhombus, by how many times its factors were differenced.
DEPTHS = (("#fafafa", RULE), ("#fdebc8", _ORANGE), ("#f3d5e6", _PURPLE), ("#d8edf9", _SKY))

# The fill and edge of a square's doubled half, and of products that a special modulus removes.
DOUBLED, VANISHED = ("#e9f4fb", _SKY), ("#dcf2ea", _GREEN)
ADDED, SUBTRACTED, KEPT, FOLDED = _ORANGE, _BLUE, "#cfcfcf", _SLATE  # The words of a fold.
CARRY = _ORANGE
TILE = "#e8a672"  # Round the products that a wide multiplier makes at once.
UNIFORM: tuple[str, Shape] = (_ORANGE, "circle")
HARD: tuple[str, Shape] = (_BLUE, "square")
SAVES, COSTS = _GREEN, _VERMILION
PUBLISHED, MEASURED = _SLATE, _BLUE
# A profile: the field's arithmetic has the colours of the instructions that it is named after.
FIELD_PRODUCT, FIELD_SQUARE, FIELD_REDUCTION = _VERMILION, "#f0b48e", "#8c3d00"
FIELD_SUM, FIELD_INVERSE = _ORANGE, _PURPLE
# A timeline: operations are cool, so that what a secret steers stands out.
POINT_DOUBLING, POINT_ADDITION, OPERATIONS = _SKY, _BLUE, (_GREEN, _ORANGE, _YELLOW, _SLATE)
SECRET_BRANCH, SECRET_ADDRESS = _VERMILION, _PURPLE
CIRCUIT_PHASES, ACCESS = (_SKY, _ORANGE, _PURPLE, _BLUE, _GREEN), _SLATE

# A method keeps its look from chart to chart. The first word that its name holds decides.
_METHODS: dict[str, tuple[str, Shape]] = {
    "rsr": (_BLUE, "diamond"),
    "karatsuba_rps": (_PURPLE, "circle"),
    "karatsuba": (_VERMILION, "circle"),
    "rps": (_BLUE, "square"),
    "consecutive": (_PURPLE, "triangle"),
    "caching": (_GREEN, "diamond"),
    "hybrid": (_ORANGE, "square"),
    "product_scanning": (_SKY, "triangle"),
    "operand_scanning": (_SLATE, "circle"),
    "schoolbook": (_GREY, "square"),
}
_HUES = (_BLUE, _VERMILION, _GREEN, _ORANGE, _PURPLE, _SKY, _SLATE)
_SHAPES: tuple[Shape, ...] = ("circle", "square", "diamond", "triangle")
MOST_SERIES = len(_HUES) * len(_SHAPES)

_VIRIDIS = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (226, 214, 24))


def looks(names: Sequence[str]) -> dict[str, tuple[str, Shape]]:
    """A different colour and shape for each series. Colours repeat only when they run out."""
    found: dict[str, tuple[str, Shape]] = {}
    for name in sorted(names, key=len):  # The plain method has the first claim.
        look = next((look for word, look in _METHODS.items() if word in name), None)
        if look and all(look[0] != colour for colour, _ in found.values()):
            found[name] = look
    for name in names:
        if name not in found:
            colours, shapes = ([look[k] for look in found.values()] for k in (0, 1))
            free = [(c, s) for c in _HUES for s in _SHAPES if (c, s) not in found.values()]
            found[name] = min(free, key=lambda x: (colours.count(x[0]), shapes.count(x[1])))
    return {name: found[name] for name in names}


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
