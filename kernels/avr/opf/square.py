"""A square by one level of Karatsuba, whose upper half stays in registers as far as it fits.

The algebra is that of sqr/karatsuba.py. With V = 2^(4n), L = a_A^2, M = |a_B - a_A|^2 and
G = a_B^2 + L_B,

    a^2 = L_A + (L_A + G_A - M_A) V + (G_A + G_B - M_B) V^2 + G_B V^3.

Where the registers allow, a half's cross products are summed by rows, which have no column sums
to clear and whose first is moved into place, not added.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import carry_mask, negate_if, sign_mask, subtract
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    in_register,
    load,
    split,
    store,
    store_byte,
)
from avrkit.targets.avr.builder.operand_cache import OperandCache
from avrkit.targets.avr.builder.registers import Reg

from ..common.rows import multiply
from ..squaring.karatsuba import Square, middle_part, store_parts
from ..squaring.triangle import Doubler, diagonal

# For the halves that fit the registers beside a row: how many squares of the diagonal to add at a
# time, in the lower and the upper half of the result. Longer steps save fewer carries, and these
# are the fastest that there is room for.
ROW_STEPS = {10: ((2, 3), (5,))}


def square(asm: Asm, t: list[Cell], a: list[Cell]) -> list[Byte]:
    """a^2: the lower half goes to `t`. Returns the upper, in registers and then in `t`.

    Frees a's pointer. Changes C.
    """
    half = len(a) // 2
    quarters = split(t, half)
    with asm.phase("L"):
        low = half_square(asm, a[:half])
        store_parts(asm, quarters[0], low.next_half())
        l_b = list(chain(*low.next_half()))
    with asm.phase("H"):
        high = Square(asm, a[half:], keep=True)
        store_parts(asm, quarters[2], high.next_half(plus=l_b))  # G <= (V - 1)^2 + V - 1 fits.
        store_parts(asm, quarters[3], high.next_half())
    with asm.phase("difference"):
        difference = high.kept()
        subtract(asm, difference, a[:half])
        is_negative = carry_mask(asm, "sign")
        negate_if(asm, difference, is_negative)
        asm.release(is_negative, *a[0].pointer.registers)
    with asm.phase("M"):
        return combine(asm, quarters, half_square(asm, difference))


class RowSquare:
    """As `Square`, by rows."""

    def __init__(self, asm: Asm, x: Sequence[Reg]) -> None:
        self._steps = iter(ROW_STEPS[len(x)])
        cache = OperandCache(asm, x, x)
        cache.plan(diagonal(len(x)))
        self._doubler = Doubler(asm, cache, triangle_rows(asm, x))

    def next_half(self) -> Iterator[list[Reg]]:
        """The lower half, or after that the upper, in parts."""
        return map(self._doubler.next_bytes, next(self._steps))


def triangle_rows(asm: Asm, x: Sequence[Reg]) -> Iterator[Reg]:
    """The bytes of the sum of x[i] x[j] 256^(i+j) over i < j, from byte 1. A row finishes two."""
    window: list[Reg] = []
    for i in range(len(x) - 1):
        with asm.phase("row", i):
            low, high, *window = multiply(asm, [x[i]], x[i + 1 :], window)
        yield from (low, high)


def half_square(asm: Asm, x: Sequence[Cell] | Sequence[Reg]) -> Square | RowSquare:
    if len(x) not in ROW_STEPS:
        return Square(asm, x)
    return RowSquare(
        asm, [byte if isinstance(byte, Reg) else load(asm, byte.name, [byte])[0] for byte in x]
    )


def combine(asm: Asm, quarters: list[list[Cell]], m: Square | RowSquare) -> list[Byte]:
    """Finish the second quarter, and return the upper two. The others hold L_A, G_A and G_B."""
    l_a, second, g_a, g_b = quarters
    borrow, carry = asm.take_one("-borrow"), asm.take_one("-carry")
    done = 0
    for m_part in m.next_half():
        here = slice(done, done + len(m_part))
        with asm.phase("combine"):
            part = middle_part(asm, l_a[here], m_part, g_a[here], borrow, carry, is_first=not done)
            asm.sbc(carry, carry)
            store(asm, second[here], part)
        done = here.stop

    m_b = list(chain(*m.next_half()))
    with asm.phase("combine"):
        room = asm.pool.free_registers - 1
        top: list[Byte] = [*load(asm, "G_B", g_b[:room]), *g_b[room:]]
        third = middle_part(asm, g_a, m_b, top, borrow, carry)
        asm.adc(borrow, asm.zero)  # -1 to 1.
        asm.release(carry)
        sign = sign_mask(asm, borrow)
        for i, byte in enumerate(top):  # The square fits, so nothing carries out.
            register = in_register(asm, byte)
            (asm.adc if i else asm.add)(register, sign if i else borrow)
            if isinstance(byte, Cell):
                store_byte(asm, byte, register)
        asm.release(borrow, sign)
    return [*third, *top]
