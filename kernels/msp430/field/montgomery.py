"""Montgomery's reduction of a product t, with the modulus m built into the code.

R = 2^(16 n) for n words. A multiple q m that clears the low half of t is added, and the high half
is then t / R (mod m). It is below R + m, so one masked subtraction of m brings it below R.

    m                                         q m is formed by
    few digits are 0 or all ones              dense.py
    +-1 (mod 2^48), with few other terms      sparse.py, by blocks
    any other                                 sparse.py, by digits
"""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm, add, no_carry_mask, store
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.words import Cell, Place, Reg, words_of

from .dense import clear_dense
from .sparse import clear_by_digits, reduce_by_blocks, signed_digits

# With more terms than this, or fewer words in a block, reduction by digits is faster.
MOST_TERMS, LEAST_BLOCK = 4, 3
DENSE = 0.7  # The share of m's digits above which its zeros are not worth skipping.


def reduce(unit: Multiplier, z: Sequence[Cell], z_address: Cell, t: Sequence[Cell], m: int) -> None:
    """z := t / R (mod m), for t on the stack, with z's parked pointer above it."""
    asm, n = unit.asm, len(z)
    sign = -1 if m % 4 == 1 else 1  # If m ends in +1, it is simpler to subtract q m.
    terms = signed_digits(m + sign, 1)
    has_blocks = len(terms) <= MOST_TERMS and min(terms) >= LEAST_BLOCK
    if unit.width > 1 and (has_blocks or n % 2):  # A term has one word, and q must have n.
        unit.release()
        unit = Multiplier(asm, width=1)
    if has_blocks:
        value, fits = reduce_by_blocks(unit, t, terms, sign)
    else:
        is_dense = len(signed_digits(m, unit.width)) * unit.width > DENSE * n
        value = (clear_dense if is_dense else clear_by_digits)(unit, t[:n], m)
        unit.release()
        with asm.phase("add the high half"):
            sign, fits = 1, _add_high_half(asm, t[n:], value)

    with asm.phase("subtract m if too large" if sign > 0 else "add m if negative"):
        _add_unless(asm, fits, words_of(m, n), value, -sign)
    with asm.phase("store"):
        asm.unpark(z[0].pointer, z_address)
        store(asm, value, z)


def _add_high_half(asm: Asm, high: Sequence[Cell], value: list[Place]) -> Reg:
    """value += high. Returns 0xFFFF if that did not carry, and leaves one more register free."""
    if asm.free_registers >= 2:
        with asm.stack.stopping_at(high[-1].offset + 2):  # If it is on top, it is popped.
            add(asm, high, value)
    else:
        add(asm, high, value)
        k = next(k for k, place in enumerate(value) if isinstance(place, Reg))
        store(asm, [value[k]], high[:1])
        value[k] = high[0]
    return no_carry_mask(asm, "fits")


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
