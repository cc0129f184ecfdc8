"""Schoolbook multiplication inside the registers, in *rows*: one byte of x times all of y.

The *window* is the part of the running sum that the next row adds to. It is as long as y. A row is
done in *segments* of a few bytes of y. To *park* a product is to move it out of r1:r0, where the
next `mul` would overwrite it. Two facts make this quick:

- x y[j] and x y[j+2] do not overlap, so if one is parked, a single carry chain adds both.
- x y + window + plus fits the bytes of x y, if `plus` is as long as x. So both are added on the
  way, for one cycle a byte, and no carry runs on.
"""

from collections.abc import Iterable, Iterator, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    bytes_of,
    in_register,
    load,
    registers_of,
    release,
    store,
)
from avrkit.targets.avr.builder.misuse import misuse
from avrkit.targets.avr.builder.registers import R0, R1, Reg, named

SEGMENT_BYTES = 3  # The narrowest segment that wastes no cycle. It parks one product at a time.
# Rows of five or six bytes can do with one free pair, if their low bytes are stored. That costs a
# cycle a row, which is less than it costs to spill two bytes for a second pair.
PARKING_REGISTERS = 2
ROW_REGISTERS = PARKING_REGISTERS + 1  # A parked product, and the new top byte of the window.
WIDE_PARKING_REGISTERS = 4  # A segment of four or five bytes parks two products.


def multiply(
    asm: Asm,
    x: Sequence[Byte],
    y: Sequence[Reg],
    window: Sequence[Reg] = (),
    plus: Sequence[Byte] = (),
    low_to: Sequence[Cell] = (),
    keep_x: bool = True,
) -> list[Reg]:
    """x * y + window + plus, in len(x) + len(y) bytes. Changes C, r0 and r1.

    y and the window are in registers, and equally long. x and `plus` may be anywhere, and are
    equally long too. The window's registers are used up, as are x's without `keep_x`.

    The lowest bytes are stored in `low_to` as they are finished, and the rest are returned in
    registers. It needs `asm.zero`, room for those, and up to four more registers.
    """
    _check_factors(asm, x, y, window, plus, low_to)
    done = product_bytes(asm, x, y, window, plus, keep_x)
    for cell in low_to:
        store(asm, [cell], [next(done)])  # At once: the rest of the row may need its register.
    return list(done)


def _check_factors(
    asm: Asm,
    x: Sequence[Byte],
    y: Sequence[Reg],
    window: Sequence[Reg],
    plus: Sequence[Byte],
    low_to: Sequence[Cell],
) -> None:
    kept = [*bytes_of("x", x), *registers_of(asm, "y", y), *bytes_of("plus", plus)]
    used_up = registers_of(asm, "window", window)
    if not x or not y:
        raise misuse("multiply needs at least one byte of x and one of y; check their slices.")
    if plus and not window:
        raise misuse("multiply needs a window if it is given `plus`; pass that as the window.")
    for name, addend, partner, factor in (("window", window, "y", y), ("plus", plus, "x", x)):
        if addend and len(addend) != len(factor):
            raise misuse(
                f"{name} has {len(addend)} bytes, but {partner} has {len(factor)}; make them equal."
            )
    if len(bytes_of("low_to", low_to)) > len(x) + len(y):
        raise misuse(f"The product has {len(x) + len(y)} bytes; give low_to no more cells.")
    if not {R0, R1}.isdisjoint([*kept, *used_up]):
        raise misuse("Every `mul` overwrites r0 and r1; load that byte into another register.")
    if len(set(used_up).difference(kept)) < len(window):
        raise misuse("The window is overwritten, so it needs registers of its own; load a copy.")


def product_bytes(
    asm: Asm,
    x: Iterable[Byte],
    y: Sequence[Reg],
    window: Sequence[Reg] = (),
    plus: Sequence[Byte] = (),
    keep_x: bool = True,
    keep_plus: bool = True,
) -> Iterator[Reg]:
    """The bytes of x * y + window + plus, as each is done. Otherwise as `multiply`."""
    spare: list[Reg] = []
    for i, source in enumerate(x):
        if not spare and not isinstance(source, Reg):
            spare = asm.take("x[i]", 1)
        x_i = in_register(asm, source, *spare)
        if window:
            row = add_row(asm, window, x_i, y, plus[i] if plus else None)
        else:
            row = first_row(asm, x_i, y)
        low = next(row)
        if not keep_plus:
            release(asm, [plus[i]])
        yield low
        window = list(row)
        if x_i is source and not keep_x:
            asm.release(x_i)
        named("sum", window, start=i + 1)
    asm.release(*spare)
    yield from window


def park(asm: Asm, x: Reg, y: Reg, beside: Byte | None = None) -> list[Reg]:
    """x * y in two new registers.

    If no pair is free, the low byte goes next to `beside`, so that they are freed as a pair.
    """
    asm.mul(x, y)
    if asm.pool.free_pairs or not (isinstance(beside, Reg) and asm.pool.is_free(beside.number ^ 1)):
        return keep_product(asm)
    low = asm.pool.claim(beside.number ^ 1, "product")
    asm.mov(low, R0)
    return [low, *load(asm, "product", [R1])]


def keep_product(asm: Asm) -> list[Reg]:
    """r1:r0 in two new registers: an aligned pair if there is one, which saves a cycle. Keeps C."""
    if not asm.pool.free_pairs:
        return load(asm, "product", [R0, R1])
    pair = asm.take_pair("product")
    asm.movw(pair[0], R0)
    return pair


def first_row(asm: Asm, x: Reg, y: Sequence[Reg]) -> Iterator[Reg]:
    """The bytes of x * y, as each is done. In one segment, if that many products can be parked."""
    width = len(y) if asm.pool.free_pairs >= len(y) - 1 else 4 if len(y) == 8 else SEGMENT_BYTES
    top: list[Reg] = []
    for j in range(0, len(y), width):
        row = first_segment(asm, x, y[j : j + width], top)
        yield from row[:-1]
        top = row[-1:]
    yield from top


def first_segment(asm: Asm, x: Reg, y: Sequence[Reg], extra: Sequence[Reg]) -> list[Reg]:
    """x * y + at most one extra byte, which is used up.

    The products with y[0], y[2], ... lie end to end, so they are moved into place, not added.
    """
    row = [byte for y_j in y[::2] for byte in park(asm, x, y_j)]
    parked = [byte for y_j in y[3::2] for byte in park(asm, x, y_j)]
    odd = []
    if len(y) > 1:
        asm.mul(x, y[1])
        odd = [R0, R1, *parked]
    if len(y) % 2 == 0:  # The top byte belongs to an odd product alone.
        row += [parked.pop()] if parked else load(asm, "product", [R1])
        odd.pop()
    if extra or odd:
        add(asm, row if extra else row[1:], [*extra, *odd])  # x * y + 255 fits: no carry out.
    asm.release(*parked, *extra)
    return row


def add_row(
    asm: Asm,
    window: Sequence[Reg],
    x: Reg,
    y: Sequence[Reg],
    extra: Byte | None,
    keep_y: bool = True,
) -> Iterator[Reg]:
    """The bytes of window + x * y + extra, as each is done."""
    if keep_y and len(y) == 2 * SEGMENT_BYTES and asm.pool.free_registers == ROW_REGISTERS:
        yield from add_nested_segments(asm, window, x, y, extra)
        return
    top: list[Reg] = []
    start = 0
    while start < len(y):
        part = slice(start, start + segment_width(asm, len(y) - start, bool(top)))
        row = add_segment(asm, window[part], x, y[part], top[0] if top else extra, bool(top))
        asm.release(*(() if keep_y else y[part]))
        yield from row[:-1]
        top, start = row[-1:], part.stop  # The top byte is the next segment's extra byte.
    yield from top


def add_nested_segments(
    asm: Asm, window: Sequence[Reg], x: Reg, y: Sequence[Reg], extra: Byte | None
) -> list[Reg]:
    """A row of two segments, with the lower one between the two chains of the upper.

    The instructions are the same. But the lower segment's parked product is now used up whole, so
    its pair is free again for the next row, which matters when only three registers are free.
    """
    parked, top = park(asm, x, y[5])
    upper = [*window[3:], top]
    add_end_to_end(asm, upper, [], x, [y[3]], [parked])
    *lower, carry = add_segment(asm, window[:3], x, y[:3], extra)
    add_end_to_end(asm, upper, [carry], x, [y[4]], [])
    asm.release(carry)
    return lower + upper


def segment_width(asm: Asm, remaining: int, frees_extra: bool) -> int:
    """Leftover bytes join the last segment if registers allow, or else make a slow, short one."""
    if remaining == 5:
        return 5 if asm.pool.free_registers >= WIDE_PARKING_REGISTERS else 3
    if remaining in (4, 8):
        return 4 if asm.pool.free_registers + frees_extra >= ROW_REGISTERS else 3
    return min(3, remaining)


def add_segment(
    asm: Asm,
    window: Sequence[Reg],
    x: Reg,
    y: Sequence[Reg],
    extra: Byte | None,
    free_extra: bool = False,
) -> list[Reg]:
    """k bytes of window + x * k bytes of y + one extra byte, on two carry chains.

    With K = 256^k that is at most (K - 1) + 255 (K - 1) + 255 = 256 K - 1, so the top byte never
    overflows.
    """
    if len(y) == 2 and isinstance(extra, Reg):
        total = add_two_products(asm, window, x, y, extra)
        release(asm, [extra] * free_extra)
        return total
    *lower, last = window
    parked, top = park(asm, x, y[-1], beside=extra)
    # Either register can take this sum. Free the one that leaves a whole pair for the next park.
    if asm.pool.is_free(last.number ^ 1):
        last, parked = parked, last
    total = [*lower, last, top]

    for start, tail in ((1 - len(y) % 2, [parked]), (len(y) % 2, [])):
        # The chain of odd products starts at byte 1, which leaves byte 0 for the extra.
        head = [extra] if start and extra else []
        add_end_to_end(asm, total[start - len(head) :], head, x, y[start:-1:2], tail)
        release(asm, head * free_extra)
    return total


def add_two_products(
    asm: Asm, window: Sequence[Reg], x: Reg, y: Sequence[Reg], extra: Reg
) -> list[Reg]:
    """As `add_segment`, for two bytes of y. It is as quick, and parks nothing."""
    asm.mul(x, y[1])
    add(asm, [*window, R1], [extra, R0])
    total = [*window, *load(asm, "product", [R1])]
    asm.mul(x, y[0])
    add(asm, total, [R0, R1])
    return total


def add_end_to_end(
    asm: Asm, total: list[Reg], head: Sequence[Byte], x: Reg, y: Sequence[Reg], tail: list[Reg]
) -> None:
    """total += the bytes of `head`, of each x * y[j] and of `tail`, end to end. Frees the tail."""
    parked = [byte for y_j in y[1:] for byte in park(asm, x, y_j)]
    loaded = []
    if y:
        if head and not isinstance(head[0], Reg):  # r0 is about to be in use.
            head = loaded = load(asm, head[0].name, head)
        asm.mul(x, y[0])
    if term := [*head, *([R0, R1] if y else []), *parked, *tail]:
        add(asm, total, term)
    asm.release(*loaded, *parked, *tail)
