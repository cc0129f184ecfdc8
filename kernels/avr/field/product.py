"""The whole product or square of any number of bytes, in a frame, ready for a reduction.

    bytes                        product                            square
    those that Karatsuba has     Karatsuba                          Karatsuba
    others, up to 23             rows                               sliding block doubling
    others, from 25              Karatsuba on 24 bytes, and rows    sliding block doubling

Rows are a form of operand caching: a *strip* of one factor stays in registers, while all the bytes
of the other pass by.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from avrkit.builder import (
    Asm,
    close_frame,
    karatsuba,
    load,
    multiply,
    open_frame,
    point,
    push,
    seek,
    square,
    store,
)
from avrkit.targets.avr.builder.chains import cleared
from avrkit.targets.avr.builder.memory import Byte, Cell, Pushed
from avrkit.targets.avr.builder.products.karatsuba_product import KARATSUBA_SIZES

from ..squaring.sliding_block import sliding_block_square

CORE_BYTES = 24  # A smaller Karatsuba saves less than the rows around it cost in loads and stores.
WIDEST_STRIP = 9  # With its window, a byte of the other factor and two products, that is 23 bytes.
MOST_KEPT = 22  # A reduction starts with z's pointer and a few registers more.


class Product(NamedTuple):
    cells: list[Cell]  # The frame, behind Y.
    bytes: list[Byte]  # Each is its cell or, near the top, a register.
    z_address: list[Pushed]

    def point_at_z(self, asm: Asm) -> list[Cell]:
        return point(asm, "Z", "z", self.z_address).cells(len(self.cells) // 2)


@contextmanager
def product_to_reduce(asm: Asm, n: int, keep: int = MOST_KEPT) -> Iterator[Product]:
    """a b, or a^2 if there is no b, with up to `keep` bytes in registers, for the block."""
    is_square = "b" not in asm.arguments
    with asm.phase("set up"):
        frame = open_frame(asm, "Y", 2 * n)
        z_address = push(asm, asm.arguments["z"])
    with asm.phase("product"):
        top = (_square if is_square else _multiply)(asm, frame, keep)
    with asm.phase("reduction"):
        yield Product(frame, [*frame[: 2 * n - len(top)], *top], z_address)
    with asm.phase("exit"):
        close_frame(asm, frame)


def product_method(n: int, is_square: bool) -> str:
    if is_square:
        return "sliding block doubling" if n % 4 else "Karatsuba"
    if 8 * n in KARATSUBA_SIZES:
        return "Karatsuba"
    return "rows" if n < CORE_BYTES else f"Karatsuba on {8 * CORE_BYTES} bits, and rows"


def _square(asm: Asm, frame: list[Cell], keep: int) -> Sequence[Byte]:
    n = len(frame) // 2
    a = point(asm, "Z", "a").cells(n)
    asm.keep_zero()
    if product_method(n, is_square=True) == "Karatsuba":
        return square(asm, frame, a, keep=keep)[1]
    sliding_block_square(asm, frame, a)
    asm.release(*a[0].pointer.registers)
    return []


def _multiply(asm: Asm, frame: list[Cell], keep: int) -> Sequence[Byte]:
    n = len(frame) // 2
    method = product_method(n, is_square=False)
    has_both = method not in ("Karatsuba", "rows")
    saved = {name: push(asm, asm.arguments[name], keep=True) for name in "ba" if has_both}
    a, b = point(asm, "X", "a").cells(n), point(asm, "Z", "b").cells(n)
    asm.keep_zero()
    if method == "Karatsuba":
        return karatsuba(asm, frame, a, b, keep=keep)[1]

    if has_both:
        m = CORE_BYTES
        karatsuba(asm, frame[: 2 * m], a[:m], b[:m], keep=0)
        a, b = (point(asm, x, name, saved[name]).cells(n) for x, name in ("Xa", "Zb"))
        strips = [(m, b[m:], a[:m]), (m, a[m:], b)]
    else:
        strips = [(start, b[start:stop], a) for start, stop in even_parts(n, WIDEST_STRIP)]
    for i, (start, y, x) in enumerate(strips):
        with asm.phase("strip", i):
            top = _add_strip(asm, frame[start:], y, x, is_first=not start)
            if i < len(strips) - 1 or keep < len(top):
                store(asm, frame[start + len(x) :][: len(top)], top)
                top = []
    asm.release(*a[0].pointer.registers, *b[0].pointer.registers)
    return top


def _add_strip(
    asm: Asm, total: list[Cell], y: list[Cell], x: list[Cell], is_first: bool
) -> Sequence[Byte]:
    """total[: len(x)] += x y; or :=, the first time. Returns the len(y) bytes above those."""
    for cells in (total[: len(x) + len(y)], y, x):
        seek(asm, cells)
    low = total[: len(x)]
    strip = load(asm, "strip", y)
    window, plus = ([], []) if is_first else (cleared(asm, "sum", len(y)), low)
    top = multiply(asm, x, strip, window, plus, low_to=low)
    asm.release(*strip)
    return top


def even_parts(n: int, widest: int) -> list[tuple[int, int]]:
    """Cuts n bytes into as few parts as will do, of nearly one length. Gives their ends."""
    count = -(-n // widest)
    return list(pairwise(-(-n * i // count) for i in range(count + 1)))
