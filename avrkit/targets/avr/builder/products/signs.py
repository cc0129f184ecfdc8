"""The sign of Karatsuba's middle product, applied without a branch.

Its factors are differences. A subtraction modulo V leaves bytes d and a borrow s, which stand for
d - s V. With e and t likewise, the signed product is

    (d - s V)(e - t V) = d e - excess V,       where excess = s e + t d - s t V.

So we multiply the bytes as they are, and *correct* the upper half by subtracting the excess. Each
borrow is made a *mask*, 0x00 or 0xff, so that multiplying by it is an `and`.

Negating both factors leaves their product as it is. So one of them can be made positive, which
costs a few cycles more. The excess is then that factor, or zero, and the other is not needed again.

Either needs a factor at hand, so they suit the lowest level. Above it we multiply absolute values,
as Hutter and Schwabe (2014) do throughout, and a mask decides whether |M| is added or subtracted.
"""

from collections.abc import Callable, Iterator, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, negate_if, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, load, load_byte, release, seek
from avrkit.targets.avr.builder.registers import R0, Reg, named


def excess_in_place(asm: Asm, d: Sequence[Byte], s: Reg, e: list[Reg], t: Reg) -> Reg:
    """Make e and s such that excess = e - s V, and return s, which is 0 or 1. Uses up d and t."""
    mask_in_place(asm, e, s)
    add(asm, named("excess", e), each_with_mask(asm, asm.and_, d, t, in_place=True))
    s.name = "carry"
    asm.and_(s, t)  # That is -s t. Keeps C.
    asm.adc(s, asm.zero)  # The sum can have carried only if s t is 1.
    asm.neg(s)
    release(asm, [*d, t])
    return s


def subtract_moving_sign(asm: Asm, e: list[Reg], y: Sequence[Byte], d: list[Reg], s: Reg) -> None:
    """e -= y; then, if the mask s says that d is negative, negate both d and e.

    s becomes the mask of e's sign. Changes C and r0.
    """
    negate_if(asm, d, s)  # A negative d is not zero, so this borrows just if s is set.
    subtract(asm, e, y, carry=True)  # -x = (x - 1) ^ -1, and that borrow is the 1.
    asm.sbc(R0, R0)
    for byte in e:
        asm.eor(byte, s)
    asm.eor(s, R0)


def mask_in_place(asm: Asm, number: Sequence[Reg], mask: Reg) -> None:
    for register in number:
        asm.and_(register, mask)


def each_with_mask(
    asm: Asm,
    operation: Callable[[Reg, Reg], None],
    number: Sequence[Byte],
    mask: Reg,
    in_place: bool = False,
) -> Iterator[Reg]:
    """Each byte in turn, after an `and` or an `eor` with the mask. Both keep C.

    It is made in r0, or with `in_place` in its own register, if it has one.
    """
    for byte in number:
        register = byte if in_place and isinstance(byte, Reg) else R0
        if register is not byte:
            load_byte(asm, register, byte)
        operation(register, mask)
        yield register


def absolute_difference(
    asm: Asm, x: Sequence[Cell], y: Sequence[Cell], free_pointer: bool = False
) -> tuple[list[Reg], Reg]:
    """|x - y|, and a mask that is 0xff if x < y. Changes C."""
    seek(asm, x[0])
    difference = load(asm, "difference", x)
    subtract(asm, difference, y)
    if free_pointer:
        asm.release(*x[0].pointer.registers)
    is_negative = carry_mask(asm, "sign")
    negate_if(asm, difference, is_negative)
    return difference, is_negative


def add_flipped(asm: Asm, total: Sequence[Reg], term: Sequence[Byte], mask: Reg) -> None:
    """total += (term ^ mask) + C. If the mask and C are set, that subtracts: -x = (x ^ -1) + 1."""
    add(asm, total, each_with_mask(asm, asm.eor, term, mask), carry=True)
