"""The sign of Karatsuba's middle product, applied without a branch.

Its factors are differences. A subtraction modulo V leaves bytes d and a borrow s, which stand for
d - s V. With e and t likewise, the signed product is

    (d - s V)(e - t V) = d e - excess V,       where excess = s e + t d - s t V.

So we multiply the bytes as they are, and *correct* the upper half by subtracting the excess. Each
borrow is made a *mask*, 0x00 or 0xff, so that multiplying by it is an `and`. The four cases below
differ only in when they subtract, and in what they may overwrite.

That needs d and e at hand, so it suits the lowest level. Above it we multiply absolute values,
as Hutter and Schwabe (2014) do throughout, and a mask decides whether |M| is added or subtracted.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import (
    add,
    carry_mask,
    copy_into,
    masked,
    negate_if,
    subtract,
)
from avrkit.targets.avr.builder.memory import Byte, Cell, load, load_byte, seek
from avrkit.targets.avr.builder.registers import R0, Reg


def correct_after(asm: Asm, upper: list[Reg], d: list[Reg], e: list[Reg], signs: Reg) -> Reg:
    """Case 1: upper -= excess, using up d, e and the signs. Returns the signed byte on top."""
    s, t = unpack_signs(asm, signs)
    mask_in_place(asm, d, t)
    mask_in_place(asm, e, s)
    top = subtract_masked_terms(asm, upper, s, t, d, e)
    asm.release(*d, *e, t, signs)
    return top


def correct_from_memory(
    asm: Asm, upper: list[Reg], d: Sequence[Cell], e: list[Reg], signs: Reg
) -> Reg:
    """Case 2: as case 1, but d is in memory, and is masked as it is loaded."""
    s, t = unpack_signs(asm, signs)
    mask_in_place(asm, e, s)
    top = subtract_masked_terms(asm, upper, s, t, e, each_with_mask(asm, asm.and_, d, t))
    asm.release(*e, t, signs)
    return top


def correct_before(
    asm: Asm, upper: list[Reg], borrow: Reg, d: list[Reg], s: Reg, e: list[Reg], t: Reg
) -> None:
    """Case 3: upper -= excess before d e is added to it, so that the product can use up d.

    Adds the signed borrow out to `borrow`. Keeps d and e, and frees their masks.
    """
    subtract(asm, upper, masked(asm, d, t))
    asm.adc(borrow, asm.zero)
    subtract(asm, upper, masked(asm, e, s))
    asm.and_(s, t)  # That is -s t. Keeps C.
    asm.adc(borrow, s)
    asm.release(s, t)


def excess_before(asm: Asm, d: list[Reg], s: Reg, e: list[Reg], t: Reg) -> list[Reg]:
    """Case 4: as case 3 with no upper half yet. Returns the excess, with a signed byte on top."""
    excess = asm.take("excess", len(d))
    copy_into(asm, excess, e)
    mask_in_place(asm, excess, s)
    add(asm, excess, masked(asm, d, t))
    asm.and_(s, t)  # That is -s t. Keeps C.
    asm.adc(s, asm.zero)
    asm.release(t)
    return [*excess, s]


def unpack_signs(asm: Asm, signs: Reg) -> tuple[Reg, Reg]:
    """The masks s and t, from bits 1 and 0 of one register. Changes C."""
    asm.lsr(signs)
    t = carry_mask(asm, "t")
    asm.lsr(signs)
    return carry_mask(asm, "s"), t


def mask_in_place(asm: Asm, number: Sequence[Reg], mask: Reg) -> None:
    for register in number:
        asm.and_(register, mask)


def subtract_masked_terms(asm: Asm, upper: list[Reg], s: Reg, t: Reg, *terms: Iterable[Reg]) -> Reg:
    """upper += s t V - the terms. The register of s becomes the signed byte on top. Changes C."""
    s.name = "carry"
    asm.and_(s, t)
    asm.neg(s)
    for term in terms:
        subtract(asm, [*upper, s], term)
    return s


def each_with_mask(
    asm: Asm, operation: Callable[[Reg, Reg], None], number: Sequence[Byte], mask: Reg
) -> Iterator[Reg]:
    """Each byte in turn, in r0, after an `and` or an `eor` with the mask. Both keep C."""
    for byte in number:
        load_byte(asm, R0, byte)
        operation(R0, mask)
        yield R0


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
