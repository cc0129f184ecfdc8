"""What the analyses make of a multiplier that is a peripheral. tests/api draws every figure."""

import re
from itertools import product

import pytest
from small_msp430 import F1611, F5529, ROWS, WIDE, own
from support import case, load, products_of

import avrkit
from avrkit.api.explorer.stories import story_of
from avrkit.machine.actions import Group

A, B = 0x89AB_CDEF_0123_4567, 0xFEDC_BA98_7654_3210


def methods():
    """At 160 bits, each half of an operand has an odd number of words."""
    for chip, name in product((F1611, F5529), avrkit.sizes(chip=F1611)):
        yield case(chip, name, 160, is_quick=False)


@pytest.mark.parametrize(("chip", "name", "bits"), [(F1611, "field_mul", 64), *methods()])
def test_every_product_of_every_method_is_labelled(chip, name, bits):
    found = products_of(load(name, bits, chip=chip).internals.sample)
    assert found.unlabelled == found.by_constant == []
    places = {each.place for each in found.labelled if each.rhombus == found.main}
    n = bits // 16
    if not found.blocks(found.main):
        is_square = found.main == ("a", "a")
        assert places == {(i, j) for i in range(n) for j in range(i + 1 if is_square else n)}


def test_each_named_word_has_the_value_of_its_name():
    told = story_of(load("product_scanning", 64, chip=F1611).run(A, B).internals.call)
    held = {m.label: w.limb for w, m in zip(told.replay.writes, told.meanings, strict=True)}
    assert (held["a[1]"], held["hi a[0]·b[0]"]) == (0x0123, 0x4567 * 0x3210 >> 16)
    assert [held[f"column {k}"] for k in range(1, 8)] == [
        A * B >> 16 * k & 0xFFFF for k in range(1, 8)
    ]
    assert held["→ multiplier"] == 0x13E  # The address of SUMEXT.


def test_an_instruction_shares_its_cycles_among_what_it_does():
    run = own(ROWS).run(3, 5)
    cycles = run.internals.breakdown.cycles
    assert (run.loads("a"), run.loads("b"), run.stores("z")) == (2, 4, 4)
    # Five reads through a pointer, and one with an offset. Three reads of RESLO are also added.
    assert cycles[Group.LOAD] == 5 * 2 + 3
    assert (cycles[Group.ADD], cycles.total()) == (7, run.cycles)
    assert run.internals.breakdown.counts[Group.MULTIPLY] == 4


@pytest.mark.exhaustive
def test_beside_an_avr_each_run_keeps_its_own_limb_and_is_named():
    runs = [load("karatsuba", 64, chip=chip).run(A, B) for chip in (F1611, None)]
    msp430, avr = (label.text for label in avrkit.carry_ripple(*runs)._scene.labels)
    assert all(words in msp430 for words in ("MSP430F1611", " word"))
    assert all(words in avr for words in ("ATmega128", " byte"))


@pytest.mark.exhaustive
def test_a_sweep_may_count_by_word_products():
    kernel = load("product_scanning", 64, chip=F1611)
    figure = avrkit.size_sweep(kernel, y="cycles per word product")
    assert figure.data["cycles per word product"].tolist() == [kernel.run(A, B).cycles / 16]


def test_a_product_that_is_under_way_passes_from_one_window_to_the_next(monkeypatch):
    call = own(WIDE, chip=F5529).run(A >> 32, B >> 32).internals.call
    monkeypatch.setattr("avrkit.machine.routine.WINDOW_STEPS", 1)
    windows = list(call.windows())
    assert len(windows) == len(call.trace)
    for column in ("cycles", "written", "cell"):
        pieces = [each for window in windows for each in getattr(window, column).tolist()]
        assert pieces == getattr(call.events, column).tolist()


@pytest.mark.exhaustive
def test_a_run_too_long_to_follow_is_refused_but_has_a_profile():
    run = own(f"clr r15\n1: dec r15\njnz 1b\n{ROWS}").run(3, 5)
    with pytest.raises(avrkit.InputError, match="follows at most 125,000"):
        avrkit.register_usage(run)
    assert avrkit.leakage(run).data.cycles.sum() == run.cycles


def test_a_pointer_that_moves_through_the_product_is_no_part_of_it():
    text = re.sub(r"&RES\d", "@r11+", WIDE.replace("mov &RES0", "mov #RES0, r11\nmov &RES0"))
    told = story_of(own(text, chip=F5529).run(A >> 32, B >> 32).internals.call)
    pairs = zip(told.replay.writes, told.meanings, strict=True)
    assert {m.label for w, m in pairs if w.cell == 11 and w.step >= 0} == {"→ multiplier"}
