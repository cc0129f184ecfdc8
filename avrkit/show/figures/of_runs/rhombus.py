"""The rhombus: a dot for each product of two limbs, over its column of the result.

As in Seo and Kim (2014), a[0]·b[0] is the right corner and a[n-1]·b[0] the top one, and
Montgomery's q × p is a second rhombus underneath.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from math import hypot
from operator import itemgetter

from avrkit.analysis.arithmetic.products import REDUCTION, SQUARING, Block, Product, Products
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.scene import (
    Axis,
    Dots,
    Drawing,
    Label,
    Paths,
    Point,
    Row,
    Scene,
    plot_width,
)
from avrkit.show.figures.drawing.text import text_width
from avrkit.show.figures.of_runs.rhombus_order import (
    LANES_HEIGHT,
    borders,
    draw_key,
    draw_lanes,
    shade_of,
)

_MARGIN = 20
_CORNER_ROOM, _LABEL_ROOM = 78, 26  # Pixels for the labels beside and above a rhombus.
_MOST_DOTS_A_SIDE = 32
_DEPTH_NAMES = ("", "differences of halves", "differences of differences", "deeper differences")

_Place = tuple[int, int]


@dataclass(frozen=True)
class _Grid:
    """One rhombus. x counts columns and y pixels, with `centre` on the long diagonal."""

    n: int
    group: int  # The limbs of each factor that one dot stands for.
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


def draw_rhombus(products: Products, name: str, modulus: int | None = None) -> Drawing:
    # An uneven split pads the high half with zeros, so its middle product reaches further.
    n = max([products.n_limbs, *(block.i + block.size for block in products.blocks(products.main))])
    panels, limb = [products.main], products.chip.limb
    if any(product.rhombus == REDUCTION for product in products.labelled):
        panels.append(REDUCTION)
    width = plot_width(_MARGIN)
    column_width = min((width - 2 * _CORNER_ROOM) / (2 * n), 64)
    group = next(2**power for power in range(16) if n <= _MOST_DOTS_A_SIDE * 2**power)
    grid = _Grid(n, group, column_width, column_width * (0.62 if len(panels) == 1 else 0.46))

    height = round(grid.height * len(panels)) + LANES_HEIGHT * (len(panels) - 1)
    reach = width / column_width / 2
    step = next(2**power for power in range(16) if column_width * 2**power >= 28)
    ticks = [(k, str(k)) for k in range(0, 2 * n - 1, step)]
    x = Axis(n - 1 + reach, n - 1 - reach, f"column i + j ({limb} of the product)", ticks)
    scene = Scene(
        f"{name}: order of the {limb} products",
        _summary(products, group) + f" Padded to {n} {limb}s." * (n > products.n_limbs),
        x,
        Axis(0, height),
        height,
        _MARGIN,
        alt=_alt(products),
    )
    for panel, centre in zip(panels, (height - grid.height / 2, grid.height / 2), strict=False):
        _draw_panel(scene, replace(grid, centre=centre), products, panel, modulus)
    if len(panels) > 1:
        draw_lanes(scene, products, panels, height / 2)
    draw_key(scene, column_width)
    return Drawing(scene, lambda: _rows(products))


def _rows(products: Products) -> list[Row]:
    return [
        {"number": rank, "cycle": each.cycle, "phase": ", ".join(each.phase)}
        | {"left": str(each.left), "right": str(each.right), "column": sum(each.place)}
        for rank, each in enumerate(products.labelled, 1)
    ]


def _alt(products: Products) -> str:
    if not products.labelled:
        return "An empty rhombus."
    first, last = products.labelled[0], products.labelled[-1]
    return (
        f"A dot for each {products.chip.limb} product, over its column, from dark for the first "
        f"({first.left} × {first.right}) to light for the last ({last.left} × {last.right})."
    )


def _summary(products: Products, group: int) -> str:
    if not (products.labelled or products.for_quotient or products.unlabelled):
        return "This kernel multiplies nothing."
    counts = Counter(product.rhombus for product in products.labelled)
    main, full = counts[products.main], products.n_limbs**2
    text = f"{main:,} multiplications for {' × '.join(products.main)}"
    if 0 < main < full and not counts[REDUCTION]:
        text += f", where schoolbook takes {full:,}"
    others = {
        "for q × p": counts[REDUCTION],
        "to find q (not drawn)": len(products.for_quotient),
        "unlabelled (not drawn)": len(products.unlabelled),
    }
    text += "".join(f"; {count:,} {what}" for what, count in others.items() if count)
    return text + (f". A dot is {group} × {group} {products.chip.limb}s." if group > 1 else ".")


def _draw_panel(
    scene: Scene, grid: _Grid, products: Products, panel: tuple[str, str], modulus: int | None
) -> None:
    dots: dict[_Place, list[tuple[int, Product]]] = {}  # In the order that they are first reached.
    for rank, product in enumerate(products.labelled):
        if product.rhombus == panel:
            i, j = product.place
            dots.setdefault((i // grid.group, j // grid.group), []).append((rank, product))

    blocks = products.blocks(panel)
    _draw_outlines(scene, grid, blocks)
    if panel == SQUARING and not blocks:
        _draw_doubled(scene, grid, products)
    if not products.unlabelled:  # Or else a gap might be one of those.
        explained = set(dots)
        if panel == REDUCTION and modulus and not blocks:
            explained |= _draw_vanished(scene, grid, products, modulus)
        saves_whole_blocks = panel != SQUARING and grid.n == products.n_limbs
        _draw_gaps(scene, grid, blocks if saves_whole_blocks else [], explained, panel == SQUARING)
    _draw_corners(scene, grid, panel)
    if blocks and 2 * blocks[0].size == grid.n:
        _name_blocks(scene, grid, blocks[0], [ran[0][1] for ran in dots.values()])
    if not dots:
        return
    if not blocks and grid.group == 1:
        _draw_borders(scene, grid, [ran[0][1] for ran in dots.values()])

    total = len(products.labelled)
    is_double = any(each.rhombus != panel for each in products.labelled)
    points = [grid.dot(place) for place in dots]
    colours = [shade_of(ran[0][0], total) for ran in dots.values()]
    hover = [_hover(ran) for ran in dots.values()]
    if strokes := [[grid.dot(place) for place in ends] for ends in _strokes(list(dots))]:
        name = scene.once("consecutive products" + " of one rhombus" * is_double)
        scene.marks.append(Paths(strokes, palette.FAINT_INK, name=name))
    diagonal = [any(p.left == p.right for _, p in ran) for ran in dots.values()]
    for is_diagonal in sorted(set(diagonal)):
        chosen = [k for k, each in enumerate(diagonal) if each == is_diagonal]
        mark = Dots([points[k] for k in chosen], [colours[k] for k in chosen], grid.diameter)
        mark = replace(mark, hover=[hover[k] for k in chosen])
        if is_diagonal:
            mark = replace(mark, shape="square", name="diagonal, added once")
        scene.marks.append(mark)
    if grid.diameter >= 20 and total < 100:
        for point, colour, ran in zip(points, colours, dots.values(), strict=True):
            scene.labels.append(Label(point, str(ran[0][0] + 1), palette.ink_on(colour)))


def _draw_borders(scene: Scene, grid: _Grid, products: Sequence[Product]) -> None:
    phases = {each.place: each.phase[:1] for each in products if each.left != each.right}
    if edges := [[grid.point(*end) for end in edge] for edge in borders(phases)]:
        scene.marks.append(Paths(edges, palette.INK, 1.5, name=scene.once("between phases")))


def _draw_doubled(scene: Scene, grid: _Grid, products: Products) -> None:
    gap, end = grid.group / 2, grid.n - 0.5
    corners = [grid.point(gap - 0.5, -0.5), grid.point(end, -0.5), grid.point(end, end - gap)]
    fill, edge = palette.DOUBLED
    places = [each.place for each in products.labelled if each.rhombus == SQUARING]
    name = "computed once, doubled" if len(set(places)) == len(places) else "counts twice"
    scene.marks.append(Paths([corners], edge, fill=fill, name=name))


def _draw_vanished(scene: Scene, grid: _Grid, products: Products, modulus: int) -> set[_Place]:
    """Shade the rows of the modulus's limbs that are 0 or 1 and were never multiplied."""
    used = {each.right.limb for each in products.labelled if each.rhombus == REDUCTION}
    bits = products.chip.limb_bits
    trivial = [j not in used and (modulus >> bits * j) % (1 << bits) <= 1 for j in range(grid.n)]
    places: set[_Place] = set()
    for is_trivial, run in groupby(range(grid.n), trivial.__getitem__):
        if not is_trivial:
            continue
        js = list(run)
        low, high, end = js[0] - 0.5, js[-1] + 0.5, grid.n - 0.5
        corners = [grid.point(*at) for at in ((-0.5, low), (end, low), (end, high), (-0.5, high))]
        fill, edge = palette.VANISHED
        scene.marks.append(Paths([corners], edge, fill=fill, name=scene.once("vanished")))
        places |= {(i // grid.group, j // grid.group) for i in range(grid.n) for j in js}
        lines = (f"{len(js) * grid.n:,} products vanish:", f"p[{js[0]}] to p[{js[-1]}] are 0 or 1")
        if max(map(text_width, lines)) + 60 < 2 * len(js) * grid.column_width:
            middle = grid.point((grid.n - 1) / 2, (low + high) / 2)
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
    beside = [sibling for block in blocks for sibling in block.siblings()[:2]]
    squares = [Block(0, 0, grid.n), *blocks, *dict.fromkeys(beside)]
    for depth, (fill, edge) in enumerate(palette.DEPTHS):
        alike = [b for b in squares if min(b.depth, len(palette.DEPTHS) - 1) == depth]
        if alike:
            outlines = [grid.outline(block) for block in alike]
            name = "sums of two digits" if alike[0].is_sum else _DEPTH_NAMES[depth]
            scene.marks.append(Paths(outlines, edge, fill=fill, name=scene.once(name)))


def _draw_gaps(
    scene: Scene, grid: _Grid, blocks: Sequence[Block], done: set[_Place], is_square: bool
) -> None:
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
        is_mirror = is_square and all(i < j for i, j in gaps)
        name = scene.once("its mirror image" if is_mirror else "never computed")
        scene.marks.append(Dots(points, [palette.RULE] * len(points), 3, name))


def _name_blocks(scene: Scene, grid: _Grid, middle: Block, products: list[Product]) -> None:
    """Beside each of Karatsuba's three outermost products, the phase that it ran in."""
    low, high, _ = middle.siblings()
    half, gap = (middle.size - 1) / 2, 0.5 + 9 / grid.rise
    offsets = {low: (-gap, half), high: (half, 2 * half + gap), middle: (2 * half + gap, half)}
    if products[0].rhombus == SQUARING:  # Its dots are in the upper halves.
        offsets |= {low: (half, -gap), high: (2 * half + gap, half)}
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
