"""One level of Karatsuba, for halves of up to ten bytes, which are multiplied by rows.

In the symbols of kernels/avr/karatsuba/, with d = a_A - a_B and e = b_B - b_A, so that d e = -M:

    low product       L = a_A b_A
    high product      G = a_B b_B + L_B
    middle product    d e + L_A + G_A, whose lower half is the second quarter of a b
    combine           corrects its upper half for the signs (signs.py), adds G_A + G_B to it, and
                      the carry of all that to G_B

Four schedules take these steps. Each needs r2-r25, with `asm.zero` among them, changes C and
keeps T. L_A is stored at once, and e stays in registers. The rest waits here:

    schedule              bytes a half   G_A         G_B         d and the masks of the signs
    level_in_registers    up to 4        registers   registers   registers
    level_with_one_sign   5              registers   registers   registers, with only one mask
    level_with_stack      5 or 6         stack       stack       registers
    level_with_scratch    7 to 10        scratch     stack       registers, as far as they fit
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, cleared, subtract
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    gather,
    is_live,
    load,
    push,
    release,
    restore,
    seek,
    spill,
    store,
)
from avrkit.targets.avr.builder.registers import R0, Reg, named

from .rows import ROW_REGISTERS, SEGMENT_BYTES, WIDE_PARKING_REGISTERS, add_segment, multiply
from .signs import excess_in_place, mask_in_place, subtract_moving_sign

SHORT_HALF_BYTES = 4  # The most for which G, d and e fit r2-r25.
MEDIUM_HALF_BYTES = 6  # The most for which d, e and a window do.
LONGEST_HALF_BYTES = 10  # Then e, a window, d[i], zero and a parked product are all of r2-r25.


def one_level(
    asm: Asm,
    a: list[Cell],
    b: list[Cell],
    low_to: list[Cell],
    scratch: list[Cell],
    free_pointers: bool = False,
) -> list[Reg]:
    """a * b: the lower half goes to `low_to`, and the upper half is returned in registers.

    `scratch` is as long as a. Only a may be behind X. `free_pointers` frees those to a and b.
    """
    asm.reassign_registers()
    half = len(a) // 2
    if half <= SHORT_HALF_BYTES:
        return level_in_registers(asm, a, b, low_to, free_pointers)
    if half == SHORT_HALF_BYTES + 1 and free_pointers:
        return level_with_one_sign(asm, a, b, low_to)
    if half > MEDIUM_HALF_BYTES:
        return level_with_scratch(asm, a, b, low_to, scratch, free_pointers)
    return level_with_stack(asm, a, b, low_to, free_pointers)


def level_with_stack(
    asm: Asm, a: list[Cell], b: list[Cell], low_to: list[Cell], free_pointers: bool
) -> list[Reg]:
    """The plainest of the four schedules: read it first."""
    half = len(a) // 2
    l_a, second_quarter = low_to[:half], low_to[half:]
    l_b = low_product(asm, a, b, l_a)
    with asm.phase("high product"):
        b_b, g = half_product(asm, a[half:], b[half:], window=l_b)
        saved_g = push(asm, g, keep=True)
        asm.release(*g[half:])
    d, e, signs = signed_differences(asm, a, b[:half], b_b, free_pointers)
    with asm.phase("middle product"):
        upper = multiply(asm, d, e, window=g[:half], plus=l_a, low_to=second_quarter)
    return combine(asm, upper, d, e, signs, saved_g)


def level_with_scratch(
    asm: Asm,
    a: list[Cell],
    b: list[Cell],
    low_to: list[Cell],
    scratch: list[Cell],
    free_pointers: bool,
) -> list[Reg]:
    """One factor and the window fill the registers, so G_A is stored, and perhaps some of d."""
    half = len(a) // 2
    l_a, second_quarter = low_to[:half], low_to[half:]
    g_a, saved_d = scratch[:half], scratch[half:]
    l_b = low_product(asm, a, b, l_a)
    with asm.phase("high product"):
        b_b, upper = half_product(asm, a[half:], b[half:], window=l_b, low_to=g_a)
        g_b = push(asm, upper)
    d, e, signs = signed_differences(asm, a, b[:half], b_b, free_pointers)
    with asm.phase("middle product"):
        # Each byte of d that stays saves a store and two loads. The others share one register.
        short = half + ROW_REGISTERS - asm.pool.free_registers - len(signs)
        n_stored = min(half, short + 1) if short > 0 else 0
        store(asm, saved_d[:n_stored], d[:n_stored])
        x: list[Byte] = [*saved_d[:n_stored], *d[n_stored:]]
        saved_signs = spill(asm, signs, half + ROW_REGISTERS + bool(n_stored))
        upper = multiply(asm, x, e, load(asm, "G_A", g_a), plus=l_a, low_to=second_quarter)
    return combine(asm, upper, x, e, saved_signs, [*g_a, *g_b])


def level_in_registers(
    asm: Asm, a: list[Cell], b: list[Cell], low_to: list[Cell], free_pointers: bool
) -> list[Reg]:
    """Loads a only once. Bytes of b_A and G_B leave the registers only if room is short."""
    half = len(a) // 2
    l_a, second_quarter = low_to[:half], low_to[half:]
    d, s, b_a, b_b, g = outer_products(asm, a, b, l_a, free_pointers)
    with asm.phase("differences"):
        e = named("e", b_b)
        subtract(asm, e, b_a)
        release(asm, b_a)
        if free_pointers and is_live(asm, b[0].pointer):
            asm.release(*b[0].pointer.registers)
        signs = [s, carry_mask(asm, "t")]
    with asm.phase("middle product"):
        g_a, g_b = g[:half], spill(asm, g[half:], room=half + WIDE_PARKING_REGISTERS)
        upper = multiply(asm, d, e, load(asm, "L_A", l_a), plus=g_a, low_to=second_quarter)
    return combine(asm, upper, d, e, signs, [*g_a, *g_b])


def level_with_one_sign(asm: Asm, a: list[Cell], b: list[Cell], low_to: list[Cell]) -> list[Reg]:
    """Spills nothing. With d made positive, the excess is s d, so each row can free its e[i]."""
    half = len(a) // 2
    l_a, second_quarter = low_to[:half], low_to[half:]
    d, s, b_a, b_b, g = outer_products(asm, a, b, l_a, free_pointers=True)
    with asm.phase("differences"):
        e = named("e", b_b)
        subtract_moving_sign(asm, e, b_a, d, s)
        asm.release(*b[0].pointer.registers)
    with asm.phase("middle product"):
        # In the first row there is no room for all of L_A, so each segment loads its own part.
        k = SEGMENT_BYTES
        first, *low, carry = add_segment(asm, load(asm, "L_A", l_a[:k]), e[0], d[:k], g[0])
        store(asm, second_quarter[:1], [first])
        high = add_segment(asm, load(asm, "L_A", l_a[k:]), e[0], d[k:], carry, free_extra=True)
        asm.release(e[0])
        upper = multiply(asm, e[1:], d, low + high, g[1:half], second_quarter[1:], keep_x=False)
    with asm.phase("combine"):
        mask_in_place(asm, d, s)
        asm.release(s)
        (carry,) = cleared(asm, "carry")
        return last_sums(asm, upper, carry, named("excess", d), g)


def outer_products(
    asm: Asm, a: list[Cell], b: list[Cell], l_a: list[Cell], free_pointers: bool
) -> tuple[list[Reg], Reg, list[Byte], list[Reg], list[Reg]]:
    """L and G, for short halves. Stores L_A, and returns d, its mask s, b_A, b_B and G.

    Bytes of b_A stay in registers as far as there is room. If all do, b's pointer may be freed.
    """
    half = len(l_a)
    with asm.phase("low product"):
        seek(asm, a[0])
        a_a, b_a = load(asm, "a_A", a[:half]), load(asm, "b_A", b[:half])
        l_b = multiply(asm, a_a, b_a, low_to=l_a)
    with asm.phase("differences"):
        d, a_b = named("d", a_a), load(asm, "a_B", a[half:])
        asm.release(*(a[0].pointer.registers if free_pointers else ()))
        subtract(asm, d, a_b)
        s = carry_mask(asm, "s")
    with asm.phase("high product"):
        kept = min(half, asm.pool.free_registers - WIDE_PARKING_REGISTERS)  # b_B needs room too.
        asm.release(*b_a[kept:])
        b_b = load(asm, "b_B", b[half:])
        asm.release(*(b[0].pointer.registers if free_pointers and kept == half else ()))
        g = multiply(asm, a_b, b_b, window=l_b, keep_x=False)
    return d, s, [*b_a[:kept], *b[kept:half]], b_b, g


def low_product(asm: Asm, a: list[Cell], b: list[Cell], l_a: list[Cell]) -> list[Reg]:
    """Stores L_A, and returns L_B."""
    with asm.phase("low product"):
        seek(asm, a[0])
        b_a, l_b = half_product(asm, a[: len(l_a)], b[: len(l_a)], low_to=l_a)
        asm.release(*b_a)
    return l_b


def half_product(
    asm: Asm, x: list[Cell], y: list[Cell], window: Sequence[Reg] = (), low_to: Sequence[Cell] = ()
) -> tuple[list[Reg], list[Reg]]:
    """Returns y, now in registers, and what `multiply` makes of x * y + window."""
    factor, pointer = load(asm, "b", y), y[0].pointer
    if len(y) < LONGEST_HALF_BYTES or pointer is low_to[0].pointer:
        return factor, multiply(asm, x, factor, window, low_to=low_to)
    # The longest rows would leave no aligned pair for `movw`, so y's pointer is pushed meanwhile.
    address = push(asm, pointer.registers)
    upper = multiply(asm, x, factor, window, low_to=low_to)
    restore(asm, pointer, address)
    return factor, upper


def signed_differences(
    asm: Asm, a: list[Cell], b_a: list[Cell], b_b: list[Reg], free_pointers: bool
) -> tuple[list[Reg], list[Reg], list[Reg]]:
    """d; e, in the registers of b_B; and the masks s and t of their borrows."""
    half = len(b_a)
    with asm.phase("differences"):
        e = named("e", b_b)
        subtract(asm, e, b_a)
        asm.release(*(b_a[0].pointer.registers if free_pointers else ()))
        t = carry_mask(asm, "t")
        seek(asm, a[0])
        d = load(asm, "d", a[:half])
        subtract(asm, d, a[half:])
        asm.release(*(a[0].pointer.registers if free_pointers else ()))
        return d, e, [carry_mask(asm, "s"), t]


def combine(
    asm: Asm,
    upper: list[Reg],
    d: Sequence[Byte],
    e: list[Reg],
    signs: Sequence[Byte],
    g: Sequence[Byte],
) -> list[Reg]:
    """The upper half of a b, where both d and e may be negative. Uses up all that it is given."""
    with asm.phase("combine"):
        s, t = gather(asm, signs)
        return last_sums(asm, upper, excess_in_place(asm, d, s, e, t), e, g)


def last_sums(
    asm: Asm, upper: list[Reg], carry: Reg, excess: list[Reg], g: Sequence[Byte]
) -> list[Reg]:
    """upper + carry V - excess + G_A + G_B + G_B V, for a carry of 0 or 1. Uses them all up."""
    half = len(upper)
    add(asm, [*upper, carry], g[:half])
    subtract(asm, [*upper, carry], excess)  # The carry was 0 to 2, so C is now its sign.
    asm.sbc(R0, R0)
    release(asm, [*excess, *g[:half]])
    g_b = gather(asm, g[half:])
    # The product fits, so nothing carries out.
    add(asm, [*upper, *g_b], [*g_b, carry, *[R0] * (half - 1)])
    asm.release(carry)
    return [*upper, *g_b]
