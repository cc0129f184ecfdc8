"""z := a * b by rows, in strips of at most d digits of b.

Each row writes a digit of a to MPY once, and each of its products then costs one write and the
reading of its result. common/rows.py draws a row. The first strip stores its sum in z, and each
later one adds to that.

Requires  a, b: any n-byte values at even addresses, least significant byte first; n is even.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    The schoolbook method, as in Seo and Kim (2014), Figure 1(a), which has one strip and
          keeps its sum in memory. The strips and the two carry chains are ours.
"""

from avrkit.targets.msp430.builder.asm import Asm, store
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.words import Cell

from ..common.rows import (
    FASTEST_STRIP,
    WIDEST_STRIP,
    add_strip,
    cache,
    digit_count,
    strips,
    sum_registers,
)


def operand_scanning(asm: Asm, n: int, *, d: int | None = None) -> None:
    z, a, b = map(asm.buffer, "zab")
    with asm.phase("set up"):
        unit = Multiplier(asm)
    w, pointer = unit.width, b[0].pointer
    cuts = strips(len(unit.digits(b)), digit_count("d", d, FASTEST_STRIP[w], WIDEST_STRIP[w]))
    parts = [b[w * strip.start : w * strip.stop] for strip in cuts]
    # During the rows, b's pointer gives up its register. Words that still find none are copied
    # to the stack, whose top is as quick to read as `@r`.
    rooms = [
        asm.free_registers + 1 - sum_registers(unit, len(strip), onto_z=strip.start > 0)
        for strip in cuts
    ]
    most_left = max(0, *(len(part) - room for part, room in zip(parts, rooms, strict=True)))
    is_tight = any(len(part) >= room for part, room in zip(parts, rooms, strict=True))
    with asm.phase("set up"):
        frame = asm.reserve("stack", most_left + (is_tight and len(parts) > 1))

    for number, (strip, part, room) in enumerate(zip(cuts, parts, rooms, strict=True)):
        with asm.phase("strip", number):
            if pointer.register is None:
                asm.unpark(pointer, frame[-1])
            words = cache(asm, part, room)
            left = [word for word in words if isinstance(word, Cell)]
            store(asm, left, frame[: len(left)])
            if strip is cuts[-1]:
                asm.drop(pointer)
            elif len(part) >= room:
                asm.park(pointer, frame[-1])
            add_strip(asm, unit, z, a, [*words[:room], *frame[: len(left)]], w * strip.start)
            asm.release(*words)
