"""Karatsuba's product and square as a generator calls them: checked, with both halves returned."""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    buffer_of,
    live_registers,
    seek,
    split,
    store,
)
from avrkit.targets.avr.builder.misuse import misuse, shown
from avrkit.targets.avr.builder.products.karatsuba_product import (
    KARATSUBA_SIZES,
    karatsuba_upper_half,
)
from avrkit.targets.avr.builder.products.karatsuba_square import three_squares, upper_half
from avrkit.targets.avr.builder.products.squares import quickest_square
from avrkit.targets.avr.builder.registers import Reg, listed

_PRODUCT_BYTES = [bits // 8 for bits in KARATSUBA_SIZES]
_SQUARE_BYTES = range(4, 33, 4)
_USUALLY_KEPT = 16  # That leaves registers enough for a second pointer and a `fold`.


def karatsuba(
    asm: Asm,
    product: Sequence[Cell],
    a: Sequence[Cell],
    b: Sequence[Cell],
    *,
    keep: int = _USUALLY_KEPT,
) -> tuple[list[Byte], list[Byte]]:
    """a * b, as its low and its high half. Changes C, T, r0 and r1, and releases X and Z.

    `product` is 2n cells behind Y, which overlap neither factor. a is n cells behind X, and b is n
    behind Z. It needs `asm.zero`, and every other register free.

    Each byte of the halves is its own cell of `product`, except that up to `keep` bytes at the top
    are left in registers, and not stored.
    """
    z, x, y = buffer_of("product", product, "Y"), buffer_of("a", a, "X"), buffer_of("b", b, "Z")
    if len(x) != len(y):
        raise misuse(f"a has {len(x)} bytes and b has {len(y)}; give factors of one length.")
    _prepare(asm, "karatsuba", _PRODUCT_BYTES, keep, z, x, y)
    return _halves(asm, z, karatsuba_upper_half(asm, z, x, y), keep)


def square(
    asm: Asm, product: Sequence[Cell], a: Sequence[Cell], *, keep: int = _USUALLY_KEPT
) -> tuple[list[Byte], list[Byte]]:
    """a^2, as its low and its high half. Changes C, r0 and r1, and releases a's pointer.

    One of `product` and a is behind Y, and the other behind Z. Otherwise as `karatsuba`.
    """
    z = buffer_of("product", product, "YZ")
    x = buffer_of("a", a, "YZ".replace(z[0].pointer.letter, ""))
    _prepare(asm, "square", _SQUARE_BYTES, keep, z, x)
    quarters = split(z, len(x) // 2)
    m_b, borrow, carry = three_squares(asm, quarters, x, quickest_square)
    return _halves(asm, z, upper_half(asm, quarters, m_b, borrow, carry), keep)


def _prepare(
    asm: Asm, name: str, sizes: Sequence[int], keep: int, product: list[Cell], *factors: list[Cell]
) -> None:
    """Refuse what the schedules do not allow for, and bring all the cells into reach."""
    n = len(factors[0])
    if n not in sizes:
        raise misuse(f"{name} has no {n}-byte form. Choose from: {', '.join(map(str, sizes))}.")
    if len(product) != 2 * n:
        raise misuse(f"The product has {2 * n} bytes; give it that many cells, not {len(product)}.")
    if not isinstance(keep, int) or keep < 0:
        raise misuse(f"keep is a number of bytes, not {shown(keep)}; give 0 to {n}.")
    asm.pool.check(asm.zero)
    buffers = (product, *factors)
    own = [each for cells in buffers for each in live_registers(asm, cells[0].pointer)]
    if others := [each for each in asm.pool.held() if each not in (*own, asm.zero)]:
        raise misuse(
            f"{name} needs all registers but its pointers and asm.zero. Release, store or push: "
            f"{listed(others)}. To save an address, write push(asm, asm.arguments['z'])."
        )
    for cells in buffers:
        seek(asm, cells)


def _halves(
    asm: Asm, product: list[Cell], high: Sequence[Byte], keep: int
) -> tuple[list[Byte], list[Byte]]:
    """Stores the lowest registers of `high`, until at most `keep` remain."""
    n, high = len(high), list(high)
    places = [i for i, byte in enumerate(high) if isinstance(byte, Reg)]
    with asm.phase("combine"):
        for i in places[: max(0, len(places) - keep)]:
            store(asm, [product[n + i]], [high[i]])
            high[i] = product[n + i]
    return list(product[:n]), high
