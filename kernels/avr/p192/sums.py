"""Addition and subtraction modulo p = 2^192 - D, where D = 2^64 + 1. Each mirrors the other.

A carry c out of the top is worth c D: c at byte 0, and c at byte 8. The upper 16 bytes go first, so
that c is known when the lower 8 start. Then c at byte 0 costs nothing: it is their carry in.

    byte           0        8                24
    upper bytes             |     a + b      | -> c
    lower bytes    | a + b  | + c
    first fold              | + c, and the carry of the lower bytes
    second fold    | + D     | if the first carried out
"""

from collections.abc import Callable, Sequence

from avrkit.builder import R1, Asm, point, store
from avrkit.targets.avr.builder.memory import Byte, load_last
from avrkit.targets.avr.builder.registers import Reg

Chain = Callable[[Asm, Sequence[Reg], Sequence[Byte], bool], None]  # `add` or `subtract`.
AT_2_64 = 8  # The byte of that weight.


def sum_and_fold(asm: Asm, n: int, chain: Chain) -> None:
    """z := a + b or a - b (mod p), according to `chain`."""
    with asm.phase("entry"):
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("load"):
        s = load_last(asm, "S", a)
        lower, upper = s[:AT_2_64], s[AT_2_64:]
    with asm.phase("upper bytes"):
        chain(asm, upper, b[AT_2_64:], False)
        copy_carry(asm)
    with asm.phase("lower bytes"):
        chain(asm, lower, b[:AT_2_64], True)
        asm.release(*b[0].pointer.registers)
    with asm.phase("first fold"):
        z = point(asm, "Z", "z").cells(n)
        asm.keep_zero()
        chain(asm, upper, [R1], True)
    with asm.phase("second fold"):
        # That chain changed the upper bytes by at most 2. So if it carried out, byte 8 is 0 or 1
        # (0xff or 0xfe after a borrow), and this one stops there.
        copy_carry(asm)
        chain(asm, [*lower, upper[0]], [*[asm.zero] * len(lower), R1], True)
    with asm.phase("store"):
        store(asm, z, s)


def copy_carry(asm: Asm) -> None:
    """r1 := C. Keeps C."""
    asm.sbc(R1, R1)
    asm.neg(R1)
