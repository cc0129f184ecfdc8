"""Montgomery reduction modulo p = u 2^k + 1, k = 8n - 16, unrolled.

The steps are those of Liu et al. (2014), Algorithm 1, with the sign turned round. They add q p
for q = -T / p mod R. We subtract q p for q = T / p mod R, which spares negating it: p = 1 modulo
2^k, so the lowest n - 2 bytes of q are those of T as they stand. Then

    S = (T - q p) / 2^k = (T div 2^k) - q u - (q div 2^k),

where the last two bytes of q are the first two of (T div 2^k) - q u, and cancel them. What remains
is Z = (T - q p) / R. It lies between -p and R, so adding p if it is negative makes it fit.

Both bytes of u meet three bytes of q at a time, in the cells of rows.py, here subtracted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import carry_mask, subtract
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    Pointer,
    close_frame,
    in_register,
    load_byte,
    move_to,
    open_frame,
    seek,
    store,
    store_byte,
)
from avrkit.targets.avr.builder.registers import R0, R1, Reg
from avrkit.targets.avr.chips import POINTERS

from ..common.rows import SEGMENT_BYTES, keep_product
from .prime import set_to, u_of
from .resident import Resident

ADDRESS_BYTES = 2


@dataclass(frozen=True)
class Frame:
    """Room on the stack, behind Y, for z's address and the 2n-byte product T."""

    cells: list[Cell]

    @property
    def address(self) -> list[Cell]:
        return self.cells[:ADDRESS_BYTES]

    @property
    def product(self) -> list[Cell]:
        return self.cells[ADDRESS_BYTES:]


def open_product(asm: Asm, n: int) -> Frame:
    """Make the frame, and put z's address in it. Changes C."""
    frame = Frame(open_frame(asm, "Y", ADDRESS_BYTES + 2 * n))
    store(asm, frame.address, asm.arguments["z"])
    if not frame.cells[0].pointer.reaches(frame.cells[-1].offset):
        move_to(asm, frame.product[0])
    return frame


def montgomery_reduce(asm: Asm, frame: Frame, upper: Sequence[Byte]) -> None:
    """z := T / R (mod p). T's lower half is in the frame; `upper` is there too, or in registers.

    Needs `asm.zero`, and every other register but Y. Closes the frame.
    """
    n = len(upper)
    q = frame.product[:n]
    s = Resident(asm, [*q[-2:], *upper], home=frame.product[n - 2 :])
    with asm.phase("subtract q u"):
        s.make_room(2, 0, 0)
        u = s.claim([POINTERS["Z"], POINTERS["Z"] + 1], "u")
        set_to(asm, u, u_of(asm))
        borrows: list[Reg] = []
        for start, stop in cell_bounds(n):
            borrows = subtract_block(asm, s, u, q[start:stop], start, borrows)
            s.send_home(0)  # These two are final after the first block, and complete q.
            s.send_home(1)
        top = s.window(n, n + 2)
        seek(asm, frame.address[0])
        subtract(asm, top, borrows)
        asm.release(*borrows)
    with asm.phase("add p if negative"):
        add_p_if_borrow(asm, frame, s.bytes[2:], u)
    with asm.phase("exit"):
        close_frame(asm, frame.cells)


def cell_bounds(n: int) -> list[tuple[int, int]]:
    """Cuts n bytes into threes, and then the fewest twos."""
    n_narrow = -n % SEGMENT_BYTES
    starts = [*range(0, n - 2 * n_narrow, SEGMENT_BYTES), *range(n - 2 * n_narrow, n, 2)]
    return list(pairwise([*starts, n]))


def subtract_block(
    asm: Asm, s: Resident, u: list[Reg], q: list[Cell], start: int, borrows: list[Reg]
) -> list[Reg]:
    """S -= q u + borrows, at byte `start`. Returns what the next two bytes owe, as `borrows` do."""
    stop = start + len(q) + 1
    n_absent = sum(not isinstance(byte, Reg) for byte in s.bytes[start:stop])
    s.make_room(n_absent + len(q) + 2, start, stop)  # The two are for a parked product.
    y = load_beside(asm, q, borrows)
    s.window(start, stop)
    s.join_pair()
    window = s.window(start, stop)  # Joining may have moved one of its bytes.

    asm.mul(u[0], y[-1])
    low = subtract_cell(asm, window[:-1], u[0], y[:-1], borrows[:1])
    asm.mul(u[1], y[-1])
    asm.release(y[-1])  # With the borrow beside it gone too, a pair is free for this product.
    high = subtract_cell(asm, window[1:], u[1], y[:-1], borrows[1:])
    asm.release(*y[:-1])
    return [low, high]


def load_beside(asm: Asm, q: list[Cell], borrows: list[Reg]) -> list[Reg]:
    """q in new registers. Its last bytes share pairs with the borrows, so as to break no others."""
    y: list[Reg] = []
    for cell, borrow in zip_longest(reversed(q), borrows):
        is_beside = borrow and asm.pool.is_free(borrow.number ^ 1)
        name = f"q[{cell.offset - ADDRESS_BYTES}]"
        y.insert(0, asm.pool.claim(borrow.number ^ 1, name) if is_beside else asm.take_one(name))
        load_byte(asm, y[0], cell)
    return y


def subtract_cell(asm: Asm, window: list[Reg], x: Reg, y: list[Reg], owed: list[Reg]) -> Reg:
    """window -= x y + owed, where r1:r0 is x times one more byte of y. Returns the borrow.

    With K = 256^len(window), at most 255 (K - 1) + 255 = 255 K is taken off: the borrow is a byte.
    """
    parked, borrow = keep_product(asm)
    borrow.name = "borrow"

    def take_off(term: list[Reg]) -> None:
        subtract(asm, window[-len(term) :], term)
        asm.adc(borrow, asm.zero)

    # Products an odd number of bytes below the parked one go on one chain, the rest on the other.
    asm.mul(x, y[-1])
    if len(window) == SEGMENT_BYTES:
        take_off([*owed, R0, R1])
        asm.mul(x, y[0])
        take_off([R0, R1, parked])
    else:
        take_off([R0, R1])
        take_off([*owed, parked])
    asm.release(parked, *owed)
    return borrow


def add_p_if_borrow(asm: Asm, frame: Frame, result: Sequence[Byte], u: list[Reg]) -> None:
    """z := result + C p, so that C itself is the 1 in p. u is in Z, and is used up."""
    masked_u = [carry_mask(asm, "u or 0") for _ in u]
    for masked, u_j in zip(masked_u, u, strict=True):
        asm.and_(masked, u_j)
    asm.release(*u)
    pointer = Pointer("Z", [asm.pool.claim(register.number, "Z") for register in u], "z")
    for register, cell in zip(pointer.registers, frame.address, strict=True):
        load_byte(asm, register, cell)
    z = pointer.cells(len(result))
    p = [asm.zero] * (len(result) - 2) + masked_u
    for cell, byte, term in zip(z, result, p, strict=True):
        register = in_register(asm, byte)
        asm.adc(register, term)  # -p < Z, so the last carry only cancels the borrow.
        store_byte(asm, cell, register)
