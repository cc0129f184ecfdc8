"""The last six of karatsuba_nine.py's products: R = L + V H, for the two sides of the rhombus.

    L = (1 + W)(a0 b0 + W a1 b1) + W N01            N01 = (a0 - a1)(b1 - b0)
    H = (1 + W)(a2 b2 + W a3 b3) + W N23            N23 = (a2 - a3)(b3 - b2)

Each product is added onto a word that the one before left in the registers, and each N runs
between its two neighbours, while a0 and b0, or a2 and b2, are still there. Low word first:

    (l0, h)   = a0 b0
    (u, v)    = N01 + (1 + W) h             beta = v - u
    (l1, h)   = a1 b1 + u + l0
    (q, h)    = a2 b2 + h + l1
    (u, v)    = N23 + (1 + W) h             delta = u - v
    (r, h)    = a3 b3 + v

Those two differences take back what the hand-overs add once too often. With L_A = (l0, l1),

    R = L_A + (F - L_A) V + G V^2,       F = (beta + q, delta + q + r),       G = (r + h, h).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, copy_into, masked, subtract
from avrkit.targets.avr.builder.memory import (
    Bookmark,
    Byte,
    Cell,
    Pushed,
    gather,
    load,
    push,
    release,
    reopen,
    seek,
    spill,
    split,
    store,
)
from avrkit.targets.avr.builder.registers import Reg, named

from ..common.rows import PARKING_REGISTERS, multiply, product_bytes


class Sides(NamedTuple):
    """The words that F and G are made of, and the bytes above them."""

    beta: list[Pushed]  # A word and its debt.
    q: list[Reg]
    delta: list[Reg]  # A word and its sign.
    r: list[Reg]
    h: list[Reg]
    debt: Reg  # To be taken from the upper word of G.


def side_products(
    asm: Asm, a: list[Cell], b: list[Cell], l_a: list[Cell], a_mark: Bookmark, b_mark: Bookmark
) -> Sides:
    """Stores L_A and returns the rest of R. X and Z are free before and after. Changes C."""
    word = len(a) // 4
    (a0, a1, a2, a3), (b0, b1, b2, b3) = split(a, word), split(b, word)
    l0, l1_cells = split(l_a, word)

    with asm.phase("L"):
        with asm.phase("low product"):
            reopen(asm, a_mark, b_mark)
            x, y = load(asm, "a0", a0), load(asm, "b0", b0)
            h = multiply(asm, x, y, low_to=l0)
        u, v, debt = cross_product(asm, x, a1, y, b1, h)
        with asm.phase("high product"):
            subtract(asm, v, u)
            asm.adc(debt, asm.zero)
            beta = push(asm, [*v, debt])
            reopen(asm, a_mark, b_mark)
            seek(asm, a1[0])
            l1, h = word_product(asm, a1, load(asm, "b1", b1), u, plus=l0)
            store(asm, l1_cells, l1, keep=True)

    with asm.phase("H"):
        with asm.phase("low product"):
            x, y = [], load(asm, "b2", b2)
            done = product_bytes(asm, arriving(asm, a2, x), y, h, plus=l1, keep_plus=False)
            q = [push(asm, [next(done)])[0] for _ in range(word)]
            h = list(done)
        u, v, debt = cross_product(asm, x, a3, y, b3, h)
        with asm.phase("high product"):
            subtract(asm, u, v)
            room = 2 * word + PARKING_REGISTERS + 1
            waiting = spill(asm, [*u, carry_mask(asm, "sign of delta"), debt], room)
            y, x = last_word(asm, b_mark, b3), last_word(asm, a_mark, a3)
            r, h = word_product(asm, x, y, v)
            *delta, debt = gather(asm, waiting)
            debt.name = "debt"
            q_word = named("q", gather(asm, q[::-1])[::-1])
            return Sides(beta, q_word, named("delta", delta), named("r", r), named("h", h), debt)


def word_product(
    asm: Asm, x: Sequence[Byte], y: list[Reg], window: list[Reg], plus: Sequence[Byte] = ()
) -> tuple[list[Reg], list[Reg]]:
    """The two words of x * y + window + plus. Uses up x, y and the window."""
    product = multiply(asm, x, y, window, plus, keep_x=False)
    asm.release(*y)
    return product[: len(y)], product[len(y) :]


def arriving(asm: Asm, cells: list[Cell], kept: list[Reg]) -> Iterator[Reg]:
    """A word's bytes, loaded no sooner than they are asked for. They are collected in `kept`."""
    for pair in split(cells, 2):
        kept += load(asm, pair[0].pointer.name, pair)
        yield from kept[-len(pair) :]


def last_word(asm: Asm, mark: Bookmark, cells: list[Cell]) -> list[Reg]:
    """Load a word through Z, which reaches it with no move, and free Z again."""
    reopen(asm, mark._replace(letter="Z"))
    word = load(asm, f"{mark.pointer.name}3", cells)
    asm.release(*mark.pointer.registers)
    return word


def cross_product(
    asm: Asm, x0: list[Reg], x1: list[Cell], y0: list[Reg], y1: list[Cell], h: list[Reg]
) -> tuple[list[Reg], list[Reg], Reg]:
    """(x0 - x1)(y1 - y0) + (1 + W) h, as two words and a debt of -1 to 1.

    Uses up x0, y0 and h, and frees X and Z.
    """
    with asm.phase("differences"):
        d = x0
        subtract(asm, d, x1)
        s = carry_mask(asm, "s")
        e: list[Reg] = []
        for cells in split(y1, 2):  # In pairs, for there is no room for a whole word more.
            pair, old = load(asm, "e", cells), y0[len(e) : len(e) + 2]
            subtract(asm, pair, old, carry=bool(e))
            asm.release(*old)
            e += pair
        t = carry_mask(asm, "t")
        asm.release(*x1[0].pointer.registers, *y1[0].pointer.registers)

    with asm.phase("middle product"):
        # The correction comes first, so that d can give its registers to the product, row by row.
        excess = excess_for_signs(asm, d, s, e, t)
        subtract(asm, excess, h)
        waiting = spill(asm, excess, PARKING_REGISTERS + 1)
        u, v = word_product(asm, d, e, h)
        subtract(asm, v, waiting[:-1])
        (debt,) = gather(asm, waiting[-1:])
        asm.adc(debt, asm.zero)
        release(asm, waiting[:-1])
    return u, v, debt


def excess_for_signs(asm: Asm, d: list[Reg], s: Reg, e: list[Reg], t: Reg) -> list[Reg]:
    """How much the upper word of the unsigned d * e is too large, as a word and a signed byte.

    With borrows s and t, (d - s W)(e - t W) = d e - (s e + t d - s t W) W. Uses up their masks.
    """
    excess = asm.take("excess", len(d))
    copy_into(asm, excess, e)
    for register in excess:
        asm.and_(register, s)
    add(asm, excess, masked(asm, d, t))
    asm.and_(s, t)  # Keeps C.
    asm.adc(s, asm.zero)
    asm.release(t)
    return [*excess, s]
