"""Addition and subtraction modulo p = 2^192 - D, where D = 2^64 + 1. Each mirrors the other.

The upper 16 bytes go first. Their carry c is worth c D, and its 1 at byte 0 then costs nothing:
it is the carry into the lower 8 bytes.
"""

from collections.abc import Callable, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Byte, load_last, point, store
from avrkit.targets.avr.builder.registers import R1, Reg

Chain = Callable[[Asm, Sequence[Reg], Sequence[Byte], bool], None]  # `add` or `subtract`.


def sum_and_fold(asm: Asm, n: int, chain: Chain) -> None:
    """z := a + b or a - b (mod p), as `chain` has it."""
    with asm.phase("entry"):
        a = point(asm, "X", "a").cells(n)
        b = point(asm, "Z", "b").cells(n)
    with asm.phase("load"):
        s = load_last(asm, "S", a)
    with asm.phase("upper bytes"):
        chain(asm, s[8:], b[8:], False)
        copy_carry(asm)
    with asm.phase("lower bytes"):
        chain(asm, s[:8], b[:8], True)
        asm.release(*b[0].pointer.registers)
    with asm.phase("first fold"):
        z = point(asm, "Z", "z").cells(n)
        asm.keep_zero()
        chain(asm, s[8:], [R1], True)
    with asm.phase("second fold"):
        # That chain moved the upper bytes by at most 2. So if it carried out, byte 8 is 0 or 1
        # (0xff or 0xfe after a borrow), and this one stops there.
        copy_carry(asm)
        chain(asm, s[:9], [*[asm.zero] * 8, R1], True)
    with asm.phase("store"):
        store(asm, z, s)


def copy_carry(asm: Asm) -> None:
    """r1 := C. Keeps C."""
    asm.sbc(R1, R1)
    asm.neg(R1)
