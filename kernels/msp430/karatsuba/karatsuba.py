"""z := a * b by one level of subtractive Karatsuba, over rows.

Let B = 2^(4n), a = a0 + a1 B and b = b0 + b1 B. With M = |a0 - a1| |b1 - b0| and its sign s,

    a b = (1 + B) T + s M B,        T = a0 b0 + a1 b1 B = T0 + T1 B + T2 B^2.

T costs no addition, since the rows of a1 b1 go on from the top half of a0 b0, in its registers.
Nor does T0 + s M, since the rows of M start from T0. Each quarter of z then holds:

    phase            z3        z2                z1             z0
    low, high        T2        T1                               T0
    middle           T2        T1                V0             T0       V = T0 + s M
    combine          T2 + c    T1 + T2 + V1      V0 + T1        T0

Requires  a, b: any n-byte values at even addresses, least significant byte first; n <= 32.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Karatsuba and Ofman (1962), in the subtractive and refined form of Hutter and Schwabe
          (2014). Starting the rows of M from T0 is ours. With multiplier=32, a half of an odd
          number of words is filled up with zero, which wastes what the method saves.
"""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm, add, invert_if, load, no_carry_mask, subtract
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.builder.words import Cell, Place, Reg, Word

from ..common.rows import add_rows, cache, rewind, room_beside


def karatsuba(asm: Asm, n: int) -> None:
    with asm.phase("set up"):
        unit = Multiplier(asm)
    multiply_by_halves(unit, asm.buffer("z"), asm.buffer("a"), asm.buffer("b"))


def multiply_by_halves(
    unit: Multiplier, z: Sequence[Cell], a: Sequence[Cell], b: Sequence[Cell]
) -> None:
    """z := a b. Gives back the pointers to a and b, and leaves words on the stack. Changes C."""
    asm, h = unit.asm, len(a) // 2
    z0, z1, z2, z3 = (z[k : k + h] for k in range(0, 4 * h, h))

    total = Sum(asm, end=3 * h)  # T <= (B - 1)^2 (B + 1) < B^3.
    for name, k, low in (("low", 0, z0), ("high", h, z2)):
        with asm.phase(name):
            y = cache(asm, b[k : k + h], room_beside(total, unit, b[:h]))
            add_rows(total, unit, k, a[k : k + h], y, low)
            asm.release(*y)
    with asm.phase("high"):
        total.store(2 * h, z3)

    with asm.phase("differences"):
        x, mask = distance(asm, a[:h], a[h:])
        x = push_all_but(asm, x, 0)
        y, other_mask = distance(asm, b[h:], b[:h])
        asm.xor(other_mask, mask)  # 0xFFFF if s = -1.
        asm.release(other_mask)
        y = push_all_but(asm, y, h + room_beside(total, unit, y))

    with asm.phase("middle"):
        # T0 - M = ~(~T0 + M), so inverting before and after turns the addition round.
        total = Sum(asm, end=2 * h)  # T0 + M <= (B - 1) + (B - 1)^2 < B^2.
        start = load(asm, z0)
        invert_if(asm, mask, start)
        total.adopt(0, start)
        add_rows(total, unit, 0, x, y, z1)
        asm.release(*y)
        v1 = [total.words[k] for k in range(h, 2 * h)]
        invert_if(asm, mask, [*z1, *v1])
    with asm.phase("combine"):
        _combine(asm, v1, mask, z[h:])


def distance(asm: Asm, x: Sequence[Cell], y: Sequence[Cell]) -> tuple[list[Word], Reg]:
    """|x - y| in registers, and 0xFFFF if x < y. Gives back their pointer. Changes C."""
    rewind(asm, x[0])
    difference = load(asm, x)
    rewind(asm, y[0])
    subtract(asm, y, difference)
    asm.drop(x[0].pointer)
    mask = no_carry_mask(asm, "sign")
    invert_if(asm, mask, difference)
    subtract(asm, [mask] * len(x), difference)  # -d = ~d - (-1).
    return [*difference], mask


def push_all_but(asm: Asm, words: Sequence[Word], kept: int) -> list[Word]:
    """The same number, with only its low `kept` words still in registers. Keeps C."""
    cells = [asm.push(word) for word in reversed(words[kept:])]
    asm.release(*words[kept:])
    return [*words[:kept], *reversed(cells)]


def _combine(asm: Asm, v1: Sequence[Place], mask: Reg, z: Sequence[Cell]) -> None:
    """The last line of the table, on the top three quarters of z."""
    h = len(v1)
    z2, z3 = z[h : 2 * h], z[2 * h :]
    rewind(asm, z3[0])
    asm.rra(mask)  # If s = -1, then V1 is really v1 + 1 - B. This puts the 1 in C.
    add(asm, z3, v1, with_carry=True)
    asm.addc(0, mask)  # What V1 + T2 carries into z3: -1, 0 or 1.
    (extension,) = load(asm, [mask])
    asm.rra(extension)
    rewind(asm, z2[0])
    # The product fits z, so the carry from z3 is dropped.
    add(asm, [*z2, *v1, mask, *[extension] * (h - 1)], z)
    asm.release(*v1, mask, extension)
