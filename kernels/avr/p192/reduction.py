"""NIST's reduction of 48 bytes modulo p = 2^192 - 2^64 - 1.

Split the number into 64-bit words w0 ... w5. As 2^192 = 2^64 + 1 (mod p), it is congruent to

    S = (w2, w1, w0) + (0, w3, w3) + (w4, w4, 0) + (w5, w5, w5),      high word first.

With D = 2^64 + 1, a *fold* replaces c 2^192 + r by the congruent r + c D. That can overflow, though
hardly ever for random inputs, so a second, shorter fold follows.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from avrkit.builder import R1, Asm, add, close_frame, load, open_frame, point, push, store
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.registers import Reg

N_BYTES = 24
WORD_BYTES = 8


def sum_words(asm: Asm, wide: Sequence[Cell]) -> tuple[list[Reg], Reg]:
    """S, as 24 bytes and a carry of 0 to 3. Loads each byte once. Changes C and r1.

    The last three terms are (w4 + w5, w4 + w3 + w5, w3 + w5). So w3 + w5 is summed once, and
    all of it happens in the registers of w3, w4 and w5.
    """
    s = load(asm, "S", wide[N_BYTES:])
    low, middle, high = s[:WORD_BYTES], s[WORD_BYTES:-WORD_BYTES], s[-WORD_BYTES:]
    carry = asm.take_one("carry")
    asm.clr(carry)

    add(asm, low, high)
    # w3 + w5 is used twice, so its carry goes into both the middle and the high word.
    asm.sbc(R1, R1)  # Keeps C.
    add(asm, [*high, carry], middle, carry=True)
    asm.lsl(R1)  # Brings that C back.
    add(asm, [*middle, *high, carry], low, carry=True)

    add(asm, [*s, carry], wide[:N_BYTES])  # S < 4 * 2^192: no chain carries out.
    return s, carry


def fold_twice(asm: Asm, r: Sequence[Reg], c: Reg) -> None:
    """Bring c 2^192 + r below 2^192, in place, and free c. Requires 0 <= c <= 4. Changes C."""
    times_d = [c, *[asm.zero] * (WORD_BYTES - 1), c]
    add(asm, r, times_d)
    c.name = "overflow"
    asm.sbc(c, c)
    asm.neg(c)
    # After an overflow r < 4 D, so r + D < 2^67 and the carry stops within byte 8.
    add(asm, r[: len(times_d)], times_d)
    asm.release(c)


@contextmanager
def reduced_into_z(asm: Asm) -> Iterator[list[Cell]]:
    """Reserve 48 bytes of stack, behind Y, for a product. Afterwards, reduce it into z.

    Sets up `asm.zero`. The body must leave 26 registers free.
    """
    with asm.phase("set up"):
        z_address = push(asm, asm.arguments["z"])
        product = open_frame(asm, "Y", 2 * N_BYTES)
        asm.keep_zero()
    yield product
    with asm.phase("sum words"):
        s, carry = sum_words(asm, product)
    with asm.phase("fold"):
        fold_twice(asm, s, carry)
    with asm.phase("store"):
        close_frame(asm, product)
        store(asm, point(asm, "Y", "z", z_address).cells(N_BYTES), s)
