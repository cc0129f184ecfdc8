"""Rows with MPY: one digit stays in the multiplier, and meets several others in turn.

A *digit* is what the multiplier takes: one word, or two with `multiplier=32`. A product has two
digits, so neighbouring products overlap, and one carry flag cannot add both. Every other product
does not overlap, so a row is added in two chains. `mov` keeps C, and so can feed the multiplier
in the middle of one.

    digit of the sum     5      4      3      2      1      0
    even chain        [  x y[4]   ] [  x y[2]   ] [  x y[0]   ]
    odd chain                [  x y[3]   ] [  x y[1]   ]

A *strip* is a few digits of b that stay in registers, while each digit of a makes a row with them.
The sum is then no wider than the strip, and each row stores its lowest digit.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from avrkit.errors import InputError
from avrkit.targets.msp430.builder.asm import Asm, load
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.builder.words import Cell, Digit, Word


def digit_count(name: str, given: int | None, default: int, most: int) -> int:
    """An option that counts digits, checked."""
    if given is not None and not 1 <= given <= most:
        reason = "needs more registers than there are" if given else "leaves nothing to multiply"
        raise InputError(f"{name} = {given} {reason}. Choose {name} from 1 to {most}.")
    return given or default


def add_row(
    total: Sum,
    unit: Multiplier,
    k: int,
    x: Digit,
    y: Sequence[Digit],
    z: Sequence[Cell] = (),
    *,
    onto_z: bool = False,
    clears: bool = False,
    sign: int = 1,
) -> None:
    """total += sign x y, at word k. Changes C.

    The row's lowest digit then leaves the sum for the cells z, if given. With `onto_z` it is added
    to them, and the carry from that starts the odd chain. If the row `clears` it, it is dropped.
    """
    unit.hold(x)
    for j in range(0, len(y), 2):
        total.add_product(k + unit.width * j, unit, x, y[j], sign)
        if j == 0 and clears:  # The sooner it goes, the sooner its register is free.
            total.discard(k, unit.width)
        elif j == 0 and not onto_z:
            total.store(k, z)
    if onto_z:
        for place, cell in enumerate(z, k):
            total.add_into(place, cell)
    for j in range(1, len(y), 2):
        total.add_product(k + unit.width * j, unit, x, y[j], sign)
    total.settle()


def add_rows(
    total: Sum,
    unit: Multiplier,
    k: int,
    a: Sequence[Word],
    b: Sequence[Word],
    z: Sequence[Cell],
    *,
    onto_z: bool = False,
) -> None:
    """total += a b, at word k, for a strip b. Its low len(a) words leave for z. Changes C."""
    asm, w = total.asm, unit.width
    if a:
        rewind(asm, a[0])
    with _reading_again(asm, [word for word in b if isinstance(word, Cell)], a) as first:
        for i, x in enumerate(unit.digits(a)):
            with asm.phase("row", i):
                rewind(asm, first)
                low = z[w * i : min(w * (i + 1), len(a))]
                add_row(total, unit, k + w * i, x, unit.digits(b), low, onto_z=onto_z)


@contextmanager
def _reading_again(asm: Asm, cells: Sequence[Cell], a: Sequence[Word]) -> Iterator[Word]:
    """For the words of a strip that found no register, gives the one to rewind to for each row.

    If they are few, their pointer had better stand still. If it is a's too, it must follow a.
    """
    if not cells or any(isinstance(word, Cell) and word.pointer is cells[0].pointer for word in a):
        yield 0
    elif len(cells) > 2 or cells[0].pointer is asm.stack:
        yield cells[0]
    else:
        with cells[0].pointer.stopping_at(cells[0].offset):
            yield cells[0]


def strips(unit: Multiplier, n: int, widest: int) -> list[range]:
    """n words in as few strips of `widest` digits as may be, nearly equal and the wider first."""
    digits = -(-n // unit.width)
    count = -(-digits // widest)
    ends = [min(n, unit.width * -(-digits * k // count)) for k in range(count + 1)]
    return [range(start, stop) for start, stop in pairwise(ends)]


def room_beside(total: Sum, unit: Multiplier, strip: Sequence[Word], onto_z: bool = False) -> int:
    """The registers that stay free when the sum is as wide as this strip needs.

    With `onto_z` the sum gains its top before its bottom has gone, so it is wider than the strip.
    """
    digits = len(unit.digits(strip))
    widest = unit.width * digits + onto_z * (unit.width if digits % 2 else 1)
    return total.asm.free_registers + len(total.words) - widest


def cache(asm: Asm, words: Sequence[Word], registers: int) -> list[Word]:
    """The same words, as many of them as possible in fresh registers. Changes C."""
    cells = [word for word in words if isinstance(word, Cell)][: max(registers, 0)]
    if len(cells) > 2:
        rewind(asm, cells[0])
    copies: dict[Word, Word] = dict(zip(cells, load(asm, cells), strict=True))
    return [copies.get(word, word) for word in words]


def rewind(asm: Asm, word: Word) -> None:
    """Bring its pointer to a word of a buffer, to read on from there with `@r+`. Changes C."""
    if isinstance(word, Cell) and word.pointer is not asm.stack:
        asm.seek(word)
