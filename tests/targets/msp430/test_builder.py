"""The MSP430's builder: its clock, its registers, and the sum that knows its bound."""

import pytest

import avrkit
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.msp430.builder.asm import Asm, load
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.sums import Sum
from avrkit.targets.msp430.chips import MSP430F1611, MSP430F5529


def new(chip=MSP430F1611, multiplier=16):
    return Asm(make_contract("mul", 32), chip, multiplier)


def mnemonics(asm):
    return [line.text.split()[0] for line in asm._lines]


@pytest.mark.parametrize(("chip", "multiplier"), [(MSP430F1611, 16), (MSP430F5529, 32)])
def test_its_clock_agrees_with_the_simulator(chip, multiplier):
    kernel = avrkit.load("product_scanning", 160, chip=chip.name, multiplier=multiplier)
    asm = Asm(kernel.internals.contract, chip, multiplier)
    kernel.internals.entry.source(asm, 20)
    assert asm.clock == kernel.run(3, 5).body


@pytest.mark.parametrize(("word", "waits"), [(0, 0), (1, 1)])
def test_it_waits_for_a_product_only_if_the_read_is_too_quick(word, waits):
    """RESLO is read by its address, in the third cycle. RESHI is read by pointer, in the second."""
    asm = new()
    unit = Multiplier(asm)
    unit.hold([3])
    load(asm, [unit.product([5])[word]])
    assert mnemonics(asm).count("nop") == waits


@pytest.mark.parametrize(("most", "words"), [(0x7FFF, 1), (0x8000, 2)])
def test_a_sum_keeps_a_carry_exactly_when_there_can_be_one(most, words):
    asm = new()
    total = Sum(asm, end=4)
    for name in "ab":
        total.add(0, asm.buffer(name)[:1], most)
    total.settle()
    assert len(total.words) == words


def test_running_out_of_registers_names_their_holders():
    asm = new()
    with pytest.raises(avrkit.BuildError, match=r"none is free.*r12=&z"):
        load(asm, [0] * 10)


def test_a_released_register_is_refused():
    asm = new()
    stale = asm.take("x")
    asm.release(stale)
    asm.take("y")
    with pytest.raises(avrkit.BuildError, match="x is used after its release"):
        asm.mov(0, stale)


def test_a_word_out_of_reach_is_refused():
    asm = new()
    a = asm.buffer("a")
    parked = asm.park(a[0].pointer)
    with pytest.raises(avrkit.BuildError, match="unpark its pointer"):
        load(asm, a)
    with asm.stack.stopping_at(0):
        asm.unpark(a[0].pointer, parked)
    with pytest.raises(avrkit.BuildError, match="has left the stack"):
        load(asm, [parked])
