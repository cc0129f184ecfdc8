"""z := a + b or a - b  (mod p),  p = u * 2^k + 1,  k = 8n - 16,  in one pass.

Any congruent result that fits n bytes will do. So the top bytes of a and b alone can decide the
number m of corrections by p, which is 0, 1 or 2. Then each byte of z is stored once:

    z = (the top bytes' sum - m u) 2^k + (the other bytes' sum - m).

Subtraction is the mirror image, and the comments speak of addition.

Let h be the sum of the top two bytes of a and of b. The bytes below carry -1, 0 or 1 into h - m u,
and never -1 if m = 0. Take the least m for which h + 1 - m u < 2^16; 2 is enough, as 2u >= 2^16.
Then h - m u <= 2^16 - 2, so a carry fits. If m > 0 then h - m u >= 2^16 - 1 - u, so a borrow fits
too, unless u = 2^16 - 1. For that u, h takes in a third byte.

Requires  a, b: any n-byte values, least significant byte first; n = 20, 24, 28 or 32.
          2^15 <= u < 2^16. u is built into the code: the arguments `words` and `u` are ignored.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z, a and b may be the same buffers.
Timing    No branches. Addresses depend on the pointers only.
Source    Liu, Großschädl and Wong (2014). They decide by the carry out of all n bytes, so their
          result and ours may differ by p.
"""

from collections.abc import Callable, Sequence

from avrkit.builder import R1, Asm, carry_mask, load, point, store
from avrkit.targets.avr.builder.memory import Byte, Cell, in_register
from avrkit.targets.avr.builder.registers import Reg

from .unrolled_reduction import U_BYTES, built_in_u, load_constant

Term = Sequence[Byte | int]
Chain = Callable[[Asm, Sequence[Reg], Term, bool], None]

ZERO = R1  # avr-gcc keeps r1 at zero, and there is no `mul` here to change it.
UNSAVED = range(18, 26)  # The registers, pointers apart, that cost no push and pop.


def opf_add_unrolled(asm: Asm, n: int) -> None:
    corrected_sum(asm, n, join=plus, correct=minus)


def opf_sub_unrolled(asm: Asm, n: int) -> None:
    corrected_sum(asm, n, join=minus, correct=plus)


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
    n_top = U_BYTES + 1 if built_in_u(asm) == 0xFFFF else U_BYTES
    with asm.phase("top bytes"):
        top, once, flags = correct_top(asm, a[-n_top:], b[-n_top:], join, correct)

    # `top` is h + 1 - m u. Only subtraction takes constants, so that chain removes the extra 1.
    joined: Term = [*b[:-n_top], *[0xFF if join is minus else 0] * n_top]
    corrections: list[Byte | int] = [once, *[0] * (n - 1)]
    corrections[-n_top] = int(correct is minus)

    # The two carry chains take turns, a few bytes each. `ror` and `rol` swap the C flag with the
    # other chain's carry, which is kept in `flags`.
    start = 0
    while start < n:
        with asm.phase("other bytes"):
            room = sum(map(asm.pool.is_free, UNSAVED))
            # Taken one by one: asked for several, the pool may use saved registers to get pairs.
            part = [load(asm, "sum", [cell])[0] for cell in a[start:-n_top][:room]]
            if start + len(part) == n - n_top:
                part += top
            here = slice(start, start + len(part))
            join(asm, part, joined[here], start > 0)
            asm.ror(flags)  # The first time, this sets C if m = 2; `once` is the other 1 of m.
            correct(asm, part, corrections[here], True)  # The header shows that the top fits.
            if here.stop < n:
                asm.rol(flags)
            store(asm, z[here], part)
        if start == 0:
            asm.release(once)
        start = here.stop


def correct_top(
    asm: Asm, a: list[Cell], b: list[Cell], join: Chain, correct: Chain
) -> tuple[list[Reg], Reg, Reg]:
    """h + 1 - m u; whether m >= 1, as 0 or 1; and whether m = 2, as a mask."""
    top = load(asm, "h", a)
    asm.sec()
    join(asm, top, b, True)
    once = carry_mask(asm, "m >= 1")

    u = asm.take("u", len(top), upper=True)
    load_constant(asm, u, built_in_u(asm) << 8 * (len(top) - U_BYTES))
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
