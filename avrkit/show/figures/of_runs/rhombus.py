"""The rhombus: a dot for each product of two limbs, over its column of the result.

As in Seo and Kim (2014), a[0]·b[0] is the right corner and a[n-1]·b[0] the top one, and
Montgomery's q × p is a second rhombus underneath, as is any other product that a kernel forms.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, product
from math import hypot
from operator import itemgetter
from typing import NamedTuple

from avrkit.analysis.arithmetic.blocks import Block, with_siblings
from avrkit.analysis.arithmetic.numbers import REDUCTION, Rhombus
from avrkit.analysis.arithmetic.products import Product, Products
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.scene import (
    Anchor,
    Axis,
    Dots,
    Drawing,
    Label,
    Paths,
    Point,
    Row,
    Scene,
    Shape,
    is_narrow,
    plot_width,
)
from avrkit.show.figures.drawing.text import text_width
from avrkit.show.figures.of_runs.rhombus_order import (
    borders,
    draw_key,
    draw_lanes,
    lanes_height,
    shade_of,
)
from avrkit.show.figures.of_runs.rhombus_text import alt, name_of_blocks, summary
from avrkit.spec.contracts import Operation

_MARGIN = 20
_CORNER_ROOM, _LABEL_ROOM = 78, 26  # Pixels for the labels beside and above a rhombus.
_MOST_DOTS_A_SIDE = 32
_TILE = 2  # The limbs in each operand of a wide multiplier.

_SHAPES: tuple[Shape, Shape] = ("circle", "square")  # Off the diagonal of a square, and on it.

_Place = tuple[int, int]
# The products of each dot, with their ranks: by its place, its seat there and that place's seats.
_Dots = dict[tuple[_Place, int, int], list[tuple[int, Product]]]


class _Tile(NamedTuple):
    """The places of the products that one multiplication makes."""

    i: int
    j: int
    rows: int
    columns: int


@dataclass(frozen=True)
class _Grid:
    """One rhombus. x counts columns and y pixels, with `centre` where i = j."""

    rows: int  # The places along i,
    columns: int  # and along j.
    group: int  # The limbs of each factor that one dot stands for.
    column_width: float
    rise: float  # The pixels from (i, j) up to (i + 1, j).
    centre: float = 0

    @property
    def height(self) -> float:
        return (self.rows + self.columns) * self.rise + 2 * _LABEL_ROOM

    @property
    def diameter(self) -> float:
        spacing = self.group * min(2 * self.rise, hypot(self.column_width, self.rise))
        return min(0.56 * spacing, 26)

    def point(self, i: float, j: float) -> Point:
        return i + j, round(self.centre + (i - j) * self.rise, 1)

    def dot(self, place: _Place, seat: int = 0, seats: int = 1) -> Point:
        """Products that share a place lie one above another, and so keep their column."""
        ends = zip(place, (self.rows, self.columns), strict=True)
        i, j = ((k * self.group + min((k + 1) * self.group, n) - 1) / 2 for k, n in ends)
        lift = 0.4 * ((2 * seat + 1) / seats - 1)
        return i + j, self.point(i + lift, j - lift)[1]

    def outline(self, i: float, j: float, rows: float, columns: float) -> list[Point]:
        corners = ((0, 0), (rows, 0), (rows, columns), (0, columns))
        return [self.point(i + di - 0.5, j + dj - 0.5) for di, dj in corners]


def draw_rhombus(products: Products, name: str) -> Drawing:
    panels, limb = products.rhombi, products.chip.limb
    sides = [products.sides(panel) for panel in panels]
    span, width = max(map(sum, sides)), plot_width(_MARGIN)
    corner_room = max(_CORNER_ROOM, *(text_width("[00]·[00]".join(x)) - 4 for x in panels))
    column_width = min((width - 2 * corner_room * (not is_narrow())) / span, 64)
    longest = max(map(max, sides))
    group = next(2**power for power in range(16) if longest <= _MOST_DOTS_A_SIDE * 2**power)
    rise = column_width * (0.62 if len(panels) == 1 else 0.46)
    grids = [_Grid(*each, group, column_width, rise) for each in sides]

    lanes = lanes_height(len(panels))
    height = round(sum(grid.height for grid in grids)) + lanes
    reach = width / column_width / 2
    step = next(2**power for power in range(16) if column_width * 2**power >= 28)
    ticks = [(k, str(k)) for k in range(0, span - 1, step)]
    middle = span / 2 - 1
    x = Axis(middle + reach, middle - reach, f"column i + j ({limb} of the product)", ticks)
    title = f"{name}: order of the {limb} products"
    scene = Scene(
        title, summary(products, group), x, Axis(0, height), height, _MARGIN, alt=alt(products)
    )
    # The main rhombus is above the lanes, and the others stand on the axis.
    heights = [grid.height for grid in grids]
    middles = [sum(heights[k + 1 :]) + each / 2 for k, each in enumerate(heights)]
    middles[0] = height - heights[0] / 2
    for panel, grid, y in zip(panels, grids, middles, strict=True):
        centre = y - (grid.rows - grid.columns) * rise / 2
        _draw_panel(scene, replace(grid, centre=centre), products, panel)
    if lanes:
        draw_lanes(scene, products, (height - heights[0] + sum(heights[1:])) / 2)
    draw_key(scene, column_width)
    return Drawing(scene, lambda: _rows(products))


def _rows(products: Products) -> list[Row]:
    return [
        {"number": rank, "cycle": each.cycle, "phase": ", ".join(each.phase)}
        | {"left": str(each.left), "right": str(each.right), "column": sum(each.place)}
        for rank, each in enumerate(products.labelled, 1)
    ]


def _draw_panel(scene: Scene, grid: _Grid, products: Products, panel: Rhombus) -> None:
    dots: _Dots = {}
    seats = products.seats() if grid.group == 1 else [(0, 1)] * len(products.labelled)
    for rank, (each, seat) in enumerate(zip(products.labelled, seats, strict=True)):
        if each.rhombus == panel:
            i, j = each.place
            dots.setdefault(((i // grid.group, j // grid.group), *seat), []).append((rank, each))

    blocks, is_square = products.blocks(panel), panel[0] == panel[1]
    firsts = [ran[0][1] for ran in dots.values()]
    own = [each for each in products.labelled if each.rhombus == panel]
    _draw_outlines(scene, grid, blocks)
    if is_square and not blocks and (dots or products.contract.operation is Operation.SQUARE):
        _draw_doubled(scene, grid, own)
    if tiles := _tiles(own) if grid.group == 1 else []:
        _draw_tiles(scene, grid, tiles)
    if not products.unlabelled:  # Or else a gap might be one of those.
        explained = {place for place, _, _ in dots}
        if panel == REDUCTION and not blocks:
            explained |= _draw_vanished(scene, grid, products)
        is_even = all(len(set(map(len, block.parts))) == 1 for block in blocks)
        is_counted = not is_square and (is_even or grid.rows == products.n_limbs)
        _draw_gaps(scene, grid, blocks if is_counted else [], explained, is_square)
    _draw_corners(scene, grid, panel)
    if blocks and 2 * blocks[0].size == 2 * blocks[0].i == grid.rows:
        _name_blocks(scene, grid, blocks[0], firsts)
    if dots and not blocks and grid.group == 1:
        _draw_borders(scene, grid, firsts, tiles)
    if dots and not tiles:
        _draw_strokes(scene, grid, dots, products)
    if dots:
        _draw_dots(scene, grid, dots, products)


def _draw_strokes(scene: Scene, grid: _Grid, dots: _Dots, products: Products) -> None:
    if strokes := _strokes([place for place, _, _ in dots]):
        name = scene.once("consecutive products" + " of one rhombus" * (len(products.rhombi) > 1))
        lines = [[grid.dot(place) for place in ends] for ends in strokes]
        scene.marks.append(Paths(lines, palette.FAINT_INK, name=name))


def _draw_dots(scene: Scene, grid: _Grid, dots: _Dots, products: Products) -> None:
    total = len(products.labelled)
    kinds: dict[tuple[int, bool], _Dots] = {}
    for key, ran in dots.items():
        kinds.setdefault((key[2], any(p.left == p.right for _, p in ran)), {})[key] = ran
    for (seats, is_diagonal), alike in sorted(kinds.items()):
        points = [grid.dot(*key) for key in alike]
        colours = [shade_of(ran[0][0], total) for ran in alike.values()]
        diameter = grid.diameter if seats == 1 else min(1.5 * grid.rise / seats, grid.diameter)
        name = "diagonal, added once" if is_diagonal else "shares its place" * (seats > 1)
        hover, shape = list(map(_hover, alike.values())), _SHAPES[is_diagonal]
        scene.marks.append(Dots(points, colours, diameter, scene.once(name), hover, shape))
    if grid.diameter >= 20 and total < 100:
        for key, ((rank, _), *_) in dots.items():
            if key[2] == 1:
                ink = palette.ink_on(shade_of(rank, total))
                scene.labels.append(Label(grid.dot(*key), str(rank + 1), ink))


def _tiles(products: Sequence[Product]) -> list[_Tile]:
    """One for each multiplication, if any makes several neighbouring products at once."""
    tiles = []
    for _, together in groupby(products, lambda each: each.cycle):
        rows, columns = zip(*(each.place for each in together), strict=True)
        i, j = min(rows), min(columns)
        tiles.append(_Tile(i, j, max(rows) - i + 1, max(columns) - j + 1))
    longest = max((max(each.rows, each.columns) for each in tiles), default=0)
    return tiles if longest == _TILE else []


def _draw_tiles(scene: Scene, grid: _Grid, tiles: Sequence[_Tile]) -> None:
    outlines = [grid.outline(i + 0.1, j + 0.1, n - 0.2, m - 0.2) for i, j, n, m in tiles]
    closed = [[*corners, corners[0]] for corners in outlines]
    scene.marks.append(Paths(closed, palette.TILE, name=scene.once("one multiplication")))
    middles = {(i, j): grid.point(i + (n - 1) / 2, j + (m - 1) / 2) for i, j, n, m in tiles}
    if strokes := _strokes(list(middles)):
        lines = [[middles[end] for end in ends] for ends in strokes]
        scene.marks.append(Paths(lines, palette.FAINT_INK, name=scene.once("consecutive ones")))


def _draw_borders(
    scene: Scene, grid: _Grid, products: Sequence[Product], tiles: Sequence[_Tile]
) -> None:
    if any(each.i % _TILE or each.j % _TILE for each in tiles):
        return
    side = _TILE if tiles else 1
    phases = {
        (i // side, j // side): each.phase[:1]
        for each in products
        for i, j in [each.place]
        if each.left.name != each.right.name or i // side != j // side
    }
    edges = [
        [grid.point(*(side * (k + 0.5) - 0.5 for k in end)) for end in edge]
        for edge in borders(phases)
    ]
    if edges:
        scene.marks.append(Paths(edges, palette.INK, 1.5, name=scene.once("between phases")))


def _draw_doubled(scene: Scene, grid: _Grid, products: Sequence[Product]) -> None:
    gap, end = grid.group / 2, grid.rows - 0.5
    corners = [grid.point(gap - 0.5, -0.5), grid.point(end, -0.5), grid.point(end, end - gap)]
    fill, edge = palette.DOUBLED
    places = [each.place for each in products]
    name = "computed once, doubled" if len(set(places)) == len(places) else "counts twice"
    scene.marks.append(Paths([corners], edge, fill=fill, name=name))


def _draw_vanished(scene: Scene, grid: _Grid, products: Products) -> set[_Place]:
    """Shade the rows of the modulus's limbs that are 0 or 1 and were never multiplied."""
    used = {each.right.limb for each in products.labelled if each.rhombus == REDUCTION}
    bits, p = products.chip.limb_bits, products.contract.modulus or 0
    trivial = [j not in used and (p >> bits * j) % (1 << bits) <= 1 for j in range(grid.columns)]
    places: set[_Place] = set()
    for is_trivial, run in groupby(range(grid.columns), trivial.__getitem__):
        if not is_trivial:
            continue
        js = list(run)
        low, high, end = js[0] - 0.5, js[-1] + 0.5, grid.rows - 0.5
        corners = [grid.point(*at) for at in ((-0.5, low), (end, low), (end, high), (-0.5, high))]
        fill, edge = palette.VANISHED
        scene.marks.append(Paths([corners], edge, fill=fill, name=scene.once("vanished")))
        places |= {(i // grid.group, j // grid.group) for i in range(grid.rows) for j in js}
        count = len(js) * grid.rows
        lines = (f"{count:,} products vanish:", f"p[{js[0]}] to p[{js[-1]}] are 0 or 1")
        if max(map(text_width, lines)) + 60 < 2 * min(len(js), grid.rows) * grid.column_width:
            middle = grid.point((grid.rows - 1) / 2, (low + high) / 2)
            for line, down in zip(lines, (-8, 8), strict=True):
                scene.labels.append(Label(scene.beside(middle, 0, down), line, palette.INK))
    return places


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
    squares = with_siblings(blocks)
    for depth, (fill, edge) in enumerate(palette.DEPTHS):
        alike = [b for b in squares if min(b.depth, len(palette.DEPTHS) - 1) == depth]
        outlines = [grid.outline(0, 0, grid.rows, grid.columns)] * (depth == 0)
        if outlines := outlines + [grid.outline(b.i, b.j, b.size, b.size) for b in alike]:
            name = scene.once(name_of_blocks(blocks, depth))
            scene.marks.append(Paths(outlines, edge, fill=fill, name=name))


def _draw_gaps(
    scene: Scene, grid: _Grid, blocks: Sequence[Block], done: set[_Place], is_square: bool
) -> None:
    """Mark the products that never ran: a count where Karatsuba saves a block, or else specks."""
    group = grid.group
    gaps = set(product(range(-(-grid.rows // group)), range(-(-grid.columns // group)))) - done
    for i, j, rows, columns, count in filter(None, map(Block.saving, blocks)):
        ranges = range(i // group, (i + rows) // group), range(j // group, (j + columns) // group)
        if (saved := set(product(*ranges))) <= gaps and min(
            rows, columns
        ) * grid.column_width >= 50:
            gaps -= saved
            middle = grid.point(i + (rows - 1) / 2, j + (columns - 1) / 2)
            scene.labels.append(Label(middle, f"{count} saved", palette.FAINT_INK))
    if gaps:
        points = [grid.dot(place) for place in sorted(gaps)]
        is_mirror = is_square and all(i < j for i, j in gaps)
        name = scene.once("its mirror image" if is_mirror else "never computed")
        scene.marks.append(Dots(points, [palette.RULE] * len(points), 3, name))


def _name_blocks(scene: Scene, grid: _Grid, middle: Block, products: list[Product]) -> None:
    """Beside each of Karatsuba's three outermost products, the phase that it ran in."""
    low, high = middle.siblings()
    half, gap = (middle.size - 1) / 2, 0.5 + 9 / grid.rise
    offsets = {low: (-gap, half), high: (half, 2 * half + gap), middle: (2 * half + gap, half)}
    if products[0].left.name == products[0].right.name:  # Its dots are in the upper halves.
        offsets |= {low: (half, -gap), high: (2 * half + gap, half)}
    phases = [{each.phase[:1] for each in products if block.holds(each.place)} for block in offsets]
    if any(len(names) != 1 for names in phases) or len(set().union(*phases)) < len(phases):
        return  # They have no phase each.
    for (block, (di, dj)), (phase,) in zip(offsets.items(), phases, strict=True):
        at = grid.point(block.i + di, block.j + dj)
        scene.labels.append(
            Label(at, "".join(phase), palette.INK, "start" if block is low else "end", 14)
        )


def _draw_corners(scene: Scene, grid: _Grid, panel: Rhombus) -> None:
    i, j, gap = grid.rows - 1, grid.columns - 1, 6 / grid.column_width
    corners: list[tuple[_Place, Point, Anchor]] = [
        ((0, 0), (-1 - gap, grid.centre), "start"),
        ((i, j), (i + j + 1 + gap, grid.centre + (i - j) * grid.rise), "end"),
        ((i, 0), (i, grid.centre + (grid.rows * grid.rise + 11)), "middle"),
        ((0, j), (j, grid.centre - (grid.columns * grid.rise + 11)), "middle"),
    ]
    size = 12 if max(i, j) < 100 else 10
    is_strip = i != j and 0 in (i, j)  # It has only two ends.
    for (left, right), at, anchor in corners[2 * is_narrow() : 2 if is_strip else 4]:
        text = f"{panel[0]}[{left}]·{panel[1]}[{right}]"
        scene.labels.append(Label(at, text, palette.INK, anchor, size))
