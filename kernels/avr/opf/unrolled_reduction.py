"""Montgomery reduction modulo p = u 2^k + 1, k = 8n - 16, with u built into the code.

With R = 2^(8n), it finds the n-byte quotient q for which R divides product - q p, and gives
(product - q p) / R. (Liu et al. (2014), Algorithm 1, add q p, so they must negate q.)

As p = 1 (mod 2^k), q's lowest n - 2 bytes are simply the product's, and cancel them. That leaves

    S = (product div 2^k) - q u,

which takes 2n byte products. S's lowest two bytes are q's top two, and are cancelled in turn. The
rest, S div 2^16, lies between -p and R. Adding p if it is negative gives z.

Everything is worked in place, in a frame on the stack:

    | address of z: 2 | product: n - 2 bytes | 2 bytes | the upper half: n bytes |
                      |<------------- q -------------->|
                                             |<--------------- S --------------->|

Between phases, Y points at the frame, one register holds zero, and the T flag is not used.

    after           in the frame        in registers, or in the frame    in registers or flags
    the product     its lower half      its upper half
    each block      q                   S, so far                        u in r31:r30; two borrows
    subtract q u    q                   S                                u in r31:r30; C = (S < 0)
"""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from avrkit.builder import (
    R0,
    R1,
    Asm,
    carry_mask,
    close_frame,
    load,
    load_byte,
    open_frame,
    seek,
    store,
    store_byte,
    subtract,
)
from avrkit.targets.avr.builder.memory import Byte, Cell, Pointer, in_register, move_to
from avrkit.targets.avr.builder.products.rows import keep_product
from avrkit.targets.avr.builder.registers import Reg
from avrkit.targets.avr.chips import POINTERS

ADDRESS_BYTES = 2
PRODUCT_BYTES = 2  # Of one `mul`.
U_BYTES = 2
BLOCK_BYTES = 3  # How many bytes of q are multiplied by u at a time.


class Frame(NamedTuple):
    z_address: list[Cell]
    product: list[Cell]


def open_product_frame(asm: Asm, n: int) -> Frame:
    """Make the frame, and put z's address in it. Changes C."""
    cells = open_frame(asm, "Y", ADDRESS_BYTES + 2 * n)
    frame = Frame(cells[:ADDRESS_BYTES], cells[ADDRESS_BYTES:])
    store(asm, frame.z_address, asm.arguments["z"])
    if not cells[-1].pointer.reaches(cells[-1].offset):  # Y reaches 64 bytes: favour the product.
        move_to(asm, frame.product[0])
    return frame


def montgomery_reduce(asm: Asm, frame: Frame, upper: Sequence[Byte]) -> None:
    """z := product / R (mod p), given where the product's upper half is. Closes the frame."""
    n = len(upper)
    q = frame.product[:n]
    s = PartlyInRegisters(asm, [*q[-U_BYTES:], *upper], frame.product[n - U_BYTES :])
    with asm.phase("subtract q u"):
        s.make_room(U_BYTES)
        u = s.claim([POINTERS["Z"], POINTERS["Z"] + 1], "u")
        load_constant(asm, u, built_in_u(asm))
        borrows: list[Reg] = []
        for i, (start, stop) in enumerate(block_bounds(n)):
            with asm.phase("block", i):
                borrows = subtract_block(asm, s, u, q[start:stop], start, borrows)
                if i == 0:  # S's lowest two bytes are now final. Storing them completes q.
                    s.spill(range(U_BYTES))
        top = s.window(n, n + U_BYTES)
        seek(asm, frame.z_address[0])  # Moving Y changes C, so it cannot wait for the next phase.
        subtract(asm, top, borrows)
        asm.release(*borrows)
    with asm.phase("add p if negative"):
        add_p_if_borrow(asm, frame, s.bytes[U_BYTES:], u)
    with asm.phase("exit"):
        close_frame(asm, frame.z_address + frame.product)


def block_bounds(n: int) -> list[tuple[int, int]]:
    """Cuts n bytes into blocks of three, and then as few blocks of two as it takes."""
    first_narrow = n - 2 * (-n % BLOCK_BYTES)
    return list(pairwise([*range(0, first_narrow, BLOCK_BYTES), *range(first_narrow, n + 1, 2)]))


def subtract_block(
    asm: Asm, s: "PartlyInRegisters", u: list[Reg], block: list[Cell], start: int, owed: list[Reg]
) -> list[Reg]:
    """S -= (block * u + owed) 256^start, for a block of q. Changes C.

    Each byte of u has a row. A row's borrow is not passed up through S: it is returned as a byte,
    which the same row of the next block is `owed`.

        byte of S, less start    0    1    2    3    4
        u[0] * block             x    x    x    borrow
        u[1] * block                  x    x    x    borrow
    """
    stop = start + len(block) + 1
    n_to_load = len(block) + sum(not isinstance(byte, Reg) for byte in s.bytes[start:stop])
    s.make_room(n_to_load + PRODUCT_BYTES, start, stop)
    *q_rest, q_top = load_beside(asm, block, owed)
    s.window(start, stop)
    s.free_a_pair()
    window = s.window(start, stop)  # Freeing the pair may have moved one of its bytes.

    asm.mul(u[0], q_top)
    low = subtract_row(asm, window[:-1], u[0], q_rest, owed[:1])
    asm.mul(u[1], q_top)
    asm.release(q_top)  # The borrow beside it is gone too, so a pair is free for this product.
    high = subtract_row(asm, window[1:], u[1], q_rest, owed[1:])
    asm.release(*q_rest)
    return [low, high]


def subtract_row(asm: Asm, window: list[Reg], u_j: Reg, q_rest: list[Reg], owed: list[Reg]) -> Reg:
    """window -= u_j * block + owed, given r1:r0 = u_j * (the block's top byte). Returns the borrow.

    For a window of w bytes, that is at most 255 (256^w - 1) + 255, so the borrow fits a byte.
    """
    top_low, borrow = keep_product(asm)
    borrow.name = "borrow"

    def subtract_at_top(term: list[Reg]) -> None:
        subtract(asm, window[-len(term) :], term)
        asm.adc(borrow, asm.zero)

    # Products two bytes apart do not overlap, so two carry chains subtract them all.
    asm.mul(u_j, q_rest[-1])
    if len(window) == BLOCK_BYTES:
        subtract_at_top([*owed, R0, R1])
        asm.mul(u_j, q_rest[0])
        subtract_at_top([R0, R1, top_low])
    else:
        subtract_at_top([R0, R1])
        subtract_at_top([*owed, top_low])
    asm.release(top_low, *owed)
    return borrow


def add_p_if_borrow(asm: Asm, frame: Frame, result: Sequence[Byte], u: list[Reg]) -> None:
    """z := result + C p. The C flag itself supplies the 1 in p = u 2^k + 1. Uses up u."""
    masked_u = [carry_mask(asm, "u or 0") for _ in u]
    for masked, u_j in zip(masked_u, u, strict=True):
        asm.and_(masked, u_j)
    asm.release(*u)
    pointer = Pointer("Z", [asm.pool.claim(register.number, "Z") for register in u], "z")
    for register, cell in zip(pointer.registers, frame.z_address, strict=True):
        load_byte(asm, register, cell)
    z = pointer.cells(len(result))
    p = [asm.zero] * (len(result) - U_BYTES) + masked_u
    for cell, byte, term in zip(z, result, p, strict=True):
        register = in_register(asm, byte)
        asm.adc(register, term)  # result > -p, so the last carry only cancels the borrow.
        store_byte(asm, cell, register)


def built_in_u(asm: Asm) -> int:
    """The u of the prime that the kernel is being generated for."""
    assert asm.contract.modulus
    return asm.contract.modulus >> asm.contract.bits - 8 * U_BYTES


def load_constant(asm: Asm, number: list[Reg], value: int) -> list[Reg]:
    """number := value, in registers from r16-r31. Returns them. Keeps C."""
    for register, byte in zip(number, value.to_bytes(len(number), "little"), strict=True):
        asm.ldi(register, byte)
    return number


# The rest does no arithmetic. It only chooses registers, and keeps the flags.


def load_beside(asm: Asm, block: list[Cell], borrows: list[Reg]) -> list[Reg]:
    """Load a block of q. Its top bytes go beside the borrows, so as to leave other pairs whole."""
    loaded: list[Reg] = []
    for cell, borrow in zip_longest(reversed(block), borrows):
        is_beside = borrow and asm.pool.is_free(borrow.number ^ 1)
        name = f"q[{cell.offset - ADDRESS_BYTES}]"
        register = asm.pool.claim(borrow.number ^ 1, name) if is_beside else asm.take_one(name)
        load_byte(asm, register, cell)
        loaded.insert(0, register)
    return loaded


class PartlyInRegisters:
    """S, which is too long for the registers. Each byte is in one, or else in its own cell."""

    def __init__(self, asm: Asm, number: Sequence[Byte], cells: Sequence[Cell]) -> None:
        self._asm, self._cells = asm, cells
        self.bytes = list(number)

    def window(self, start: int, stop: int) -> list[Reg]:
        """Bytes `start` to `stop - 1`, brought into registers."""
        for i in range(start, stop):
            if not isinstance(self.bytes[i], Reg):
                self.make_room(1, start, stop)
                (self.bytes[i],) = load(self._asm, f"S[{i}]", [self.bytes[i]])
        return [byte for byte in self.bytes[start:stop] if isinstance(byte, Reg)]

    def make_room(self, count: int, start: int = 0, stop: int = 0) -> None:
        """Free `count` registers. Spills the finished bytes below the window, then the highest."""
        for i in (*range(start), *reversed(range(stop, len(self.bytes)))):
            if self._asm.pool.free_registers < count:
                self.spill([i])

    def spill(self, indices: Sequence[int]) -> None:
        """Move these bytes from their registers to their cells."""
        for i in indices:
            if isinstance(byte := self.bytes[i], Reg):
                store(self._asm, [self._cells[i]], [byte])
                self.bytes[i] = self._cells[i]

    def claim(self, numbers: Sequence[int], name: str) -> list[Reg]:
        """Take particular registers. Any bytes of S in them move to others, which must be free."""
        pool = self._asm.pool
        claimed = {number: pool.claim(number, name) for number in numbers if pool.is_free(number)}
        for i, byte in enumerate(self.bytes):
            if isinstance(byte, Reg) and byte.number in numbers:
                (self.bytes[i],) = load(self._asm, byte.name, [byte])
                self._asm.release(byte)
                claimed[byte.number] = pool.claim(byte.number, name)
        return [claimed[number] for number in numbers]

    def free_a_pair(self) -> None:
        """Make sure of a free aligned pair for `movw`, if moving one byte of S will do it."""
        pool = self._asm.pool
        for byte in self.bytes:
            if not pool.free_pairs and isinstance(byte, Reg) and pool.is_free(byte.number ^ 1):
                self._asm.release(*self.claim([byte.number, byte.number ^ 1], "pair"))
