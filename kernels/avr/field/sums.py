"""A sum or a difference in one pass, for a modulus that leaves room to estimate its correction.

With R = 256^n, a sum is a + b - m P, where P is a multiple of p and m is small. The results may be
anywhere below R, so if P is well below R then m need not be exact, and the top bytes decide it.
One pass then adds b and the *correction*, -m P mod R, on two carry chains. They take turns, a
few bytes at a time, and the carry of the other waits in a register.

A difference is the mirror image: R - 1 - (a - b) is the sum of R - 1 - a and b.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, cycle, islice, repeat

from avrkit.builder import R0, R1, Asm, Term, add, carry_mask, fold, load, point, store, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, gather, split
from avrkit.targets.avr.builder.registers import Reg

_Chain = Callable[[Asm, list[Reg], Iterable[Byte], bool], None]  # `add` or `subtract`.
_MOST_TOP_BYTES = 6  # These, a mask and a constant fill the registers that need no saving.
_MULTIPLES_TRIED = 4
_BLOCK_BYTES = 3  # Beside two masks, two constants and the waiting carry.


def sum_by_fold(asm: Asm, n: int, sign: int, p: int) -> None:
    """The slower way, which needs no room. The carry is a single bit, so it serves any modulus."""
    with asm.phase("entry"):
        z, a, b = (point(asm, letter, name).cells(n) for letter, name in ("Yz", "Xa", "Zb"))
        asm.keep_zero()
    fold(asm, z, p, a, Term(b, times=sign))


def slack(n: int, p: int) -> int | None:
    """A D = R - P for `sum_with_slack`, if there is one: from 2 R / 256^6 to R / 2, and sparse."""
    r, least = 256**n, 2 * 256 ** (n - _MOST_TOP_BYTES)
    first = least + (r - least) % p
    candidates = [d for d in range(first, first + _MULTIPLES_TRIED * p, p) if d <= r // 2]
    return min(candidates, key=lambda d: _dense_bytes(d, n) + _top_bytes(d, n), default=None)


def sum_with_slack(asm: Asm, n: int, sign: int, d: int) -> None:
    """m is 0, 1 or 2: how many of two folds carry out, if they are tried on the top bytes alone."""
    z, a, b, combine = _enter(asm, n, sign)
    low = n - _top_bytes(d, n)
    with asm.phase("estimate"):
        # Each fold rounds up, so it sees every real overflow. One that it sees in error takes the
        # result below 0 by less than 2 * 256^low, and adding D makes that good.
        top = load(asm, "top", a[low:])
        asm.sec()
        combine(asm, top, b[low:], True)
        once = carry_mask(asm, "m >= 1")
        spare = asm.take("constant", 1, upper=True)
        rounded = ((d >> 8 * low) + 1).to_bytes(len(top), "little")
        combine(asm, top, _selected(asm, spare, ({once: byte} for byte in rounded)), False)
        asm.release(*top)
        twice = carry_mask(asm, "m = 2")
        asm.and_(twice, once)  # That changes nothing, but shows the prover that it implies `once`.
    spare += asm.take("constant", 1, upper=True)
    pairs = zip(d.to_bytes(n, "little"), (2 * d % 256**n).to_bytes(n, "little"), strict=True)
    correction = _selected(asm, spare, ({once: x, twice: x ^ y} for x, y in pairs))
    _two_chains(asm, z, a, b, correction, combine, _BLOCK_BYTES)  # Their carries sum to m.


def has_spare_bit(n: int, p: int) -> bool:
    """Whether p is R / 2 - c, with c of one byte. Then no multiple of p has the right slack."""
    return 0 < (1 << 8 * n - 1) - p < 256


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
    _two_chains(asm, z, [*a[:-1], top], [*b[:-1], R1], correction, combine, _BLOCK_BYTES + 1)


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


def _selected(asm: Asm, spare: list[Reg], choices: Iterable[dict[Reg, int]]) -> Iterator[Reg]:
    """For each choice, the exclusive or of its constants, each under its mask. Keeps C."""
    for choice in choices:
        parts = [mask for mask, byte in choice.items() if byte == 0xFF]
        for register, (mask, byte) in zip(spare, choice.items(), strict=True):
            if 0 < byte < 0xFF:
                asm.ldi(register, byte)
                asm.and_(register, mask)
                parts.insert(0, register)
        if len(parts) == 2:
            if parts[0] not in spare:
                asm.mov(spare[0], parts[0])
                parts[0] = spare[0]
            asm.eor(*parts)
        yield parts[0] if parts else R1


def _top_bytes(d: int, n: int) -> int:
    """The fewest in which D is at least 2."""
    return n - (d.bit_length() - 2) // 8


def _dense_bytes(d: int, n: int) -> int:
    return sum(byte not in (0, 0xFF) for byte in d.to_bytes(n, "little"))
