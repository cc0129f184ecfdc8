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

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import pairwise

from avrkit.errors import InputError
from avrkit.targets.msp430.builder.asm import Asm, load
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.builder.words import Cell, Digit, Word

# By the words in a digit: the digits in the fastest strip, and in the widest whose sum has room.
FASTEST_STRIP = {1: 5, 2: 3}
WIDEST_STRIP = {1: 7, 2: 3}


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
    onto_z: bool = False,
) -> None:
    """total += x y, at word k. Changes C.

    The row's lowest digit then leaves the sum for the cells z, if given. With `onto_z` it is added
    to them, and the carry from that starts the odd chain.
    """
    unit.hold(x)
    for j in range(0, len(y), 2):
        total.add_product(k + unit.width * j, unit, x, y[j])
        if j == 0 and not onto_z:  # The sooner it goes, the sooner its register is free.
            for place, cell in enumerate(z, k):
                total.store(place, cell)
    if onto_z:
        for place, cell in enumerate(z, k):
            total.add_into(place, cell)
    for j in range(1, len(y), 2):
        total.add_product(k + unit.width * j, unit, x, y[j])
    total.settle()


def strips(n: int, widest: int) -> list[range]:
    """n digits in as few strips as may be, of nearly equal widths. The wider come first."""
    count = -(-n // widest)
    ends = [-(-n * k // count) for k in range(count + 1)]
    return [range(start, stop) for start, stop in pairwise(ends)]


def sum_registers(unit: Multiplier, digits: int, onto_z: bool) -> int:
    """What the sum needs for a strip. With `onto_z`, its top comes before its bottom has gone."""
    return unit.width * digits + onto_z * (unit.width if digits % 2 else 1)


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


def add_strip(
    asm: Asm, unit: Multiplier, z: Sequence[Cell], a: Sequence[Word], b: Sequence[Word], start: int
) -> None:
    """z += a b at word `start`. The old z is len(a) + start words long, or 0 if start is."""
    # The new z is a times the low start + len(b) words of a number, so no carry leaves it.
    total = Sum(asm, end=start + len(b) + len(a))
    rewind(asm, a[0])
    for i, x in enumerate(unit.digits(a)):
        with asm.phase("row", i):
            k = start + unit.width * i
            old = z[k : min(k + unit.width, start + len(a))]
            add_row(total, unit, k, x, unit.digits(b), old, onto_z=start > 0)
    with asm.phase("store"):
        for k in range(start + len(a), total.end):
            total.store(k, z[k])


def multiply(
    asm: Asm, unit: Multiplier, z: Sequence[Cell], a: Sequence[Word], b: Sequence[Word]
) -> None:
    """z := a b. The words of a strip that find no register are read where they are. Changes C."""
    w = unit.width
    for number, strip in enumerate(strips(len(unit.digits(b)), FASTEST_STRIP[w] + (w == 1))):
        with asm.phase("strip", number):
            room = asm.free_registers - sum_registers(unit, len(strip), onto_z=number > 0)
            words = cache(asm, b[w * strip.start : w * strip.stop], room)
            left = next((word for word in words if isinstance(word, Cell)), None)
            is_apart = left and left.pointer is not asm.stack and left not in a
            with left.pointer.stopping_at(left.offset) if left and is_apart else nullcontext():
                add_strip(asm, unit, z, a, words, w * strip.start)
            asm.release(*words)
