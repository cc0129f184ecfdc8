"""Schoolbook multiplication inside the registers: the block that Karatsuba calls at the bottom.

Two facts make it quick. Products two columns apart do not overlap, so one can be parked with
`movw` and both added on a single carry chain. And x * y + c + d never outgrows the bytes of x and
y together, when c is as long as y and d as long as x. So two more numbers can be added on the
way, for one cycle a byte, with no carry to chase.

The *window* is the part of the sum that the next row adds to. It has as many bytes as y.
"""

from collections.abc import Iterator, Sequence

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add
from avrkit.asm.memory import Byte, Cell, in_register, load, store
from avrkit.asm.registers import R0, R1, Reg
from avrkit.errors import BuildError

CELL_BYTES = 3


def multiply(
    asm: Asm,
    x: Sequence[Byte],
    y: Sequence[Reg],
    window: Sequence[Reg] = (),
    plus: Sequence[Cell] = (),
    low_to: Sequence[Cell] = (),
) -> list[Reg]:
    """x * y + window + plus, one row for each byte of x. Changes C.

    The window's registers are used up; x and y are kept. Each row finishes one low byte, which
    goes to `low_to` if that is given. Returns the bytes that remain in registers.
    """
    if len(y) % CELL_BYTES or (plus and not window):
        raise BuildError("multiply() needs y in whole 3-byte cells, and a window if given `plus`.")
    spare = [] if isinstance(x[0], Reg) else [asm.take_one("x[i]")]
    finished = []
    for i, source in enumerate(x):
        x_i = in_register(asm, source, *spare)
        if window:
            row = add_row(asm, window, x_i, y, plus[i] if plus else None)
        else:
            row = iter(first_row(asm, x_i, y))
        low = next(row)
        if low_to:
            store(asm, [low_to[i]], [low])  # At once: the rest of the row may need its register.
        else:
            finished.append(low)
        window = list(row)
        for column, register in enumerate(window, i + 1):
            register.name = f"sum[{column}]"
    asm.release(*spare)
    return [*finished, *window]


def park(asm: Asm, x: Reg, y: Reg) -> list[Reg]:
    """x * y in a new pair of registers."""
    pair = asm.take_pair("product")
    asm.mul(x, y)
    asm.movw(pair[0], R0)
    return pair


def first_row(asm: Asm, x: Reg, y: Sequence[Reg]) -> list[Reg]:
    """x * y. The even products tile the row, so they are moved into place, not added."""
    row = [byte for y_j in y[::2] for byte in park(asm, x, y_j)]
    parked = [byte for y_j in y[3::2] for byte in park(asm, x, y_j)]
    if len(y) % 2 == 0:
        row.append(parked.pop())
    asm.mul(x, y[1])
    add(asm, row[1:], [R0, R1, *parked])  # x * y fits the row: no carry out.
    asm.release(*parked)
    return row


def add_row(
    asm: Asm, window: Sequence[Reg], x: Reg, y: Sequence[Reg], extra: Reg | Cell | None
) -> Iterator[Reg]:
    """The bytes of window + x * y + extra, as each is done. A cell's top is the next's extra."""
    for j in range(0, len(y), CELL_BYTES):
        cell = slice(j, j + CELL_BYTES)
        *done, top = add_cell(asm, window[cell], x, y[cell], extra)
        yield from done
        extra = top
    yield top


def add_cell(
    asm: Asm, window: Sequence[Reg], x: Reg, y: Sequence[Reg], extra: Reg | Cell | None
) -> list[Reg]:
    """Three bytes of window + x * three bytes of y + one extra byte, which is used up.

    That is at most (2^24 - 1) + 255 (2^24 - 1) + 255 = 2^32 - 1, so the top byte never overflows.
    """
    w0, w1, w2 = window
    parked, top = park(asm, x, y[2])
    # Either register can take this sum. Free the one that leaves a whole pair for the next park.
    if asm.pool.is_free(w2.number ^ 1):
        w2, parked = parked, w2
    asm.mul(x, y[0])
    add(asm, [w0, w1, w2, top], [R0, R1, parked])
    asm.release(parked)

    if isinstance(extra, Cell):
        (extra,) = load(asm, extra.name, [extra])
    asm.mul(x, y[1])
    if extra is None:
        add(asm, [w1, w2, top], [R0, R1])
    else:
        add(asm, [w0, w1, w2, top], [extra, R0, R1])
        asm.release(extra)
    return [w0, w1, w2, top]
