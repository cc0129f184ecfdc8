"""The two folds of NIST's reduction."""

from itertools import product

from avrkit.kernels.avr.p192.reduction import fold_twice
from support import generate

from avrkit.spec.primes import P192
from avrkit.targets.avr.builder import memory


def folding(asm, n):
    z, a, b = (memory.point(asm, *pair) for pair in (("Y", "z"), ("X", "a"), ("Z", "b")))
    asm.keep_zero()
    (c,) = memory.load(asm, "c", b.cells(1))
    asm.release(*b.registers)
    r = memory.load(asm, "r", a.cells(n))
    asm.release(*a.registers)
    fold_twice(asm, r, c)
    memory.store(asm, z.cells(n), r)


def test_two_folds_reduce_every_carry_at_every_boundary():
    routine, d = generate(folding, 192), 2**64 + 1
    anchors = [0, 2**64, 2**160, *(2**192 - k * d for k in range(5))]
    for c, anchor, offset in product(range(5), anchors, range(-5, 6)):
        r = anchor + offset
        if 0 <= r < 2**192:
            z = routine.call((r, c)).result % 2**192
            assert z % P192 == (c * 2**192 + r) % P192
