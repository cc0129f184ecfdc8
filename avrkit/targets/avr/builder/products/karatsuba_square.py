"""A square by one level of Karatsuba, summed in the four quarters of the product's cells.

kernels/avr/squaring/karatsuba.py derives the method and its symbols, and says what the quarters and
the registers hold between phases.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, negate_if, sign_mask, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, in_register, load, store, store_byte
from avrkit.targets.avr.builder.registers import Reg, named

from .squares import Square, SquareByRows, store_parts

Squarer = Callable[[Asm, Sequence[Cell] | Sequence[Reg]], Square | SquareByRows]


def three_squares(
    asm: Asm, quarters: list[list[Cell]], a: list[Cell], squarer: Squarer = Square
) -> tuple[list[Reg], Reg, Reg]:
    """Store the lower half of a^2, and G above it. `squarer` makes L and M.

    Returns M_B, and the borrow and the carry out of the lower half. Frees a's pointer. Changes C.
    """
    half = len(a) // 2
    l_a, _, g_a, g_b = quarters
    with asm.phase("L"):
        low = squarer(asm, a[:half])
        store_parts(asm, l_a, low.next_half())
        l_b = list(chain(*low.next_half()))
    with asm.phase("H"):
        high = Square(asm, a[half:], keep=True)
        store_parts(asm, g_a, high.next_half(plus=l_b))  # G <= (V - 1)^2 + V - 1 fits.
        store_parts(asm, g_b, high.next_half())
    with asm.phase("difference"):
        difference = named("difference", high.kept())
        subtract(asm, difference, a[:half])
        is_negative = carry_mask(asm, "sign")
        negate_if(asm, difference, is_negative)
        asm.release(is_negative, *a[0].pointer.registers)
    with asm.phase("M"):
        middle = squarer(asm, difference)
        borrow, carry = second_quarter(asm, quarters, middle.next_half())
        return list(chain(*middle.next_half())), borrow, carry


def second_quarter(asm: Asm, z: list[list[Cell]], m_a: Iterator[list[Reg]]) -> tuple[Reg, Reg]:
    """Store L_A - M_A + G_A. Returns the borrow and the carry out of it, each as 0 or -1."""
    l_a, second, g_a, _ = z
    borrow, carry = asm.take_one("-borrow"), asm.take_one("-carry")
    done = 0
    for m_part in m_a:
        here = slice(done, done + len(m_part))
        with asm.phase("combine"):
            part = middle_part(asm, l_a[here], m_part, g_a[here], borrow, carry, is_first=not done)
            asm.sbc(carry, carry)
            store(asm, second[here], part)
        done = here.stop
    return borrow, carry


def upper_half(
    asm: Asm, quarters: list[list[Cell]], m_b: list[Reg], borrow: Reg, carry: Reg
) -> list[Byte]:
    """G_A - M_B + G_B, and G_B with their carry. It stores only what it has no room for."""
    _, _, g_a, g_b = quarters
    with asm.phase("M"), asm.phase("combine"):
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


def middle_part(
    asm: Asm,
    x: Sequence[Cell],
    m: Sequence[Reg],
    y: Sequence[Byte],
    borrow: Reg,
    carry: Reg,
    is_first: bool = False,
) -> list[Reg]:
    """One part of x - m + y, using up m. Saves the new borrow, and leaves the new carry in C.

    Between parts, the borrow and the carry wait in their registers as 0 or -1. `lsr` puts one
    back into C.
    """
    if not is_first:
        asm.lsr(borrow)
    part: list[Reg] = []
    for i, (cell, byte) in enumerate(zip(x, m, strict=True)):
        part += load(asm, f"middle[{i}]", [cell])
        (asm.sub if is_first and i == 0 else asm.sbc)(part[i], byte)
        asm.release(byte)  # The next byte of x may need its register.
    asm.sbc(borrow, borrow)
    if not is_first:
        asm.lsr(carry)
    add(asm, part, y, carry=not is_first)
    return part
