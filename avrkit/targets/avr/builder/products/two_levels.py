"""Two levels of Karatsuba as one schedule of nine products, for *words* of up to six bytes.

The words of a are a0 ... a3, in base W, and V = W^2. With M and G as in the kernel `karatsuba`,
this finds M, L_A, and the words that make up L_A + G = F + G_B V. The caller adds those up, into
the product or into its residue. L and H are never formed: a word that waits in memory costs four
cycles a byte, so each product is added onto words that the one before left in the registers.

No carry out of a word is propagated here. It is *deferred*: kept in a signed byte, for the caller
to add with all the others in one pass. A deferred borrow is such a byte that is to be subtracted.

    after         the registers hold               the stack holds, top first
    differences   x0 and y                         d and s
    M             nothing                          words 1 to 3 of |M|
    L             l1 and h1; X and Z               beta; words 1 to 3 of |M|
    H             l2, l3, h3, delta, G_B's borrow  beta; words 1 to 3 of |M|

Y points to z and `asm.zero` is 0 throughout. From "differences" on, the T flag says if M > 0.

    z:  | l0 (at first x1) |    l1    | word 0 of |M| | addresses of a and b | ... |M|'s borrow ...
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from avrkit.targets.avr.builder import memory
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, gather, load, push, spill, split, store
from avrkit.targets.avr.builder.registers import R0, Reg, named

from .rows import PARKING_REGISTERS, multiply, product_bytes
from .signs import absolute_difference, correct_before, excess_before

LONGEST_WORD_BYTES = 6  # Four words, a parked product, zero and Y must fit the registers.
ROW_REGISTERS = PARKING_REGISTERS + 1  # A parked product, and the new top byte of the window.


class Middle(NamedTuple):
    """|M| = magnitude - borrow W^3."""

    magnitude: list[Byte]
    borrow: Cell


class Words(NamedTuple):
    """F = (beta + l2) + (delta + l2 + l3) W,   and   G_B = (l3 + h3) + (h3 - borrow) W."""

    beta: Sequence[Byte]  # A word and its deferred borrow.
    delta: list[Reg]  # A word and its sign, as a mask.
    l2: list[Reg]
    l3: list[Reg]
    h3: list[Reg]
    borrow: Reg


def nine_products(
    asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell], m_borrow: Cell
) -> tuple[Middle, Words]:
    """Takes a behind X and b behind Z, and frees both. Needs r2-r25. Changes C and T."""
    word = len(a) // 4
    l0, l1, m0 = split(z[: 3 * word], word)
    a_address, b_address, *_ = split(z[3 * word :], 2)
    with asm.phase("set up"):
        # X and Z hold numbers whenever they can: that saves more than it costs to load them again.
        memory.seek(asm, a[0])
        a_mark = memory.bookmark(asm, a[0].pointer, a_address)
        b_mark = memory.bookmark(asm, b[0].pointer, b_address)
    middle = middle_products(asm, a, b, m0, m_borrow, saved_x1=l0)
    return middle, low_and_high_products(asm, a, b, l0, l1, a_mark, b_mark)


def middle_products(
    asm: Asm, a: list[Cell], b: list[Cell], m0: list[Cell], m_borrow: Cell, saved_x1: list[Cell]
) -> Middle:
    """|M| = x y, for x = |a_A - a_B| and y = |b_B - b_A|, by a level of Karatsuba on their words.

    With x0 y0 + x1 y1 W = m0 + g0 W + g1 W^2, d = x1 - x0 and e = y0 - y1,
    |M| = m0 + (m0 + g0 + d e) W + (g0 + g1) W^2 + g1 W^3.
    """
    word = len(m0)
    with asm.phase("differences"):
        x, sign = absolute_difference(asm, a[: 2 * word], a[2 * word :], free_pointer=True)
        x0, x1 = x[:word], x[word:]
        store(asm, saved_x1, x1, keep=True)
        subtract(asm, x1, x0)
        saved_d = push(asm, [*x1, carry_mask(asm, "s")])
        # b's halves are taken the other way round, so the signs differ if M > 0.
        y, b_sign = absolute_difference(asm, b[2 * word :], b[: 2 * word], free_pointer=True)
        asm.eor(sign, b_sign)
        asm.bst(sign, 0)
        asm.release(sign, b_sign)

    with asm.phase("M"):
        with asm.phase("low product"):
            y0, saved_y1 = y[:word], spill(asm, y[word:], word + PARKING_REGISTERS)
            window = multiply(asm, x0, y0, low_to=m0, keep_x=False)
        with asm.phase("high product"):
            y1 = gather(asm, saved_y1)
            subtract(asm, y0, y1)
            saved_e = spill(asm, [*y0, carry_mask(asm, "t")], word + ROW_REGISTERS)
            g0, g1 = word_product(asm, saved_x1, y1, window)
        with asm.phase("middle product"):
            (*e, t), (*d, s) = gather(asm, saved_e), gather(asm, saved_d)
            m3 = push(asm, g1, keep=True)
            add(asm, g1, g0)
            borrow = carry_mask(asm, "borrow")
            correct_before(asm, g1, borrow, d, s, e, t)
            *addend, saved_borrow = spill(asm, [*g1, borrow], ROW_REGISTERS)
            m1_m2 = multiply(asm, d, e, window=g0, plus=m0, keep_x=False)
            add(asm, m1_m2[word:], addend)
            (borrow,) = gather(asm, [saved_borrow])
            asm.sbc(borrow, asm.zero)  # -2 to 2.
            memory.release(asm, [*e, *addend])
            store(asm, [m_borrow], [borrow])
            return Middle([*m0, *push(asm, m1_m2), *m3], m_borrow)


def low_and_high_products(
    asm: Asm,
    a: list[Cell],
    b: list[Cell],
    l0: list[Cell],
    l1_cells: list[Cell],
    a_mark: memory.Bookmark,
    b_mark: memory.Bookmark,
) -> Words:
    """The six products of L and H. Each pair below is the low and the high word of a sum.

        L:  (l0, h0) = a0 b0                         H:  (l2, h2) = a2 b2 + l1 + h1
            (n0, n1) = (a0 - a1)(b1 - b0) + (1 + W) h0   (n2, n3) = (a2 - a3)(b3 - b2) + (1 + W) h2
            (l1, h1) = a1 b1 + n0 + l0                   (l3, h3) = a3 b3 + n3

    Karatsuba adds a1 b1 twice, a word apart. We add (l1, h1) twice instead, which brings in a
    second copy of n0; beta = n1 - n0 removes it. The second copy of l0 is wanted, for L_A in F.
    Likewise (l3, h3) brings in a second copy of n3, and delta = n2 - n3 removes that.
    """
    word = len(l0)
    (a0, a1, a2, a3), (b0, b1, b2, b3) = split(a, word), split(b, word)
    with asm.phase("L"):
        with asm.phase("low product"):
            memory.reopen(asm, a_mark, b_mark)
            x, y = load(asm, "a0", a0), load(asm, "b0", b0)
            h0 = multiply(asm, x, y, low_to=l0)
        n0, n1, borrow = difference_product(asm, x, a1, y, b1, h0)
        with asm.phase("high product"):
            subtract(asm, n1, n0)
            asm.adc(borrow, asm.zero)
            beta = push(asm, [*n1, borrow])
            memory.reopen(asm, a_mark, b_mark)
            memory.seek(asm, a1[0])
            l1, h1 = word_product(asm, a1, load(asm, "b1", b1), n0, plus=l0)
            store(asm, l1_cells, l1, keep=True)

    with asm.phase("H"):
        with asm.phase("low product"):
            # There is no room for all of a2 until l1 is used up, nor for l2, which is pushed.
            x, y = [], load(asm, "b2", b2)
            done = product_bytes(asm, load_lazily(asm, a2, x), y, h1, plus=l1, keep_plus=False)
            saved_l2 = [push(asm, [next(done)])[0] for _ in range(word)]
            h2 = list(done)
        n2, n3, borrow = difference_product(asm, x, a3, y, b3, h2)
        with asm.phase("high product"):
            subtract(asm, n2, n3)
            sign = carry_mask(asm, "sign of delta")
            saved = spill(asm, [*n2, sign, borrow], 2 * word + ROW_REGISTERS)
            y, x = load_through_z(asm, b_mark, b3), load_through_z(asm, a_mark, a3)
            l3, h3 = word_product(asm, x, y, n3)
            *delta, borrow = gather(asm, saved)
            l2 = named("l2", gather(asm, saved_l2[::-1])[::-1])  # Its high byte is on top.
    borrow.name = "borrow"
    return Words(beta, named("delta", delta), l2, named("l3", l3), named("h3", h3), borrow)


def difference_product(
    asm: Asm, x0: list[Reg], x1: list[Cell], y0: list[Reg], y1: list[Cell], h: list[Reg]
) -> tuple[list[Reg], list[Reg], Reg]:
    """(x0 - x1)(y1 - y0) + (1 + W) h, as two words and a deferred borrow of -1 to 1.

    Uses up x0, y0 and h, and frees X and Z.
    """
    with asm.phase("differences"):
        d = x0
        subtract(asm, d, x1)
        s = carry_mask(asm, "s")
        e: list[Reg] = []
        for cells in split(y1, 2):  # Two bytes at a time, as there is no room for another word.
            pair, old = load(asm, "e", cells), y0[len(e) : len(e) + 2]
            subtract(asm, pair, old, carry=bool(e))
            asm.release(*old)
            e += pair
        t = carry_mask(asm, "t")
        asm.release(*x1[0].pointer.registers, *y1[0].pointer.registers)
    with asm.phase("middle product"):
        excess = excess_before(asm, d, s, e, t)
        subtract(asm, excess, h)  # The excess will be subtracted, so this adds h W.
        *subtrahend, saved_borrow = spill(asm, excess, ROW_REGISTERS)
        low, high = word_product(asm, d, e, h)
        subtract(asm, high, subtrahend)
        (borrow,) = gather(asm, [saved_borrow])
        asm.adc(borrow, asm.zero)
        memory.release(asm, subtrahend)
    return low, high, borrow


def word_product(
    asm: Asm, x: Sequence[Byte], y: list[Reg], window: list[Reg], plus: Sequence[Byte] = ()
) -> tuple[list[Reg], list[Reg]]:
    """The two words of x * y + window + plus. Uses up x, y and the window."""
    product = multiply(asm, x, y, window, plus, keep_x=False)
    asm.release(*y)
    return product[: len(y)], product[len(y) :]


def load_lazily(asm: Asm, cells: list[Cell], kept: list[Reg]) -> Iterator[Reg]:
    """A word's bytes, loaded in pairs as they are asked for. They are collected in `kept`."""
    for pair in split(cells, 2):
        kept += load(asm, pair[0].pointer.name, pair)
        yield from kept[-len(pair) :]


def load_through_z(asm: Asm, mark: memory.Bookmark, cells: list[Cell]) -> list[Reg]:
    """Load a top word through Z, which unlike X takes a displacement, and free Z again."""
    memory.reopen(asm, mark._replace(letter="Z"))
    word = load(asm, f"{mark.pointer.name}3", cells)
    asm.release(*mark.pointer.registers)
    return word


def sign_of_middle(asm: Asm, mask: Reg) -> None:
    """Make a register that holds 0 into 0xff, and set C, if M > 0: as `add_flipped` needs."""
    asm.bld(mask, 0)
    asm.neg(mask)


def carry_of_middle(asm: Asm, middle: Middle, mask: Reg) -> Reg:
    """The deferred carry of -M, at W^3, in the register of that mask. Changes C."""
    memory.load_byte(asm, R0, middle.borrow)
    asm.eor(R0, mask)
    asm.sub(mask, R0)  # -borrow if the mask is 0, and -1 - (-1 - borrow) = borrow if not.
    return mask
