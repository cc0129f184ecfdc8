"""Two levels of Karatsuba as one schedule of nine products, for *words* of up to eight bytes.

The words of a are a0 ... a3, in base W, and V = W^2. With M and G as in the kernel `karatsuba`,
this finds M, L_A, and the words that make up L_A + G = F + G_B V. The caller adds those up, into
the product or into its residue. L and H are never formed: a word that waits in memory costs four
cycles a byte, so each product is added onto words that the one before left in the registers.

No carry out of a word is propagated here. It is *deferred*: kept in a signed byte, for the caller
to add with all the others in one pass. A deferred borrow is such a byte that is to be subtracted.

    after         the registers hold               the stack holds, top first
    differences   x0 and y                         s
    M             nothing                          the bytes of |M| that are not in z
    L             h1; l1 if it fits; X and Z       beta; those bytes of |M|
    H             l3, h3, delta, G_B's borrow      l2; beta; those bytes of |M|

Y points to z and `asm.zero` is 0 throughout. From "differences" on, the T flag says if M > 0.

    z:  | l0 (at first x1) | l1 (at first d) | low bytes of |M| | addresses of a, b | ... borrow |

Those low bytes are word 0, and as much of word 1 as there is room for.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from avrkit.targets.avr.builder import memory
from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, copy_into, masked, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, gather, load, push, spill, split, store
from avrkit.targets.avr.builder.registers import R0, Reg, named

from .factors import Factor, make_room
from .rows import PARKING_REGISTERS, ROW_REGISTERS, add_row, multiply, product_bytes
from .signs import absolute_difference, mask_in_place

LONGEST_WORD_BYTES = 8  # Three words, a row's registers, zero and Y must fit the registers.


class Middle(NamedTuple):
    """|M| = magnitude - borrow W^3."""

    magnitude: list[Byte]
    borrow: Cell


class Words(NamedTuple):
    """F = (beta + l2) + (delta + l2 + l3) W,   and   G_B = (l3 + h3) + (h3 - borrow) W."""

    beta: Sequence[Byte]  # A word and its deferred borrow.
    delta: list[Reg]  # A word and its sign, as a mask.
    l2: Sequence[Byte]  # On the stack, with its high byte on top.
    l3: list[Reg]
    h3: list[Reg]
    borrow: Reg


def nine_products(asm: Asm, z: list[Cell], a: list[Cell], b: list[Cell]) -> tuple[Middle, Words]:
    """Takes a behind X and b behind Z, and frees both. Needs r2-r25. Changes C and T.

    z has at least three words and six bytes.
    """
    asm.reassign_registers()
    word = len(a) // 4
    n_stored = min(2 * word, len(z) - 2 * word - 5)  # Of |M|. The addresses and its borrow take 5.
    l0, l1, stored_m = z[:word], z[word : 2 * word], z[2 * word :][:n_stored]
    a_address, b_address, *_ = split(z[2 * word + n_stored :], 2)
    with asm.phase("set up"):
        factors = Factor(asm, a, a_address), Factor(asm, b, b_address)
    middle = middle_products(asm, *factors, stored_m, z[-1], scratch=l0 + l1)
    return middle, low_and_high_products(asm, *factors, l0, l1)


def middle_products(
    asm: Asm, a: Factor, b: Factor, stored: list[Cell], m_borrow: Cell, scratch: list[Cell]
) -> Middle:
    """|M| = x y, for x = |a_A - a_B| and y = |b_B - b_A|, by a level of Karatsuba on their words.

    With x0 y0 + x1 y1 W = m0 + g0 W + g1 W^2, d = x1 - x0 and e = y0 - y1,
    |M| = m0 + (m0 + g0 + d e) W + (g0 + g1) W^2 + g1 W^3.
    """
    word = len(scratch) // 2
    m0, m1_cells = stored[:word], stored[word:]
    saved_x1, saved_d = split(scratch, word)
    with asm.phase("differences"):
        (a_a, a_b), (b_a, b_b) = split(a.cells, 2 * word), split(b.cells, 2 * word)
        x, sign = absolute_difference(asm, a_a, a_b, free_pointer=True)
        x0, x1 = x[:word], x[word:]
        store(asm, saved_x1, x1, keep=True)
        subtract(asm, x1, x0)
        store(asm, saved_d, x1)
        saved_s = push(asm, [carry_mask(asm, "s")])
        # b's halves are taken the other way round, so the signs differ if M > 0.
        y, b_sign = absolute_difference(asm, b_b, b_a, free_pointer=True)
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
            saved_e = spill(asm, [*y0, carry_mask(asm, "t")], word + PARKING_REGISTERS)
            g0, g1 = word_product(asm, saved_x1, y1, window)
        with asm.phase("middle product"):
            (*e, t), (s,) = gather(asm, saved_e), gather(asm, saved_s)
            m3 = push(asm, g1, keep=True)
            add(asm, g1, g0)
            borrow = carry_mask(asm, "borrow")
            subtract(asm, g1, masked(asm, e, s))
            asm.and_(s, t)  # That is -s t. Keeps C.
            asm.adc(borrow, s)
            asm.release(s)
            saved = spill(asm, [*g1, borrow, t], word + PARKING_REGISTERS)
            d = load(asm, "d", saved_d)
            rest = multiply(asm, e, d, window=g0, plus=m0, low_to=m1_cells, keep_x=False)
            add(asm, rest[-word:], saved[:word])
            memory.release(asm, saved[:word])
            borrow, t = gather(asm, saved[word:])
            asm.sbc(borrow, asm.zero)
            subtract_masked(asm, rest[-word:], borrow, d, t)  # -2 to 2.
            store(asm, [m_borrow], [borrow])
            return Middle([*stored, *push(asm, rest), *m3], m_borrow)


def subtract_masked(asm: Asm, high: list[Reg], borrow: Reg, factor: list[Reg], mask: Reg) -> None:
    mask_in_place(asm, factor, mask)
    subtract(asm, high, factor)
    asm.adc(borrow, asm.zero)
    asm.release(*factor, mask)


def low_and_high_products(
    asm: Asm, a: Factor, b: Factor, l0: list[Cell], l1_cells: list[Cell]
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
    with asm.phase("L"):
        with asm.phase("low product"):
            b0, a0 = b.word(0), a.word(0)
            x, y = load(asm, "a0", a0), load(asm, "b0", b0)
            make_room(asm, word + PARKING_REGISTERS + (word > 7), b, a)
            h0 = multiply(asm, x, y, low_to=l0)
        n0, n1, borrow = difference_product(asm, x, y, h0, a, b, 1)
        with asm.phase("high product"):
            subtract(asm, n1, n0)
            asm.adc(borrow, asm.zero)
            beta = push(asm, [*n1, borrow])
            y = load(asm, "b1", b.word(1))
            k = word if word < 7 else 0  # How much of l1 there is room to keep.
            done = multiply(asm, a.word(1), y, n0, plus=l0, low_to=l1_cells[: word - k])
            asm.release(*y)
            l1: list[Byte] = [*l1_cells[: word - k], *done[:k]]
            h1 = done[k:]
            store(asm, l1_cells, l1, keep=True)

    with asm.phase("H"):
        with asm.phase("low product"):
            # There is no room for all of a2 until l1 is used up, nor for l2, which is pushed.
            x, y = [], load(asm, "b2", b.word(2))
            a2: Iterable[Reg] = load_lazily(asm, a.word(2), x)
            if word > 6:
                b.close()
            if word > 7:
                a2 = list(a2)
                a.close()
            finished = product_bytes(asm, a2, y, h1, plus=l1, keep_plus=False)
            l2 = [push(asm, [next(finished)])[0] for _ in range(word)]
            h2 = list(finished)
        n2, n3, borrow = difference_product(asm, x, y, h2, a, b, 3)
        with asm.phase("high product"):
            subtract(asm, n2, n3)
            sign = carry_mask(asm, "sign of delta")
            saved = spill(asm, [*n2, sign, borrow], 2 * word + ROW_REGISTERS)
            y = load(asm, "b3", b.word(3))
            b.close()
            x = load(asm, "a3", a.word(3))
            a.close()
            l3, h3 = word_product(asm, x, y, n3)
            *delta, borrow = gather(asm, saved)
    borrow.name = "borrow"
    return Words(beta, named("delta", delta), l2, named("l3", l3), named("h3", h3), borrow)


def difference_product(
    asm: Asm, x: list[Reg], y: list[Reg], h: list[Reg], a: Factor, b: Factor, i: int
) -> tuple[list[Reg], list[Reg], Reg]:
    """(x - a_i)(b_i - y) + (1 + W) h, as two words and a deferred borrow of -1 to 1.

    Uses up x, y and h, and frees X and Z.
    """
    word = len(x)
    with asm.phase("differences"):
        d = named("d", x)
        e: list[Reg] = []
        for cell, old in zip(b.word(i), y, strict=True):  # There is no room for another word.
            e += load(asm, f"e[{len(e)}]", [cell])
            subtract(asm, e[-1:], [old], carry=len(e) > 1)
            asm.release(old)
        b.close()
        t = carry_mask(asm, "t")
        subtract(asm, d, a.word(i))
        a.close()
        s = carry_mask(asm, "s")
    with asm.phase("middle product"):
        n_pushed = min(word, max(0, word + ROW_REGISTERS - asm.pool.free_registers - 2))
        pushed: list[Byte] = []
        for byte, h_byte in zip(masked(asm, d[:n_pushed], t), h, strict=False):
            subtract(asm, [byte], [h_byte], carry=bool(pushed))
            pushed += push(asm, [byte], keep=True)
        kept = asm.take("excess", word - n_pushed)
        copy_into(asm, kept, d[n_pushed:])
        mask_in_place(asm, kept, t)
        subtract(asm, kept, h[n_pushed:], carry=bool(pushed))
        asm.and_(t, s)
        asm.sbc(t, asm.zero)
        saved = spill(asm, [t, s], ROW_REGISTERS)
        product = multiply(asm, d, e, h, keep_x=False)
        low, high = product[:word], product[word:]
        borrow, s = gather(asm, saved)
        subtract_masked(asm, high, borrow, e, s)
        subtrahend = [*gather(asm, pushed[::-1])[::-1], *kept]
        subtract(asm, high, subtrahend)
        asm.adc(borrow, asm.zero)
        asm.release(*subtrahend)
    return low, high, borrow


def word_product(
    asm: Asm, x: Sequence[Byte], y: list[Reg], window: list[Reg]
) -> tuple[list[Reg], list[Reg]]:
    """The two words of x * y + window. Uses up all three: y in the last row, which makes room."""
    product = multiply(asm, x[:-1], y, window, keep_x=False) if x[:-1] else window
    (last,) = gather(asm, x[-1:])
    product[-len(y) :] = add_row(asm, product[-len(y) :], last, y, None, keep_y=False)
    asm.release(last)
    return product[: len(y)], product[len(y) :]


def load_lazily(asm: Asm, cells: list[Cell], kept: list[Reg]) -> Iterator[Reg]:
    """A word's bytes, loaded in pairs as they are asked for. They are collected in `kept`."""
    for pair in split(cells, 2):
        kept += load(asm, pair[0].pointer.name, pair)
        yield from kept[-len(pair) :]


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
