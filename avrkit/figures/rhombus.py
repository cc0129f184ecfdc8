"""The rhombus: a dot for each byte product, over the column of the result that it is added to.

As in Seo and Kim (2014), a[0]·b[0] is the right corner and a[n-1]·b[0] the top one, and
Montgomery's q × p is a second rhombus underneath.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import hypot
from operator import itemgetter

from avrkit.analysis.products import REDUCTION, SQUARING, Block, Product, Products
from avrkit.figures import palette
from avrkit.figures.figure import Figure
from avrkit.figures.scene import Axis, Boxes, Dots, Label, Paths, Point, Scene, plot_width

_MARGIN = 20
_CORNER_ROOM, _LABEL_ROOM = 78, 26  # Pixels for the labels beside and above a rhombus.
_MOST_DOTS_A_SIDE = 32
_DEPTH_NAMES = ("", "differences of halves", "differences of differences", "deeper differences")

_Place = tuple[int, int]


@dataclass(frozen=True)
class _Grid:
    """One rhombus. x counts columns and y pixels, with `centre` on the long diagonal."""

    n: int
    group: int  # The bytes of each factor that one dot stands for.
    column_width: float
    rise: float  # The pixels from (i, j) up to (i + 1, j).
    centre: float = 0

    @property
    def height(self) -> float:
        return 2 * (self.n * self.rise + _LABEL_ROOM)

    @property
    def diameter(self) -> float:
        spacing = self.group * min(2 * self.rise, hypot(self.column_width, self.rise))
        return min(0.56 * spacing, 26)

    def point(self, i: float, j: float) -> Point:
        return i + j, round(self.centre + (i - j) * self.rise, 1)

    def dot(self, place: _Place) -> Point:
        i, j = ((k * self.group + min((k + 1) * self.group, self.n) - 1) / 2 for k in place)
        return self.point(i, j)

    def outline(self, block: Block) -> list[Point]:
        corners = ((0, 0), (block.size, 0), (block.size, block.size), (0, block.size))
        return [self.point(block.i + di - 0.5, block.j + dj - 0.5) for di, dj in corners]


def draw_rhombus(products: Products, name: str) -> Figure:
    # An uneven split pads the high half with zeros, so its middle product reaches further.
    n = max([products.n_bytes, *(block.i + block.size for block in products.blocks(products.main))])
    panels = [products.main]
    if any(product.rhombus == REDUCTION for product in products.labelled):
        panels.append(REDUCTION)
    width = plot_width(_MARGIN)
    column_width = min((width - 2 * _CORNER_ROOM) / (2 * n), 64)
    group = next(2**power for power in range(16) if n <= _MOST_DOTS_A_SIDE * 2**power)
    grid = _Grid(n, group, column_width, column_width * (0.62 if len(panels) == 1 else 0.46))

    height = round(grid.height * len(panels))
    reach = width / column_width / 2
    step = next(2**power for power in range(16) if column_width * 2**power >= 28)
    ticks = [(k, str(k)) for k in range(0, 2 * n - 1, step)]
    x = Axis(n - 1 + reach, n - 1 - reach, "column i + j (byte of the product)", ticks)
    scene = Scene(
        f"{name}: order of the byte products",
        _summary(products, group) + f" Padded to {n} bytes." * (n > products.n_bytes),
        x,
        Axis(0, height),
        height,
        _MARGIN,
    )
    for row, panel in enumerate(panels):
        _draw_panel(
            scene, replace(grid, centre=height - (row + 0.5) * grid.height), products, panel
        )
    _draw_key(scene, column_width)
    return Figure(scene)


def _summary(products: Products, group: int) -> str:
    if not (products.labelled or products.for_quotient or products.unlabelled):
        return "This kernel multiplies nothing."
    counts = Counter(product.rhombus for product in products.labelled)
    main, full = counts[products.main], products.n_bytes**2
    text = f"{main:,} multiplications for {' × '.join(products.main)}"
    if 0 < main < full and not counts[REDUCTION]:
        text += f", where schoolbook takes {full:,}"
    others = {
        "for q × p": counts[REDUCTION],
        "to find q (not drawn)": len(products.for_quotient),
        "unlabelled (not drawn)": len(products.unlabelled),
    }
    text += "".join(f"; {count:,} {what}" for what, count in others.items() if count)
    return text + (f". A dot is {group} × {group} bytes." if group > 1 else ".")


def _draw_panel(scene: Scene, grid: _Grid, products: Products, panel: tuple[str, str]) -> None:
    dots: dict[_Place, list[tuple[int, Product]]] = {}  # In the order that they are first reached.
    for rank, product in enumerate(products.labelled):
        if product.rhombus == panel:
            i, j = product.place
            dots.setdefault((i // grid.group, j // grid.group), []).append((rank, product))

    blocks = products.blocks(panel)
    _draw_outlines(scene, grid, blocks)
    if not products.unlabelled:  # Or else a gap might be one of those.
        saves_whole_blocks = panel != SQUARING and grid.n == products.n_bytes
        _draw_gaps(scene, grid, blocks if saves_whole_blocks else [], set(dots))
    _draw_corners(scene, grid, panel)
    if blocks and 2 * blocks[0].size == grid.n:
        _name_blocks(scene, grid, blocks[0], [ran[0][1] for ran in dots.values()])
    if not dots:
        return

    total = len(products.labelled)
    points = [grid.dot(place) for place in dots]
    colours = [palette.in_time(ran[0][0] / max(total - 1, 1)) for ran in dots.values()]
    hover = [_hover(ran) for ran in dots.values()]
    if strokes := [[grid.dot(place) for place in ends] for ends in _strokes(list(dots))]:
        name = _once(scene, "consecutive products")
        scene.marks.append(Paths(strokes, palette.FAINT_INK, name=name))
    scene.marks.append(Dots(points, colours, grid.diameter, hover=hover))
    if grid.diameter >= 20 and total < 100:
        for point, colour, ran in zip(points, colours, dots.values(), strict=True):
            scene.labels.append(Label(point, str(ran[0][0] + 1), palette.ink_on(colour)))


def _once(scene: Scene, name: str) -> str:
    """`name` for the legend, unless the other rhombus has put it there."""
    return "" if any(mark.name == name for mark in scene.marks) else name


def _hover(ran: Sequence[tuple[int, Product]]) -> str:
    rank, first = ran[0]
    more = f" and {len(ran) - 1} more" if len(ran) > 1 else ""
    when = ", ".join((f"no. {rank + 1}", f"cycle {first.cycle}", *first.phase))
    return f"{first.left} × {first.right}{more}\n{when}"


def _strokes(places: Sequence[_Place]) -> list[tuple[_Place, _Place]]:
    """The ends of each run of products along a row or a column, whichever the kernel follows."""
    lines: tuple[Callable[[_Place], int], ...] = (sum, itemgetter(0), itemgetter(1))
    runs = min(([list(run) for _, run in groupby(places, line)] for line in lines), key=len)
    return [(min(run), max(run)) for run in runs if len(run) > 1]


def _draw_outlines(scene: Scene, grid: _Grid, blocks: Sequence[Block]) -> None:
    beside = [sibling for block in blocks for sibling in block.siblings()[:2]]
    squares = [Block(0, 0, grid.n), *blocks, *dict.fromkeys(beside)]
    for depth, (fill, edge) in enumerate(palette.DEPTHS):
        alike = [b for b in squares if min(b.depth, len(palette.DEPTHS) - 1) == depth]
        if alike:
            outlines = [grid.outline(block) for block in alike]
            name = "sums of two digits" if alike[0].is_sum else _DEPTH_NAMES[depth]
            scene.marks.append(Paths(outlines, edge, fill=fill, name=_once(scene, name)))


def _draw_gaps(scene: Scene, grid: _Grid, blocks: Sequence[Block], done: set[_Place]) -> None:
    """Mark the products that never ran: a count where Karatsuba saves a block, or else specks."""
    side = range(-(-grid.n // grid.group))
    gaps = {(i, j) for i in side for j in side} - done
    for block in blocks:
        i, j, *_ = block.siblings()[2]
        rows, columns = (range(k // grid.group, (k + block.size) // grid.group) for k in (i, j))
        saved = {(row, column) for row in rows for column in columns}
        if saved <= gaps and block.size * grid.column_width >= 50:
            gaps -= saved
            middle = grid.point(i + (block.size - 1) / 2, j + (block.size - 1) / 2)
            scene.labels.append(Label(middle, f"{block.size**2} saved", palette.FAINT_INK))
    if gaps:
        points = [grid.dot(place) for place in sorted(gaps)]
        name = _once(scene, "never computed")
        scene.marks.append(Dots(points, [palette.RULE] * len(points), 3, name))


def _name_blocks(scene: Scene, grid: _Grid, middle: Block, products: list[Product]) -> None:
    """Beside each of Karatsuba's three outermost products, the phase that it ran in."""
    low, high, _ = middle.siblings()
    half, gap = (middle.size - 1) / 2, 0.5 + 9 / grid.rise
    offsets = {low: (-gap, half), high: (half, 2 * half + gap), middle: (2 * half + gap, half)}
    phases = [{each.phase[:1] for each in products if block.holds(each.place)} for block in offsets]
    if any(len(names) != 1 for names in phases) or len(set().union(*phases)) < len(phases):
        return  # They have no phase each.
    for (block, (di, dj)), (phase,) in zip(offsets.items(), phases, strict=True):
        at = grid.point(block.i + di, block.j + dj)
        scene.labels.append(
            Label(at, "".join(phase), palette.INK, "start" if block is low else "end", 14)
        )


def _draw_corners(scene: Scene, grid: _Grid, panel: tuple[str, str]) -> None:
    last, gap = grid.n - 1, 6 / grid.column_width
    reach = grid.n * grid.rise + 11

    def text(i: int, j: int) -> str:
        return f"{panel[0]}[{i}]·{panel[1]}[{j}]"

    size = 12 if last < 100 else 10
    scene.labels.extend(
        (
            Label((-1 - gap, grid.centre), text(0, 0), palette.INK, "start", size),
            Label((2 * last + 1 + gap, grid.centre), text(last, last), palette.INK, "end", size),
            Label((last, grid.centre + reach), text(last, 0), palette.INK, size=size),
            Label((last, grid.centre - reach), text(0, last), palette.INK, size=size),
        )
    )


def _draw_key(scene: Scene, column_width: float) -> None:
    """The colours of time, in the empty corner at the top right."""
    swatches, y = 16, scene.y.stop - 14

    def x(pixels_from_right: float) -> float:
        return scene.x.stop + pixels_from_right / column_width

    for k in range(swatches):
        box = (x(128 - 6 * k), x(121.5 - 6 * k), y - 5, y + 5)
        scene.marks.append(Boxes([box], palette.in_time(k / (swatches - 1))))
    scene.labels.append(Label((x(133), y), "first", palette.FAINT_INK, "end"))
    scene.labels.append(Label((x(27), y), "last", palette.FAINT_INK, "start"))
