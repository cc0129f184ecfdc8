"""Addition and subtraction modulo p = u 2^k + 1, k = 8n - 16, unrolled and in one pass.

Liu et al. (2014) add, and then twice subtract p if the sum has outgrown n bytes. But any result
that fits will do, so the top bytes of a and b alone can settle the number m of corrections. Then

    z = (the top bytes' sum - m u) 2^k + (the other bytes' sum - m),

and each byte is stored once. Subtraction is the mirror image, and comments speak of addition.

Let H be the sum of the top two bytes of each. The bytes below carry -1, 0 or 1 into H - m u, and
not -1 if m = 0. Correct while H + 1 - m u >= 2^16. Then H - m u <= 2^16 - 2; and if m > 0, it is
at least 2^16 - 1 - u. So there is room for the carry both ways unless u = 2^16 - 1, and for that u
a third byte joins H. Two corrections suffice, for 2u >= 2^16.
"""

from collections.abc import Callable, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import carry_mask
from avrkit.targets.avr.builder.memory import Byte, Cell, in_register, load, point, store
from avrkit.targets.avr.builder.registers import R1, Reg

from .prime import constant, u_of

Term = Sequence[Byte | int]
Chain = Callable[[Asm, Sequence[Reg], Term, bool], None]

ZERO = R1  # As the caller leaves it, for nothing here multiplies.
UNSAVED = range(18, 26)  # The registers, pointers apart, that cost no push and pop.


def plus(asm: Asm, total: Sequence[Reg], term: Term, carry: bool) -> None:
    """total += term, and C if `carry`. The chip cannot add a constant, so any here must be 0."""
    for i, (register, byte) in enumerate(zip(total, term, strict=True)):
        other = ZERO if isinstance(byte, int) else in_register(asm, byte)
        (asm.adc if i or carry else asm.add)(register, other)


def minus(asm: Asm, total: Sequence[Reg], term: Term, carry: bool) -> None:
    """total -= term, and C if `carry`. Any byte of the term may be a constant."""
    for i, (register, byte) in enumerate(zip(total, term, strict=True)):
        if isinstance(byte, int):
            (asm.sbci if i or carry else asm.subi)(register, byte)
        else:
            (asm.sbc if i or carry else asm.sub)(register, in_register(asm, byte))


def corrected_sum(asm: Asm, n: int, join: Chain, correct: Chain) -> None:
    """The whole kernel: `join` a and b, and `correct` that by m p."""
    with asm.phase("entry"):
        z = point(asm, "X", "z").cells(n)
        a = point(asm, "Y", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    n_top = 3 if u_of(asm) == 0xFFFF else 2
    with asm.phase("top bytes"):
        top, once, flags = correct_top(asm, a[-n_top:], b[-n_top:], join, correct)

    # The top is off by the 1 in H + 1, and whichever chain subtracts takes that back.
    joined: Term = [*b[:-n_top], *[0xFF if join is minus else 0] * n_top]
    corrections: list[Byte | int] = [once, *[0] * (n - 1)]
    corrections[-n_top] = int(correct is minus)

    # The chains take turns, a few bytes each. The carry of the one at rest waits in `flags`.
    start = 0
    while start < n:
        with asm.phase("other bytes"):
            room = sum(map(asm.pool.is_free, UNSAVED))
            # One by one, for the pool would go beyond those registers to find aligned pairs.
            part = [load(asm, "sum", [cell])[0] for cell in a[start:-n_top][:room]]
            if start + len(part) == n - n_top:
                part += top
            here = slice(start, start + len(part))
            join(asm, part, joined[here], start > 0)
            asm.ror(flags)  # At first, this gives the 1 of a second correction.
            correct(asm, part, corrections[here], True)  # At the top, there is room: see above.
            if here.stop < n:
                asm.rol(flags)
            store(asm, z[here], part)
        if start == 0:
            asm.release(once)
        start = here.stop


def correct_top(
    asm: Asm, a: list[Cell], b: list[Cell], join: Chain, correct: Chain
) -> tuple[list[Reg], Reg, Reg]:
    """H + 1 - m u; whether m >= 1, as 0 or 1; and whether m = 2, as a mask."""
    top = load(asm, "H", a)
    asm.sec()
    join(asm, top, b, True)
    once = carry_mask(asm, "m >= 1")

    u = constant(asm, "u", u_of(asm) << 8 * (len(top) - 2), len(top))
    for register in u:
        asm.and_(register, once)
    correct(asm, top, u, False)
    (twice,) = load(asm, "m = 2", [once])
    asm.adc(twice, ZERO)  # If the correction carried, it cancelled the overflow.

    for register in u:
        asm.and_(register, twice)
    correct(asm, top, u, False)
    asm.release(*u)
    asm.neg(once)
    return top, once, twice
