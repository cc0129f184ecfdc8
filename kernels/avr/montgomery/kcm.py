"""z := a * b / R (mod m), R = 2^(8n): Karatsuba-Comba-Montgomery multiplication (KCM).

The other variants find the quotient q a word at a time, so they must multiply a word at a time.
Given all of m' = -1/m mod R, there are three separate products, and two can use Karatsuba:

    t = a b                 by Karatsuba
    q = t m' mod R          by columns (Comba), of which only the lower n are needed
    z = (t + q m) / R       q m by Karatsuba

The lower halves of t and q m sum to 0 or R, so they are never added: there is a carry out of them
just if q m's is not 0. q is kept in z. A frame on the stack, behind Y, holds the other two:

    byte   0           n           2n          3n
                       |           t           |
           |          q m          |              overwrites t's lower half, once q is known

Requires  a, b: any n-byte values, least significant byte first; n <= 32. m is odd, and m_prime
          is all n bytes of -1/m mod R. `depth` is as for karatsuba.
Ensures   z < R. z is congruent, but may be m or more.
Overlap   a may equal b; z overlaps no argument, for it also holds q.
Timing    No branches. Addresses depend on the pointers only.
Source    Montgomery (1985); KCM as in Seo and Kim (2014), Table 2, which times MIRACL's. The
          schedule is inferred and may not be that one: it is unrolled, and its Karatsuba is
          subtractive, after Hutter and Schwabe (2014).
"""

from avrkit.builder import (
    R0,
    R1,
    Asm,
    add,
    carry_mask,
    close_frame,
    load,
    load_byte,
    open_frame,
    point,
    push,
    store_byte,
)
from avrkit.targets.avr.builder.memory import Byte, Cell, in_register, move_to
from avrkit.targets.avr.builder.products.karatsuba_product import karatsuba_product
from avrkit.targets.avr.builder.registers import Reg, named

from ..product_scanning.product_scanning import column


def mont_kcm(asm: Asm, n: int, *, depth: int | None = None) -> None:
    with asm.phase("entry"):
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("set up"):
        frame = open_frame(asm, "Y", 3 * n)
        qm, t = frame[: 2 * n], frame[n:]
        # Karatsuba needs every register, so an address waits on the stack for each later use.
        final_z, final_m, m_address, z_address, m_prime_address = (
            push(asm, asm.arguments[name], keep=True) for name in ("z", "m", "m", "z", "m_prime")
        )
        asm.release(*asm.arguments["z"], *asm.arguments["m"], *asm.arguments["m_prime"])
        asm.keep_zero()

    with asm.phase("ab"):
        move_to(asm, t[0])
        karatsuba_product(asm, t, a, b, depth)
    with asm.phase("q"):
        m_prime = point(asm, "Z", "m_prime", m_prime_address)
        q = point(asm, "X", "q", z_address).cells(n)
        low_half_product(asm, q, t[:n], m_prime.cells(n))
        asm.release(*m_prime.registers)
    with asm.phase("qm"):
        move_to(asm, qm[0])
        karatsuba_product(asm, qm, q, point(asm, "Z", "m", m_address).cells(n), depth)

    with asm.phase("sum"):
        m = point(asm, "Z", "m", final_m).cells(n)
        z = point(asm, "X", "z", final_z).cells(n)
        total, overflow = upper_half_of_sum(asm, qm, t)
    with asm.phase("subtract"):
        subtract_modulus(asm, z, total, m, overflow)
        close_frame(asm, frame)


def low_half_product(asm: Asm, q: list[Cell], x: list[Cell], y: list[Cell]) -> None:
    """q := x * y mod R, by columns. The low bytes of x and y, used most, stay in registers."""
    n = len(q)
    low, mid = asm.take_pair("sum")
    top, x_i, y_j = asm.take_one("sum[2]"), asm.take_one("t[i]"), asm.take_one("m_prime[j]")
    held = min(n - 1, asm.pool.free_registers // 2)
    x_low, y_low = load(asm, "t", x[:held]), load(asm, "m_prime", y[:held])
    xs: list[Byte] = [*x_low, *x[held:]]
    ys: list[Byte] = [*y_low, *y[held:]]

    for k in range(n):
        with asm.phase("column", k):
            named("sum", [low, mid, top], start=k)
            total = [low, mid, top][: n - k]  # Bytes n and above vanish modulo R.
            if top in total:
                asm.clr(top)
            for i, j in column(k, n):
                asm.mul(in_register(asm, xs[i], x_i), in_register(asm, ys[j], y_j))
                if k == 0:
                    asm.movw(low, R0)  # There is nothing to add to yet.
                else:
                    add(asm, total, [R0, R1][: n - k])  # 32 products and a carry are below 2^24.
            store_byte(asm, q[k], low)
            low, mid, top = mid, top, low
    asm.release(low, mid, top, x_i, y_j, *x_low, *y_low)


def upper_half_of_sum(asm: Asm, qm: list[Cell], t: list[Cell]) -> tuple[list[Byte], Reg]:
    """(t + q m) / R, and a mask for its carry. Bytes with no register overwrite q m's."""
    n = len(t) // 2
    (spare,) = load(asm, "spare", qm[:1])
    for cell in qm[1:n]:
        asm.or_(spare, in_register(asm, cell))
    move_to(asm, qm[n])
    asm.neg(spare)  # Sets C unless the lower half is 0.

    held = load(asm, "sum", qm[n:][: asm.pool.free_registers])
    add(asm, held, t[n:][: len(held)], carry=True)
    for i in range(n + len(held), 2 * n):
        load_byte(asm, spare, qm[i])
        add(asm, [spare], [t[i]], carry=True)
        store_byte(asm, qm[i], spare)
    asm.release(spare)
    return [*held, *qm[n + len(held) :]], carry_mask(asm, "overflow")


def subtract_modulus(asm: Asm, z: list[Cell], total: list[Byte], m: list[Cell], mask: Reg) -> None:
    """z := total - (m & mask). The sum is below R + m, so the borrow cancels its carry."""
    for i, byte in enumerate(total):
        register = in_register(asm, byte, R1)
        load_byte(asm, R0, m[i])
        asm.and_(R0, mask)  # Keeps C.
        (asm.sbc if i else asm.sub)(register, R0)
        store_byte(asm, z[i], register)
