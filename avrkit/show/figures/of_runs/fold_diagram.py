"""The fold diagram: a row for each word that lies outside the result, and where it lands."""

import re

from avrkit.analysis.arithmetic.folds import Folding
from avrkit.show.figures.drawing import palette
from avrkit.show.figures.drawing.axes import thinned
from avrkit.show.figures.drawing.scene import (
    SCREEN_WIDTH,
    Axis,
    Boxes,
    Drawing,
    Label,
    Paths,
    Scene,
    is_narrow,
    margin_for,
    page_width,
    plot_width,
)
from avrkit.show.figures.drawing.text import FONT_SIZE, SMALLEST_IN_PRINT, signed, text_width
from avrkit.spec.moduli import modulus_text

_ROW_HEIGHT = 34
_HALF = 0.36  # Of a box's height, in rows.
_LONG = 10_000  # A multiple of this size does not fit in a box.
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

    letters = _letters(fold, [*outside, n])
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
            cells[colour].append((row, k, _times(times, text, letters.get(abs(times))), hover))
    cells[palette.FOLDED].append((sum_row, n, "c", f"c = {carry}"))

    shift = f" / 2^{fold.shift}" * bool(fold.shift)
    row_names = [(0, f"product{shift}"), *((y, f"fold {text}") for y, _, text, _ in moves)]
    y = Axis(sum_row + 1.6, -1.2, ticks=[*row_names, (sum_row, "sum"), (sum_row + 1, "fold c")])
    first, last = min(*words, 0), max(*words, n) + 1
    step = -(-n // 7)
    ticks = [(k, _minus(k * bits)) for k in range(first, last + 1) if k % step == 0]
    x = Axis(last + 0.1, first - 0.1, "bit of the result", ticks)
    defined = "".join(f", with {letter} = {_number(x)}" for x, letter in letters.items())
    scene = Scene(
        f"{name}: where the product's words land",
        f"Modulo p = {_modulus(fold)}, in words of {bits} bits{defined}. For these operands the "
        f"sum's carry is c = {_number(carry)}, and the kernel's result is "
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
    scene.labels.append(
        Label((n / 2, sum_row), "added" if is_narrow() else "the rows above, added", palette.INK)
    )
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


def _number(number: int) -> str:
    """In decimal if it is short, and otherwise as powers of two or as the ends of its digits."""
    size, zeros = abs(number), (number & -number).bit_length() - 1
    text = str(size) if size < _LONG else modulus_text(size)
    if size >= _LONG and zeros and size >> zeros < _LONG:
        text = f"{size >> zeros} · 2^{zeros}".removeprefix("1 · ")
    text = f"{text[:8]}…{text[-4:]}" if text.startswith("0x") and len(text) > 14 else text
    return "−" * (number < 0) + text.replace("-", "−").replace("*", "·")


def _factor(size: int) -> str:
    text = _number(size)
    return f"({text})" if " " in text else text


def _times(times: int, text: str, letter: str | None = None) -> str:
    factor = f"{letter or _factor(abs(times))}·" * (abs(times) > 1)
    return signed(times)[0] + factor + text


def _letters(fold: Folding, places: list[int]) -> dict[int, str]:
    """A name for each multiple that is too long for a box."""
    sizes = {abs(times) for place in places for times in fold.landings(place).values()}
    long = sorted(size for size in sizes if size >= _LONG)
    return {size: f"m{k}" if len(long) > 1 else "m" for k, size in enumerate(long, 1)}


def _modulus(fold: Folding) -> str:
    if abs(fold.terms[0]) >= _LONG and "0x" not in modulus_text(fold.modulus):
        return _number(fold.modulus)
    parts = (
        f"{signed(times)[0]} {f'2^{bit}' if bit else _factor(abs(times))}"
        for bit, times in sorted(fold.terms.items(), reverse=True)
    )
    return " ".join(parts).removeprefix("+ ")


def _sentence(fold: Folding, place: int, name: str) -> str:
    landings = fold.landings(place).items()
    parts = (f"{_times(times, name)} at bit {k * fold.word_bits}" for k, times in landings)
    return f"{name} becomes {', '.join(parts)}."


def _draw_cells(scene: Scene, cells: dict[str, list[_Cell]]) -> None:
    width = _place_width(scene)
    widest = max(text_width(text, 1) for alike in cells.values() for _, _, text, _ in alike)
    size, gap = min(FONT_SIZE + 1, (width - 4) / widest), 1 / width
    # Print has no smaller type. The row's name then says which word it is, and the box how often.
    is_brief = page_width() != SCREEN_WIDTH and size < SMALLEST_IN_PRINT
    for colour, alike in cells.items():
        if alike:
            boxes = [(k + gap, k + 1 - gap, y - _HALF, y + _HALF) for y, k, _, _ in alike]
            scene.marks.append(Boxes(boxes, colour, _KINDS[colour], [cell[3] for cell in alike]))
            for y, k, text, _ in alike:
                if is_brief:
                    size, text = SMALLEST_IN_PRINT, re.sub(r"^w|·?w\d+$", "", text)
                    if text_width(text, size) > width + 1:
                        continue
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
        size = abs(next(iter(landings.values())))
        text, room = f"× {_factor(size)}", abs(stop - start) * _place_width(scene) - 20
        if len(landings) == 1 and size > 1 and text_width(text, FONT_SIZE) < room:
            above = scene.beside(((start + stop) / 2, row), 0, -10)
            scene.labels.append(Label(above, text, palette.INK))


def _place_width(scene: Scene) -> float:
    return scene.plot_width / abs(scene.x.stop - scene.x.start)
