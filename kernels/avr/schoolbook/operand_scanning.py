"""z := a * b, one row at a time: the schoolbook method.

Row i adds a[i] * b to the result so far, which lives in memory. Every product therefore loads a
byte of b and a byte of z, and stores a byte of z.

Requires  a, b: any n-byte values, least significant byte first; 2 <= n <= 64.
Ensures   z is the whole 2n-byte product.
Overlap   a may equal b; z overlaps neither.
Timing    No branches. Addresses depend on the pointers only.
Source    Seo and Kim (2014), Figure 1(a). Our first row writes z and does not read it, so z
          needs no clearing, and there are 2n^2 loads where they count 2n^2 + n.
"""

from avrkit.builder import R0, R1, Asm, load_byte, point, store_byte
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.registers import Reg


def operand_scanning(asm: Asm, n: int) -> None:
    with asm.phase("entry"):
        z = point(asm, "Z", "z").cells(2 * n)
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Y", "b").cells(n)

    a_i = asm.take_one("a[i]")
    for i in range(n):
        with asm.phase("row", i):
            load_byte(asm, a_i, a[i])
            (add_row if i else first_row)(asm, z[i : i + n + 1], a_i, b)


def first_row(asm: Asm, z: list[Cell], a_i: Reg, b: list[Cell]) -> None:
    """z[0..n] := a_i * b."""
    b_j, carry = asm.take_one("b[j]"), asm.take_one("carry")
    for j in range(len(b)):
        load_byte(asm, b_j, b[j])
        asm.mul(a_i, b_j)
        if j == 0:
            asm.mov(carry, R1)
        else:
            asm.add(R0, carry)
            asm.clr(carry)  # Keeps C.
            asm.adc(carry, R1)  # A product's high byte is at most 0xfe: no carry out.
        # z[0] is final, so Z steps past it, which keeps the rest of the row within reach.
        store_byte(asm, z[j], R0, advance=j == 0)
    store_byte(asm, z[-1], carry)
    asm.release(b_j, carry)


def add_row(asm: Asm, z: list[Cell], a_i: Reg, b: list[Cell]) -> None:
    """z[0..n] := z[0..n-1] + a_i * b."""
    b_j, carry = asm.take_one("b[j]"), asm.take_one("-carry")
    low, high = asm.take("sum", 2)
    load_byte(asm, low, z[0])
    for j in range(len(b)):
        is_last = j == len(b) - 1
        load_byte(asm, b_j, b[j])
        if is_last:
            asm.clr(high)
        else:
            load_byte(asm, high, z[j + 1])
        asm.mul(a_i, b_j)
        if j > 0:
            asm.sub(R1, carry)  # Adds the previous carry to a high byte of at most 0xfe.
        asm.add(low, R0)
        asm.adc(high, R1)
        if not is_last:  # The row fits n + 1 bytes, so the last product never carries out.
            asm.sbc(carry, carry)  # `mul` will overwrite C, so keep it as 0 or -1.
        store_byte(asm, z[j], low, advance=j == 0)
        low, high = high, low
    store_byte(asm, z[-1], low)
    asm.release(b_j, carry, low, high)
