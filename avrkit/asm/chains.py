"""Carry chains over numbers of many bytes, least significant first.

The number that changes is in registers. The other may be anywhere: bytes that are not in
registers pass through r0.
"""

from collections.abc import Callable, Sequence

from avrkit.asm.builder import Asm
from avrkit.asm.memory import Byte, in_register
from avrkit.asm.registers import R0, Reg
from avrkit.errors import BuildError

_Step = Callable[[Reg, Reg], None]


def add(asm: Asm, total: Sequence[Reg], term: Sequence[Byte], carry: bool = False) -> None:
    """total += term, plus C if `carry`. A shorter term is padded with zeros. C is the carry out."""
    _chain(asm, asm.adc if carry else asm.add, asm.adc, total, term)


def subtract(asm: Asm, total: Sequence[Reg], term: Sequence[Byte], carry: bool = False) -> None:
    """total -= term, and C if `carry`. A shorter term is padded with zeros. C is the borrow out."""
    _chain(asm, asm.sbc if carry else asm.sub, asm.sbc, total, term)


def _chain(asm: Asm, first: _Step, rest: _Step, total: Sequence[Reg], term: Sequence[Byte]) -> None:
    if len(term) > len(total):
        raise BuildError(f"A term of {len(term)} bytes does not fit {len(total)}; widen the total.")
    for i, register in enumerate(total):
        other = in_register(asm, term[i]) if i < len(term) else asm.zero
        (rest if i else first)(register, other)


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
    """total += byte, which may be negative. Frees the byte. C is meaningless afterwards."""
    sign = sign_mask(asm, byte)
    add(asm, total, [byte] + [sign] * (len(total) - 1))
    asm.release(byte, sign)


def negate_if(asm: Asm, number: Sequence[Reg], mask: Reg) -> None:
    """number = -number if the mask is 0xff, with no branch: -x = (x ^ -1) - (-1). Changes C."""
    for register in number:
        asm.eor(register, mask)
    subtract(asm, number, [mask] * len(number))
