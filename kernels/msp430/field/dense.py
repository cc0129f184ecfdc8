"""Montgomery's multiple q m, for a modulus with no pattern.

Each digit of q is found, held in the multiplier, and makes a row with the words of m, which are
constants in the code. The rows work on a *window* of n words, which starts as the low half of the
product. Eleven words of it fit the registers. For a much longer m, q is found a strip of d words at
a time, for which m's low d words are enough. The rest of m then makes rows with that strip, as in
operand scanning.
"""

from collections.abc import Sequence

import gmpy2

from avrkit.targets.msp430.builder.asm import Asm, load
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.builder.words import WORD_BITS, Cell, Place, Word, words_of

from ..common.rows import add_row, add_rows, room_beside, strips

LONGEST_WINDOW = 14  # In words. In a longer one, too many would lie in memory.
FASTEST_STRIP = {1: 6, 2: 4}  # In digits, by the words in a digit.


def quotient_digit(total: Sum, unit: Multiplier, k: int, m: int) -> Sequence[Place]:
    """The q for which adding q m clears the sum's digit at word k: that digit times -1 / m."""
    w = unit.width
    digit = [total.place(j) for j in range(k, k + w)]
    m_prime = int(gmpy2.divm(-1, m, 1 << WORD_BITS * w))
    if m_prime == 1:
        return digit
    unit.hold(digit)
    return unit.product(words_of(m_prime, w))[:w]


def open_window(asm: Asm, low: Sequence[Cell], room: int) -> Sum:
    """A sum that starts as `low`, in `room` registers. Other words take turns in its cells."""
    n = len(low)
    with asm.phase("load"):
        if n > room:
            total = Sum(asm, end=n, spare=low[:room])
            total.adopt(0, [*load(asm, low[:room]), *low[room:]])
            return total
        total = Sum(asm, end=n)
        asm.seek(low[0])
        with asm.stack.stopping_at(low[-1].offset + 2):  # The cells are not needed, so pop them.
            total.adopt(0, load(asm, low))
        return total


def clear_dense(unit: Multiplier, low: Sequence[Cell], m: int) -> list[Place]:
    """(low + q m) / R, which is at most m. `low` is on the stack, and is overwritten."""
    asm, w, n = unit.asm, unit.width, len(low)
    if n > LONGEST_WINDOW:
        return _clear_in_strips(unit, low, m)
    total = open_window(asm, low, asm.free_registers)
    total.extend(2 * n)
    for k in range(0, n, w):
        with asm.phase("row", k // w):
            q = quotient_digit(total, unit, k, m)
            add_row(total, unit, k, q, unit.digits(words_of(m, n)), clears=True)
    return [total.place(k) for k in range(n, 2 * n)]


def _clear_in_strips(unit: Multiplier, low: Sequence[Cell], m: int) -> list[Place]:
    asm, w, n = unit.asm, unit.width, len(low)
    words = words_of(m, n)
    cells = [*low, *low]  # Word n + k of the sum takes the cell of word k, which is cleared first.
    for part in strips(unit, n, FASTEST_STRIP[w]):
        start, stop, d = part.start, part.stop, len(part)
        with asm.phase("strip from word", start):
            total = Sum(asm, end=stop + n)  # The sum so far is below 2^(16 stop) R.
            total.adopt(start, load(asm, cells[start:stop]))
            room = room_beside(total, unit, words[:d], onto_z=True)
            strip: list[Word] = []
            for k in range(start, stop, w):
                with asm.phase("quotient", k // w):
                    q = quotient_digit(total, unit, k, m)
                    if len(strip) + w <= room:
                        q = load(asm, q)
                        strip += q
                    else:
                        strip += map(asm.push, q)
                    add_row(total, unit, k, q, unit.digits(words[:d]), clears=True)
            add_rows(total, unit, stop, words[d:], strip, cells[stop:], onto_z=True)
            asm.release(*strip)
            if stop < n:
                total.store(start + n, cells[start + n : stop + n])
    with asm.phase("load"):
        top = [total.place(k) for k in range(start + n, 2 * n)]
        kept = min(start, asm.free_registers - 1)  # With the multiplier's, two stay free.
        return [*load(asm, low[:kept]), *low[kept:start], *top]
