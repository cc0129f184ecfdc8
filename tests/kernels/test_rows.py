"""Multiplication by rows, inside the registers."""

import pytest
from support import contract_breaches, generate

from avrkit.builder import multiply
from avrkit.targets.avr.builder import memory


def in_registers(asm, n):
    z, a, b = (memory.point(asm, *pair) for pair in (("Y", "z"), ("X", "a"), ("Z", "b")))
    asm.keep_zero()
    x, y = memory.load(asm, "a", a.cells(n)), memory.load(asm, "b", b.cells(n))
    asm.release(*a.registers, *b.registers)
    with asm.phase("block"):
        upper = multiply(asm, x, y, low_to=z.cells(n))
    memory.store(asm, z.cells(2 * n)[n:], upper)


@pytest.mark.parametrize("n", [3, 6])
def test_the_block_multiplies(n):
    assert contract_breaches(generate(in_registers, 8 * n), 500) == []


@pytest.mark.parametrize("n", [3, 6])
def test_adding_a_second_number_costs_one_cycle_a_byte(n):
    def cycles(is_added):
        def rows(asm, n):
            z = memory.point(asm, "Y", "z")
            asm.release(*asm.arguments["a"], *asm.arguments["b"])
            asm.keep_zero()
            x, y, window = (memory.load(asm, name, z.cells(n)) for name in ("x", "y", "window"))
            multiply(asm, x, y, window, plus=y if is_added else (), low_to=z.cells(n))

        return generate(rows, 8 * n).call((3, 5)).cycles

    assert cycles(is_added=True) - cycles(is_added=False) == n


@pytest.mark.parametrize("n", range(2, 11))
@pytest.mark.parametrize("is_cramped", [False, True])
def test_rows_take_any_width(n, is_cramped):
    def rows(asm, n):
        z, a, b = (memory.point(asm, *pair) for pair in (("Y", "z"), ("X", "a"), ("Z", "b")))
        asm.keep_zero()
        y = memory.load(asm, "b", b.cells(n))
        if is_cramped and n < 10:
            asm.take("ballast", 20 - 2 * n)
        upper = multiply(asm, a.cells(n), y, low_to=z.cells(n))
        memory.store(asm, z.cells(2 * n)[n:], upper)

    assert contract_breaches(generate(rows, 8 * n), 50) == []
