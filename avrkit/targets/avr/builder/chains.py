"""Carry chains over numbers of many bytes, least significant first.

The number that changes is in registers. The other may be anywhere: bytes that are not in
registers pass through r0.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import (
    Byte,
    bytes_of,
    in_register,
    is_aligned_pair,
    load_byte,
    registers_of,
    release,
)
from avrkit.targets.avr.builder.misuse import misuse
from avrkit.targets.avr.builder.registers import R0, R1, Reg

LARGEST_PRODUCT = 0xFF * 0xFF  # 0xfe01, so a product's high byte always has room for a carry.

_Step = Callable[[Reg, Reg], None]


def add(asm: Asm, total: Sequence[Reg], term: Iterable[Byte], carry: bool = False) -> None:
    """total += term, plus C if `carry`. C is the carry out.

    `total` is in registers. Bytes of `term` that are not pass through r0. A shorter term is padded
    with `asm.zero`.
    """
    _chain(asm, asm.adc if carry else asm.add, asm.adc, total, term)


def subtract(asm: Asm, total: Sequence[Reg], term: Iterable[Byte], carry: bool = False) -> None:
    """total -= term, and C if `carry`. C is the borrow out. Otherwise as `add`."""
    _chain(asm, asm.sbc if carry else asm.sub, asm.sbc, total, term)


def _chain(asm: Asm, first: _Step, rest: _Step, total: Sequence[Reg], term: Iterable[Byte]) -> None:
    is_lazy = isinstance(term, Iterable) and not isinstance(term, Sequence)
    remaining = iter(term if is_lazy else bytes_of("The term", term))
    for i, register in enumerate(registers_of(asm, "The total", total)):
        (rest if i else first)(register, in_register(asm, next(remaining, None) or asm.zero))
    if extra := len(list(remaining)):
        raise misuse(
            f"A term of {len(total) + extra} bytes does not fit {len(total)}; widen the total."
        )


def double(asm: Asm, number: Sequence[Reg]) -> None:
    """number *= 2. C is the bit that is shifted out."""
    for i, register in enumerate(number):
        (asm.rol if i else asm.lsl)(register)


def cleared(asm: Asm, name: str, count: int = 1) -> list[Reg]:
    """A number in new registers that hold zero. Keeps C."""
    registers = asm.take(name, count)
    for register in registers:
        asm.clr(register)
    return registers


def carry_mask(asm: Asm, name: str) -> Reg:
    """A new register that is 0xff if C is set, and 0 if not. Keeps C."""
    mask = asm.take_one(name)
    asm.sbc(mask, mask)
    return mask


def sign_mask(asm: Asm, byte: Reg) -> Reg:
    """A new register that is 0xff if `byte` is negative, and 0 if not. Changes C."""
    asm.mov(R0, byte)
    asm.lsl(R0)
    return carry_mask(asm, f"sign of {byte.name}")


def add_signed_byte(asm: Asm, total: Sequence[Reg], byte: Reg) -> None:
    """total += byte, which may be negative. Frees the byte.

    Leaves the byte's sign in r0, as 0 or -1. The carry out is r0 + C, which is -1, 0 or 1.
    """
    asm.mov(R0, byte)
    asm.lsl(R0)
    asm.sbc(R0, R0)
    add(asm, total, [byte] + [R0] * (len(total) - 1))
    release(asm, [byte])


def negate_if(asm: Asm, number: Sequence[Reg], mask: Reg) -> None:
    """number := -number if the mask is 0xff, and stays if it is 0. Changes C."""
    for register in registers_of(asm, "The number", number):  # -x = (x ^ -1) - (-1).
        asm.eor(register, mask)
    subtract(asm, number, [mask] * len(number))


def masked(asm: Asm, number: Sequence[Byte], mask: Reg) -> Iterator[Reg]:
    """number & mask, as a term for one `add` or `subtract`. The number stays as it is. Keeps C.

    Each byte is made in r0 or r1, when the chain asks for it.
    """
    left = bytes_of("The number", number)
    if mask in (R0, R1):
        raise misuse("masked works in r0 and r1; keep the mask in another, as carry_mask does.")
    while left:
        if is_aligned_pair(left[:2]):  # Only such a pair is copied at once.
            copies = [R0, R1]
            copy_into(asm, copies, registers_of(asm, "The number", left[:2]))
        else:
            copies = [R0]
            load_byte(asm, R0, left[0])
        for copy in copies:
            asm.and_(copy, mask)
            yield copy
        left = left[len(copies) :]


def copy_into(asm: Asm, to: Sequence[Reg], number: Sequence[Reg]) -> None:
    """to := number, with `movw` wherever two bytes make an aligned pair on both sides. Keeps C."""
    moves = {new.number: (new, old) for new, old in zip(to, number, strict=True)}
    for new, old in moves.values():
        _, beside = moves.get(new.number ^ 1, (new, old))  # What moves into new's partner.
        if beside.number != old.number ^ 1 or (new.number ^ old.number) & 1:
            asm.mov(new, old)
        elif new.number % 2 == 0:
            asm.movw(new, old)


def add_carries(asm: Asm, total: Sequence[Reg], carries: Mapping[int, Reg]) -> None:
    """total += each carries[k] * 256^k, in one pass. They are small signed bytes, and are freed.

    Each is added only as far as the place of the next, and what carries out of that stretch is
    added to the next. The last carry out is r0 + C, as in `add_signed_byte`.
    """
    for start, stop in pairwise([*sorted(carries), len(total)]):
        add_signed_byte(asm, total[start:stop], carries[start])
        if stop in carries:
            asm.adc(carries[stop], R0)
