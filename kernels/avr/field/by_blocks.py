"""Montgomery's reduction for a modulus with no shape, with operand caching inside it.

With R = 256^n and the product T = T_A + T_B R, it finds the q for which R divides T_A + q p:

    U = (T_A + q p) / R, at most p         z = U + T_B, less p if that carries.

q is made and used in *blocks* of up to 11 bytes. A block of w bytes is a strip of n rows of w
products, which pass through one window of registers:

    rows                 in registers        each row takes               and leaves
    the first w          p's low w bytes     a byte of q, from the window a zero
    the other n - w      the block of q      a byte of p, by `ldi`        a byte of the sum

So no product is made twice, and a factor is loaded once in w products. The sum always has n bytes,
so it goes round the cells of T_A: its column k is in cell k mod n.
"""

from avrkit.builder import R0, Asm, load, multiply, store, store_byte
from avrkit.targets.avr.builder.column_sum import ColumnSum
from avrkit.targets.avr.builder.memory import Byte, Cell
from avrkit.targets.avr.builder.registers import Reg
from avrkit.targets.avr.builder.value_cache import ValueCache
from avrkit.targets.avr.builder.words import Bounds, Entry

from .by_digits import correct
from .job import Job, Outlook
from .product import even_parts, product_to_reduce

WIDEST_BLOCK = 11  # The block, the window, a factor, two products, zero and Y fill the registers.
_CYCLES_A_PRODUCT = 6


def generate(asm: Asm, job: Job) -> None:
    n, p = job.n, job.p
    with product_to_reduce(asm, n, keep=0) as product:
        t_a, t_b = product.cells[:n], product.cells[n:]
        x = asm.take_one("x", upper=True)
        for i, (start, stop) in enumerate(even_parts(n, WIDEST_BLOCK)):
            with asm.phase("block", i):
                cells = t_a[start:] + t_a[:start]
                window = _add_block(asm, cells, stop - start, p.to_bytes(n, "little"), x)
                if stop < n:
                    store(asm, t_a[start:stop], window)
        asm.release(x)
        u: list[Byte] = [*t_a[: n - len(window)], *window]

        z = product.point_at_z(asm)
        cache = ValueCache(asm, z[0])
        with asm.phase("add upper half"):
            total = ColumnSum(cache, 0, n, Bounds(0, 1))
            for number, homes in ((u, t_a), (t_b, t_b)):
                total.include(Entry(k, 1, cache.value(number[k], homes[k])) for k in range(n))
            result = total.words_into(z)
        correct(cache, z, result, total.carry, -p)


def outlook(job: Job) -> Outlook:
    n = job.n
    if job.shift != 8 * n:
        return Outlook(None, f"it divides by 2^{8 * n}, so it serves no other shift")
    words = f"{n * n} byte products, one more for a byte of q, and a masked p"
    return Outlook(_CYCLES_A_PRODUCT * n * (n + 2), words)


def _add_block(asm: Asm, total: list[Cell], w: int, p: bytes, x: Reg) -> list[Reg]:
    """total += (w bytes of q) p, which cancels its lowest w bytes. Returns the w bytes on top."""
    with asm.phase("quotient rows"):
        window, p_low = load(asm, "sum", total[:w]), asm.take("p", w)
        for register, byte in zip(p_low, p, strict=False):
            asm.ldi(register if register.number >= 16 else x, byte)
            if register.number < 16:
                asm.mov(register, x)
        for cell in total[:w]:
            asm.ldi(x, -pow(p[0], -1, 256) % 256)
            asm.mul(window[0], x)
            asm.mov(x, R0)
            if w < len(p):
                store_byte(asm, cell, x)  # q waits in the cell that it cancels.
            zero, *window = multiply(asm, [x], p_low, window)
            asm.release(zero)
        asm.release(*p_low)
    if w < len(p):
        with asm.phase("other rows"):
            q = load(asm, "q", total[:w])
            for cell, byte in zip(total[w:], p[w:], strict=True):
                asm.ldi(x, byte)
                window = multiply(asm, [x], q, window, plus=[cell], low_to=[cell])
            asm.release(*q)
    return window
