"""z := a^2 / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1,  by Karatsuba and then reduction.

The square takes one level of Karatsuba, as in squaring/karatsuba.py. Split at V = 2^(4n), writing
A for a lower half and B for an upper one:

    L = a_A^2       H = a_B^2       M = |a_B - a_A|^2       G = H + L_B
    a^2 = L_A + (L_A + G_A - M_A) V + (G_A + G_B - M_B) V^2 + G_B V^3.

It is summed in the four quarters of a frame on the stack:

    after                the frame's quarters      registers
    square: L            L_A  -    -    -          L_B
    square: H            L_A  -    G_A  G_B        a_B
    square: difference   L_A  -    G_A  G_B        |a_B - a_A|
    square: M            a^2's lower half          its upper half, as far as it fits
    subtract q u         (a^2 - q p) / 2^(8n), for Montgomery's quotient q; C is its sign
    add p if negative    z

Y points at the frame, and one register holds zero. Z points at a until the difference is taken.
The T flag is not used. unrolled_reduction.py explains the last two phases, and `opf_sqr` in
model.py takes the same steps on plain integers.

Requires  a: any n-byte value, least significant byte first; n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z may be the same buffer as a, for z is written last.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014). They loop over 32-bit words, interleave the reduction
          with the square, and add q p where we subtract it.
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
    point,
    split,
    store_byte,
)
from avrkit.targets.avr.builder.operand_cache import OperandCache
from avrkit.targets.avr.builder.registers import Reg

from ..common.rows import multiply
from ..squaring.karatsuba import Square, middle_part, second_quarter, store_parts
from ..squaring.triangle import Doubler, diagonal
from .unrolled_reduction import montgomery_reduce, open_product_frame

BY_ROWS_BYTES = 10  # Halves of this length, the shortest, leave registers enough to sum by rows.
# Then how many squares of the diagonal go into each part of the result's lower and upper half. Each
# part must save its carry, so these are as long as the registers allow.
SQUARES_PER_PART = ((2, 3), (5,))


def opf_sqr_unrolled(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        a = point(asm, "Z", "a").cells(n)
    with asm.phase("set up"):
        frame = open_product_frame(asm, n)
        asm.keep_zero()
    with asm.phase("square"):
        upper = square(asm, frame.product, a)
    montgomery_reduce(asm, frame, upper)


def square(asm: Asm, product: list[Cell], a: list[Cell]) -> list[Byte]:
    """product := a^2, but for what of its upper half stays in registers. Returns that half.

    Frees a's pointer. Changes C.
    """
    half = len(a) // 2
    l_a, _, g_a, g_b = quarters = split(product, half)
    with asm.phase("L"):
        low = half_square(asm, a[:half])
        store_parts(asm, l_a, low.next_half())
        l_b = list(chain(*low.next_half()))
    with asm.phase("H"):
        high = Square(asm, a[half:], keep=True)
        store_parts(asm, g_a, high.next_half(plus=l_b))  # G <= (V - 1)^2 + V - 1 fits.
        store_parts(asm, g_b, high.next_half())
    with asm.phase("difference"):
        difference = high.kept()
        subtract(asm, difference, a[:half])
        is_negative = carry_mask(asm, "sign")
        negate_if(asm, difference, is_negative)
        asm.release(is_negative, *a[0].pointer.registers)
    with asm.phase("M"):
        middle = half_square(asm, difference)
        borrow, carry = second_quarter(asm, quarters, middle.next_half())
        return upper_quarters(asm, quarters, list(chain(*middle.next_half())), borrow, carry)


def upper_quarters(
    asm: Asm, quarters: list[list[Cell]], m_b: list[Reg], borrow: Reg, carry: Reg
) -> list[Byte]:
    """As in squaring/karatsuba.py, but returns them. It stores only what it has no room for."""
    _, _, g_a, g_b = quarters
    with asm.phase("combine"):
        room = asm.pool.free_registers - 1  # One is for a byte of G_A.
        fourth: list[Byte] = [*load(asm, "G_B", g_b[:room]), *g_b[room:]]
        third = middle_part(asm, g_a, m_b, fourth, borrow, carry)
        asm.adc(borrow, asm.zero)  # The carry minus the borrow: -1 to 1.
        asm.release(carry)
        sign = sign_mask(asm, borrow)
        for i, byte in enumerate(fourth):  # The square fits 2n bytes, so nothing carries out.
            register = in_register(asm, byte)
            (asm.adc if i else asm.add)(register, sign if i else borrow)
            if isinstance(byte, Cell):
                store_byte(asm, byte, register)
        asm.release(borrow, sign)
    return [*third, *fourth]


def half_square(asm: Asm, x: Sequence[Cell] | Sequence[Reg]) -> "Square | SquareByRows":
    if len(x) != BY_ROWS_BYTES:
        return Square(asm, x)
    return SquareByRows(
        asm, [byte if isinstance(byte, Reg) else load(asm, byte.name, [byte])[0] for byte in x]
    )


class SquareByRows:
    """As `Square`, but the cross products are summed by rows, not columns.

    That takes more registers and fewer cycles: there are no column sums to clear, and the first
    row's products are moved into place, not added.
    """

    def __init__(self, asm: Asm, x: Sequence[Reg]) -> None:
        self._parts = iter(SQUARES_PER_PART)
        cache = OperandCache(asm, x, x)
        cache.plan(diagonal(len(x)))
        self._doubler = Doubler(asm, cache, triangle_rows(asm, x))

    def next_half(self) -> Iterator[list[Reg]]:
        """The parts of the lower half; if called again, of the upper."""
        return map(self._doubler.next_bytes, next(self._parts))


def triangle_rows(asm: Asm, x: Sequence[Reg]) -> Iterator[Reg]:
    """The bytes of the sum of x[i] x[j] 256^(i+j) over i < j, from byte 1. A row finishes two."""
    window: list[Reg] = []
    for i in range(len(x) - 1):
        with asm.phase("row", i):
            low, high, *window = multiply(asm, [x[i]], x[i + 1 :], window)
        yield from (low, high)
