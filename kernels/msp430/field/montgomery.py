"""Montgomery's reduction of a product t, with the modulus m built into the code.

R = 2^(16 n) for n words. A multiple q m that clears the low half of t is added, and the high half
is then t / R (mod m). It is below R + m, so one masked subtraction of m brings it below R.

    by digits    Any m. Each digit of q is found, held in the multiplier, and makes a row with m.
    by blocks    m = +-1 (mod 2^(16 g)) has few other terms. Then g words of q are those of t as
                 they stand, and each term of m makes a row with them. If m ends in +1, q m is
                 subtracted, and m is added if that leaves a negative number.

Both write m with signed digits, so a run of ones costs no more than a run of zeros.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import product

import gmpy2

from avrkit.targets.msp430.builder.asm import Asm, add, load, no_carry_mask, store
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.builder.words import ONES, WORD_BITS, Cell, Place, Reg, words_of

from ..common.rows import add_row, cache

# With more terms than this, or fewer words in a block, reduction by digits is faster.
MOST_TERMS, LEAST_BLOCK = 4, 3


def signed_digits(number: int, width: int) -> dict[int, int]:
    """Its non-zero digits of `width` words, by the word at which each starts.

    A digit below two or more that are all ones is made negative, which turns those into zeros.
    """
    radix, digits, k = 1 << WORD_BITS * width, {}, 0
    while number:
        number, digit = divmod(number, radix)
        starts_run = digit == radix - 1 and (number + 1) % radix == 0
        if starts_run or (digit and (number + 1) % radix**2 == 0):
            number, digit = number + 1, digit - radix
        if digit:
            digits[k] = digit
        k += width
    return digits


def reduce(unit: Multiplier, z: Sequence[Cell], z_address: Cell, t: Sequence[Cell], m: int) -> None:
    """z := t / R (mod m), for t on the stack, with z's parked pointer above it."""
    asm, n = unit.asm, len(z)
    low = 1 if m % 4 == 1 else -1
    terms = signed_digits(m - low, 1)
    if len(terms) <= MOST_TERMS and min(terms) >= LEAST_BLOCK:
        sign = -low
        value, fits = _by_blocks(unit, t, terms, sign)
    else:
        sign = 1
        value, fits = _by_digits(unit, t, m)

    with asm.phase("subtract m if too large" if sign > 0 else "add m if negative"):
        _add_unless(asm, fits, words_of(m, n), value, -sign)
    with asm.phase("store"):
        asm.unpark(z[0].pointer, z_address)
        store(asm, value, z)


def _by_digits(unit: Multiplier, t: Sequence[Cell], m: int) -> tuple[list[Place], Reg]:
    """(t + q m) / R, and 0xFFFF if that fits n words.

    The rows see only a window of n words, which starts as t's low half. Those of its words that
    find no register use the cells of that half.
    """
    asm, w, n = unit.asm, unit.width, len(t) // 2
    terms = signed_digits(m, w)
    m_prime = int(gmpy2.divm(-1, m, 1 << WORD_BITS * w))
    is_dense = all(digit > 1 for digit in terms.values())
    room = asm.free_registers - (0 if is_dense else 2 * w)  # Else for q, and for a new top digit.

    with asm.phase("load"):
        asm.seek(t[0])
        with asm.stack.stopping_at(t[n].offset) if n <= room else nullcontext():  # Pops.
            window = cache(asm, t[:n], room)
    total = Sum(asm, end=n, spare=[] if n <= room else t[:room])
    total.adopt(0, [word for word in window if not isinstance(word, int)])
    for k in range(0, n, w):
        with asm.phase("row", k // w):
            total.extend(k + n + w)  # The window and q m are below R + (2^(16 w) - 1) R.
            _add_multiple(total, unit, k, terms, m_prime, is_dense)
    unit.release()

    with asm.phase("add the high half"):
        value = [total.place(k) for k in range(n, 2 * n)]
        with asm.stack.stopping_at(t[-1].offset + 2):
            add(asm, t[n:], value)
        if asm.free_registers < 2:  # The masked subtraction needs two.
            k = next(k for k, place in enumerate(value) if isinstance(place, Reg))
            store(asm, [value[k]], [t[n]])
            value[k] = t[n]
        return value, no_carry_mask(asm, "fits")


def _add_multiple(
    total: Sum, unit: Multiplier, k: int, terms: dict[int, int], m_prime: int, is_dense: bool
) -> None:
    """Add the multiple of m that clears the sum's lowest digit, at word k, and drop that digit."""
    asm, w = unit.asm, unit.width
    lowest = range(k, k + w)
    q = [total.place(j) for j in lowest]
    if m_prime != 1:
        unit.hold(q)
        q = [*unit.product(words_of(m_prime, w))[:w]]
    if not is_dense:
        q = [*load(asm, q)]
    if any(abs(digit) > 1 for digit in terms.values()):
        unit.hold(q)

    # Additions come first, so that the sum is never negative. Each kind is in two chains.
    for sign, parity in product((1, -1), (0, 1)):
        for j, digit in terms.items():
            if digit * sign < 0 or j // w % 2 != parity:
                continue
            if digit == sign:
                total.add(k + j, q, sign=sign)
            else:
                total.add_product(k + j, unit, q, words_of(abs(digit), w), sign)
            if j == 0:
                total.release([total.pop(place) for place in lowest])  # They are zero now.
    total.settle()
    asm.release(*q)


def _by_blocks(
    unit: Multiplier, t: Sequence[Cell], terms: dict[int, int], sign: int
) -> tuple[list[Place], Reg]:
    """(t + sign q m) / R, and 0xFFFF if that fits n words. `terms` are m's, less its lowest."""
    asm, n, g = unit.asm, len(t) // 2, min(terms)
    if unit.width > 1:  # A term has one word.
        unit.release()
        unit = Multiplier(asm, width=1)
    with asm.phase("load"):
        (top,) = load(asm, [0])
        first = max(n, len(t) - asm.free_registers)  # The highest words are added to most often.
        total = Sum(asm, end=len(t) + 1)
        total.adopt(0, [*t[:first], *load(asm, t[first:]), top])
    for k in range(0, n, g):
        with asm.phase("block", k // g):
            q = [total.pop(j) for j in range(k, min(k + g, n))]  # m's lowest term clears these.
            for j, digit in terms.items():
                direction = sign if digit > 0 else -sign
                if abs(digit) == 1:
                    total.add(k + j, q, sign=direction)
                else:
                    add_row(total, unit, k + j, [abs(digit)], unit.digits(q), sign=direction)
            total.settle()
    unit.release()
    if sign > 0:  # The top word is 0 or `sign`.
        asm.sub(1, top)
    else:
        asm.xor(ONES, top)
    return [total.place(k) for k in range(n, 2 * n)], top


def _add_unless(asm: Asm, mask: Reg, words: Sequence[int], to: Sequence[Place], sign: int) -> None:
    """to += sign words, unless the mask is 0xFFFF. `bic` masks a word and keeps C."""
    masked, held = asm.take("masked word"), 0
    first, later = (asm.add, asm.addc) if sign > 0 else (asm.sub, asm.subc)
    for k, (word, place) in enumerate(zip(words, to, strict=True)):
        if word not in (0, held):
            asm.mov(word, masked)
            asm.bic(mask, masked)
            held = word
        (later if k else first)(masked if word else 0, place)
    asm.release(masked, mask)
