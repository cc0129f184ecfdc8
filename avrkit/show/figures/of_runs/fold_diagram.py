"""The fold diagram: a row for each word that lies outside the result, and where it lands."""

from avrkit.analysis.arithmetic.folds import Folding
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import thinned
from avrkit.show.figures.drawing.scene import (
    Axis,
    Boxes,
    Drawing,
    Label,
    Paths,
    Scene,
    margin_for,
    plot_width,
)
from avrkit.show.figures.drawing.text import FONT_SIZE, signed, text_width

_ROW_HEIGHT = 34
_HALF = 0.36  # Of a box's height, in rows.
_KINDS = {
    palette.KEPT: "stays",
    palette.FOLDED: "folds away",
    palette.ADDED: "is added",
    palette.SUBTRACTED: "is subtracted",
}

_Cell = tuple[float, int, str, str]  # Its row, place, text and hover.


def draw_fold(fold: Folding, product: int, is_congruent: bool, name: str) -> Drawing:
    n, bits, words = fold.n_words, fold.word_bits, fold.words(product)
    names = {place: f"w{place + fold.below}" for place in words}
    outside = [place for place in words if place >= n] + [k for k in reversed(words) if k < 0]
    sum_row = len(outside) + 1.4
    carry = fold.total(product) >> n * bits

    cells: dict[str, list[_Cell]] = {colour: [] for colour in _KINDS}
    for place, word in words.items():
        colour = palette.FOLDED if place in outside else palette.KEPT
        cells[colour].append((0, place, names[place], f"{names[place]} = {word:#x}"))
    moves: list[tuple[float, int, str, int]] = [
        (y, place, names[place], words[place]) for y, place in enumerate(outside, 1)
    ]
    last_move = (sum_row + 1, n, "c", carry)
    for row, place, text, value in [*moves, last_move]:
        cells[palette.FOLDED].append((row, place, text, f"{text} = {value:#x}"))
        for k, times in fold.landings(place).items():
            colour = palette.ADDED if times > 0 else palette.SUBTRACTED
            hover = f"{_times(times, text)} at 2^{_minus(k * bits)}"
            cells[colour].append((row, k, _times(times, text), hover))
    cells[palette.FOLDED].append((sum_row, n, "c", f"c = {carry}"))

    shift = f" / 2^{fold.below * bits}" * bool(fold.below)
    row_names = [(0, f"product{shift}"), *((y, f"fold {text}") for y, _, text, _ in moves)]
    y = Axis(sum_row + 1.6, -1.2, ticks=[*row_names, (sum_row, "sum"), (sum_row + 1, "fold c")])
    first, last = min(words), max(*words, n) + 1
    step = -(-n // 7)
    ticks = [(k, _minus(k * bits)) for k in range(first, last + 1) if k % step == 0]
    x = Axis(last + 0.1, first - 0.1, "bit of the result", ticks)
    modulus = " ".join(_power(sign, k * bits) for k, sign in sorted(fold.terms.items())[::-1])
    scene = Scene(
        f"{name}: where the product's words land",
        f"Modulo p = {modulus.removeprefix('+ ')}, in words of {bits} bits. For these operands the "
        f"sum's carry is c = {_minus(carry)}, and the kernel's result is "
        f"{'' if is_congruent else 'NOT '}congruent to the sum.",
        thinned(x, plot_width(margin_for(y))),
        y,
        round((y.start - y.stop) * _ROW_HEIGHT),
        margin_for(y),
        alt=" ".join(_sentence(fold, place, names[place]) for place in outside),
    )
    scene.marks.append(Boxes([(0, n, y.start, y.stop)], palette.PANEL))
    scene.labels.append(Label((n / 2, -0.8), f"the result's {n * bits} bits", palette.FAINT_INK))
    scene.marks.append(Boxes([(0.02, n - 0.02, sum_row - _HALF, sum_row + _HALF)], palette.KEPT))
    scene.labels.append(Label((n / 2, sum_row), "the rows above, added", palette.INK))
    scene.marks.append(Paths([[(0, sum_row - 0.7), (n + 1, sum_row - 0.7)]], palette.INK))
    _draw_cells(scene, cells)
    for row, place, _, _ in [*moves, last_move]:
        _draw_arrow(scene, row, place, fold)
    rows = [
        {"word": names[place], "value": hex(word), "from bit": place * bits}
        | {"to bit": k * bits, "times": times}
        for place, word in words.items()
        for k, times in fold.landings(place).items()
    ]
    return Drawing(scene, rows)


def _minus(number: int) -> str:
    return signed(number, "d").removeprefix("+")


def _times(times: int, text: str) -> str:
    return signed(times) + f"·{text}" if abs(times) > 1 else signed(times)[0] + text


def _power(sign: int, bit: int) -> str:
    return f"{signed(sign)[0]} {f'2^{bit}' if bit else 1}"


def _sentence(fold: Folding, place: int, name: str) -> str:
    landings = fold.landings(place).items()
    parts = (f"{_times(times, name)} at bit {k * fold.word_bits}" for k, times in landings)
    return f"{name} becomes {', '.join(parts)}."


def _draw_cells(scene: Scene, cells: dict[str, list[_Cell]]) -> None:
    width = scene.plot_width / abs(scene.x.stop - scene.x.start)
    widest = max(text_width(text, 1) for alike in cells.values() for _, _, text, _ in alike)
    size, gap = min(FONT_SIZE + 1, (width - 4) / widest), 1 / width
    for colour, alike in cells.items():
        if alike:
            boxes = [(k + gap, k + 1 - gap, y - _HALF, y + _HALF) for y, k, _, _ in alike]
            scene.marks.append(Boxes(boxes, colour, _KINDS[colour], [cell[3] for cell in alike]))
            for y, k, text, _ in alike:
                scene.labels.append(Label((k + 0.5, y), text, palette.ink_on(colour), size=size))


def _draw_arrow(scene: Scene, row: float, place: int, fold: Folding) -> None:
    """From a word to the nearest place where it lands. The axis runs from right to left."""
    landings = fold.landings(place)
    start, stop, way = (
        (place, max(landings) + 1, 1) if place > 0 else (place + 1, min(landings), -1)
    )
    if start != stop:
        tip = scene.beside((stop, row), -2 * way)
        head = [tip, scene.beside(tip, -8 * way, 4), scene.beside(tip, -8 * way, -4)]
        scene.marks.append(Paths([[scene.beside((start, row), 2 * way), tip]], palette.FAINT_INK))
        scene.marks.append(Paths([head], palette.FAINT_INK, 0, palette.FAINT_INK))
