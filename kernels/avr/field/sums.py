"""A sum or a difference in one pass, for a modulus that leaves room to estimate its correction.

With R = 256^n, a sum is a + b - m P, where P is a multiple of p and m is small. The results may be
anywhere below R, so if P is well below R then m need not be exact, and the top bytes decide it.
One pass then adds b and the *correction*, -m P mod R, on two carry chains. They take turns, a
few bytes at a time, and the carry of the other waits in a register.

A difference is the mirror image: R - 1 - (a - b) is the sum of R - 1 - a and b.
"""

from collections.abc import Callable, Iterable
from itertools import chain, cycle, islice, repeat

from avrkit.builder import R0, R1, Asm, add, load, point, store, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, gather, split
from avrkit.targets.avr.builder.registers import Reg

_Chain = Callable[[Asm, list[Reg], Iterable[Byte], bool], None]  # `add` or `subtract`.
_BLOCK_BYTES = 4  # Beside the top byte, m c and the waiting carry.


def has_spare_bit(n: int, p: int) -> bool:
    """Whether p is R / 2 - c, with c of one byte."""
    return 0 < 256**n // 2 - p < 256


def sum_with_spare_bit(asm: Asm, n: int, sign: int, p: int) -> None:
    """m is the top two bits of the top bytes' sum. They are cleared, and m c is added instead."""
    z, a, b, combine = _enter(asm, n, sign)
    with asm.phase("estimate"):
        (top,) = load(asm, "top", a[-1:])
        m, c = asm.take_one("m"), asm.take_one("c", upper=True)
        asm.clr(m)
        if sign < 0:
            asm.com(top)
        add(asm, [top], b[-1:])
        asm.rol(m)
        asm.lsl(top)
        asm.rol(m)
        asm.lsr(top)  # Below 128, which leaves room for both carries from below.
        if sign < 0:
            asm.com(top)
        asm.ldi(c, 256**n // 2 - p)
        asm.mul(m, c)
        asm.release(m, c)
        product = asm.take_pair("m c")
        asm.movw(product[0], R0)
        asm.clr(R1)
    correction = chain(product, repeat(R1))
    _two_chains(asm, z, [*a[:-1], top], [*b[:-1], R1], correction, combine, _BLOCK_BYTES)


def _enter(asm: Asm, n: int, sign: int) -> tuple[list[Cell], list[Cell], list[Cell], _Chain]:
    """r1 is zero on entry, and serves as such throughout."""
    with asm.phase("entry"):
        z, a, b = (point(asm, letter, name).cells(n) for letter, name in ("Xz", "Ya", "Zb"))
    return z, a, b, add if sign > 0 else subtract


def _two_chains(
    asm: Asm,
    z: list[Cell],
    a: Iterable[Byte],
    b: Iterable[Byte],
    correction: Iterable[Reg],
    combine: _Chain,
    block_bytes: int,
) -> None:
    """z := a, combined with both b and the correction, modulo R."""
    sources, first, second = iter(a), iter(b), iter(correction)
    with asm.phase("sum"):
        waiting = asm.take_one("waiting carry")
        swaps = cycle((asm.rol, asm.ror))  # Each puts C in at one end, and takes the other out.
        for i, cells in enumerate(split(z, block_bytes)):
            block = gather(asm, list(islice(sources, len(cells))))
            combine(asm, block, islice(first, len(block)), i > 0)
            next(swaps)(waiting)
            combine(asm, block, islice(second, len(block)), i > 0)
            store(asm, cells, block)
            first, second = second, first  # The chain whose carry is in C goes on.
