"""z := a^2 by one level of subtractive Karatsuba: three squares of half the size.

Split at V = 2^(4n), writing A for a lower half and B for an upper one:

    L = a_A^2       H = a_B^2       M = |a_B - a_A|^2       G = H + L_B
    a^2 = L + (L + H - M) V + H V^2
        = L_A + (L_A + G_A - M_A) V + (G_A + G_B - M_B) V^2 + G_B V^3.

M is a square, so the sign of the difference does not matter, and none of the corrections in
karatsuba/signs.py is needed. A square's bytes are used as they appear, a *part* of two or four at a
time (triangle.py), so L_B and M are never stored. model.py takes the same steps on integers.

    after         z's quarters, lowest first      registers
    L             L_A   -       -      -          L_B
    H             L_A   -       G_A    G_B        a_B
    difference    L_A   -       G_A    G_B        |a_B - a_A|
    half of M     L_A   second  G_A    G_B        the borrow and the carry out of `second`, and
                                                  what is still needed to finish M
    M             L_A   second  third  fourth

Z points at z, and one register holds zero. Y points at a until the difference is taken. The T flag
is not used, and the stack holds only the caller's registers.

Requires  a: any n-byte value, least significant byte first; n = 4, 8, ... 32.
Ensures   z is the whole 2n-byte square.
Overlap   z does not overlap a, and is also the scratch space.
Timing    No branches. Addresses depend on the pointers only.
Source    The identity of Hutter and Schwabe (2014), with both operands equal. The schedule is ours.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, add_signed_byte, carry_mask, negate_if, subtract
from avrkit.targets.avr.builder.memory import Byte, Cell, load, point, split, store
from avrkit.targets.avr.builder.operand_cache import OperandCache
from avrkit.targets.avr.builder.registers import Reg, named

from .triangle import Doubler, diagonal, idle_registers, scan_columns, triangle_columns

ROOMY_BYTES = 12  # Halves up to this long leave registers enough for parts of four bytes.


def sqr_karatsuba(asm: Asm, n: int) -> None:
    half = n // 2
    with asm.phase("entry"):
        z = split(point(asm, "Z", "z").cells(2 * n), half)
        l_a, _, g_a, g_b = z
        a = point(asm, "Y", "a").cells(n)
    with asm.phase("set up"):
        asm.keep_zero()

    with asm.phase("L"):
        low = Square(asm, a[:half])
        store_parts(asm, l_a, low.next_half())
        l_b = list(chain(*low.next_half()))
    with asm.phase("H"):
        high = Square(asm, a[half:], keep=True)
        store_parts(asm, g_a, high.next_half(plus=l_b))  # G <= (V - 1)^2 + V - 1 fits.
        store_parts(asm, g_b, high.next_half())
    with asm.phase("difference"):
        difference = named("difference", high.kept())
        subtract(asm, difference, a[:half])
        is_negative = carry_mask(asm, "sign")
        negate_if(asm, difference, is_negative)
        asm.release(is_negative, *a[0].pointer.registers)
    with asm.phase("M"):
        middle = Square(asm, difference)
        borrow, carry = second_quarter(asm, z, middle.next_half())
        upper_quarters(asm, z, list(chain(*middle.next_half())), borrow, carry)


class Square:
    """The square of a number that fits the registers. Code is emitted as parts are asked for."""

    def __init__(self, asm: Asm, x: Sequence[Cell] | Sequence[Reg], keep: bool = False) -> None:
        columns = triangle_columns(0, len(x))
        self._cache = cache = OperandCache(asm, x, x)
        cache.plan(chain(*columns.values(), diagonal(len(x))), keep=x if keep else ())
        self._doubler = Doubler(asm, cache, scan_columns(asm, cache, columns, {}))

    def kept(self) -> list[Reg]:
        """The registers that still hold x afterwards, if `keep` was asked for."""
        return [self._cache.held[byte] for byte in self._cache.a]

    def next_half(self, plus: Sequence[Reg] = ()) -> Iterator[list[Reg]]:
        """The parts of the lower half; if called again, of the upper. Adds and frees `plus`."""
        size = len(self._cache.a)
        step = 4 if size <= ROOMY_BYTES else 2
        for start in range(0, size, step):
            yield self._doubler.next_bytes(min(step, size - start) // 2, plus[start : start + step])


def store_parts(asm: Asm, cells: list[Cell], parts: Iterator[list[Reg]]) -> None:
    for part in parts:
        store(asm, cells[: len(part)], part)
        cells = cells[len(part) :]


def second_quarter(asm: Asm, z: list[list[Cell]], m_a: Iterator[list[Reg]]) -> tuple[Reg, Reg]:
    """Store L_A - M_A + G_A. Returns the borrow and the carry out of it, each as 0 or -1."""
    l_a, second, g_a, _ = z
    borrow, carry = asm.take_one("-borrow"), asm.take_one("-carry")
    done = 0
    for m_part in m_a:
        here = slice(done, done + len(m_part))
        with asm.phase("combine"):
            part = middle_part(asm, l_a[here], m_part, g_a[here], borrow, carry, is_first=not done)
            asm.sbc(carry, carry)
            store(asm, second[here], part)
        done = here.stop
    return borrow, carry


def upper_quarters(asm: Asm, z: list[list[Cell]], m_b: list[Reg], borrow: Reg, carry: Reg) -> None:
    """Replace G_A by G_A - M_B + G_B, and pass its borrow and carry on to G_B."""
    _, _, g_a, g_b = z
    with asm.phase("combine"):
        # G_B is needed twice, so as much of it as there is room for is loaded only once.
        room = idle_registers(asm) - 1
        top = load(asm, "G_B", g_b[:room])
        store(asm, g_a, middle_part(asm, g_a, m_b, [*top, *g_b[room:]], borrow, carry))
        asm.adc(borrow, asm.zero)  # The carry minus the borrow: -1 to 1.
        top += load(asm, "G_B", g_b[room:])
        add_signed_byte(asm, top, borrow)  # The square fits z, so nothing carries out.
        store(asm, g_b, top)


def middle_part(
    asm: Asm,
    x: Sequence[Cell],
    m: Sequence[Reg],
    y: Sequence[Byte],
    borrow: Reg,
    carry: Reg,
    is_first: bool = False,
) -> list[Reg]:
    """One part of x - m + y, using up m. Saves the new borrow, and leaves the new carry in C.

    Between parts, the borrow and the carry wait in their registers as 0 or -1. `lsr` puts one
    back into C.
    """
    if not is_first:
        asm.lsr(borrow)
    part: list[Reg] = []
    for i, (cell, byte) in enumerate(zip(x, m, strict=True)):
        part += load(asm, f"middle[{i}]", [cell])
        (asm.sub if is_first and i == 0 else asm.sbc)(part[i], byte)
        asm.release(byte)  # The next byte of x may need its register.
    asm.sbc(borrow, borrow)
    if not is_first:
        asm.lsr(carry)
    add(asm, part, y, carry=not is_first)
    return part
