"""What mspdebug cannot confirm: the MSP430X, the multiplier of 32 bits, and the guard."""

import re
from itertools import product
from random import Random

import pytest
from small_msp430 import WIDE, assemble, of_words
from support import CHECKOUT, case

from avrkit import KernelFault
from avrkit.targets.msp430.chips import MSP430F1611, MSP430F5529
from avrkit.targets.msp430.instructions import _CYCLES, RESULT_CYCLES, Mode, decode, encode
from avrkit.targets.msp430.routine import Msp430Routine

A, B = 0x89AB_CDEF, 0xFEDC_BA98


def run(text, chip=MSP430F5529, operands=(A, B)):
    return assemble(text.replace(" $ ", "\n") + "\nret", chip).call(operands)


def one_of(texts, text, chip):
    """With its last line. All the texts are built at once, as functions, which is quicker."""
    whole = "".join(f"f{k}: {each} $ ret $ " for k, each in enumerate(texts)).replace(" $ ", "\n")
    base, k = assemble(whole, chip), texts.index(text)
    line = sum(each.count("$") + 2 for each in texts[: k + 1])
    return Msp430Routine(base.program, f"f{k}", base.contract), line


def register(call, number):
    return call.layout.chip.limbs(call.outcome.state.data)[number]


def test_encoding_undoes_decoding():
    for word in range(0, 1 << 16, 23):
        words = [word, 0x1234, 0xFEDC]
        if found := decode(words, 0x4400):
            assert encode(found, 0x4400) == words[: found.words]


def test_the_msp430x_has_the_cycles_of_its_manual():
    """SLAU445, Tables 4-8 to 4-10 and 4-17, typed here apart from the instruction table."""
    timed = {
        "mov r13, r15": 1,
        "mov @r13, r15": 2,
        "mov r15, 0(r12)": 3,
        "add r15, 0(r12)": 4,
        "cmp #1, 0(r12)": 3,
        "mov @r13+, 2(r12)": 4,
        "bit #77, 2(r12)": 4,
        "xor 2(r14), 2(r12)": 6,
        "mov 2(r14), 2(r12)": 5,
        "rra 2(r12)": 4,
        "push @r13": 3,
        "push #77": 3,
        "push 2(r14)": 4,
        "pushm #3, r10": 5,
        "popm #3, r10": 5,
        "add #6, sp": 2,
        "rlam #3, r15": 3,
        "call #1f": 4,
    }
    trace = run("\n".join(timed) + "\nbr #2f\n1: ret\n2:").trace
    assert trace.cycles.tolist() == [*timed.values(), 4, 3, 4]


def test_pushm_and_popm_keep_the_highest_register_deepest():
    setup = "mov #1, r13 $ mov #2, r14 $ mov #3, r15"
    call = run(f"{setup} $ pushm #3, r15 $ mov @sp, r11 $ pop r12 $ popm #2, r14")
    assert [register(call, n) for n in range(11, 16)] == [1, 1, 2, 3, 3]


SHIFTS = {"rlam": "rla", "rram": "rra", "rrcm": "rrc", "rrum": "clrc $ rrc"}


@pytest.mark.parametrize(
    ("many", "one"),
    [case(*pair, is_quick=pair[0] == "rrcm") for pair in SHIFTS.items()],
)
def test_a_shift_by_several_bits_is_as_many_shifts_by_one(many, one):
    def text(shift):
        step = (
            "mov @r13, r15 $ bit #1, 0(r14) $ {} $ mov sr, r11 $ and #7, r11 $ push r15 $ push r11"
        )
        return " $ ".join(step.format(shift(n)) for n in range(1, 5)) + " $ add #16, sp"

    together, apart = (
        text(lambda n: f"{many} #{n}, r15"),
        text(lambda n: f"{one} r15 $ " * n + "nop"),
    )
    for operands in product((0, 1, 0x8000, 0xFFFF, 0x1234, 0xA5C8), (0, 1)):
        calls = [run(each, operands=operands) for each in (together, apart)]
        top = calls[0].layout.stack.stop
        assert len({call.outcome.state.data[top - 16 : top] for call in calls}) == 1


def test_a_byte_on_the_stack_takes_a_word_and_leaves_its_other_half():
    call = run("push #0x1234 $ pop r15 $ push.b @r13 $ mov @sp, r15 $ pop.b r11", MSP430F1611)
    assert (register(call, 15), register(call, 11), call.stack_bytes) == (0x12EF, 0xEF, 2)


@pytest.mark.parametrize(
    "mode", ["MAC", *(case(mode, is_quick=False) for mode in ("MPY", "MPYS", "MACS"))]
)
def test_wide_products_are_those_of_the_integers(mode):
    random, wait = Random(0), "nop $ " * 8
    for x_bits, y_bits in ((32, 32), (32, 16), (16, 32)):
        first = (
            f"mov @r13+, &{mode}32L $ mov @r13, &{mode}32H" if x_bits > 16 else f"mov @r13, &{mode}"
        )
        second = "mov @r14+, &OP2L $ mov @r14, &OP2H" if y_bits > 16 else "mov @r14, &OP2"
        preset = " $ ".join(f"mov #0xfedc, &RES{k}" for k in range(4))
        store = " $ ".join(f"mov &RES{k}, {2 * k}(r12)" for k in range(4))
        text = f"{preset} $ {first} $ {second} $ {wait}{store} $ mov &SUMEXT, r15"
        for _ in range(40):
            a, b = (random.choice((random.getrandbits(32), 2**32 - 1, 0x8000_8000)) for _ in "ab")
            x, y = a % 2**x_bits, b % 2**y_bits
            if mode.endswith("S"):
                x, y = x - (x >> x_bits - 1 << x_bits), y - (y >> y_bits - 1 << y_bits)
            total = x * y + 0xFEDC_FEDC_FEDC_FEDC * mode.startswith("MAC")
            extension = (total >> 63 & 1) * 0xFFFF if mode.endswith("S") else total >> 64
            call = run(text, operands=(a, b))
            assert (call.result, register(call, 15)) == (total % 2**64, extension)


def test_a_write_waits_for_the_product_if_it_is_asked_to():
    start = "mov @r13, &MPY32L $ mov @r13, &MPY32H $ mov @r14, &OP2L $ mov @r14, &OP2H"
    call = run(f"mov #MPYDLYWRTEN, &MPY32CTL0 $ {start} $ mov r15, &MPY")
    assert call.trace.cycles.tolist()[-2] == 7  # 11 after OP2L, of which OP2H took 4.
    assert call.events.clock[-1] == call.cycles


NARROW = "mov #RESLO, r15 $ mov @r13, &MPY $ mov @r14, &OP2"
BROAD = " $ ".join(WIDE.splitlines()[:4])


FAULTS = [
    (MSP430F1611, f"{NARROW} $ mov @r15, r11", "too_early", "reads RESLO 1 cycle before"),
    (MSP430F1611, f"{NARROW} $ add @r15+, r11", "too_early", "or read it as &RESLO"),
    (MSP430F5529, f"{BROAD} $ mov &RES3, r11", "too_early", "reads RES3 4 cycles before"),
    (MSP430F5529, f"{BROAD} $ mov r11, &MPY", "too_early", "would spoil its product"),
    (MSP430F5529, "mov r4, &OP2L $ mov &RES0, r11", "too_early", "Write OP2H first"),
    (MSP430F5529, "mov r4, &OP2H", "undefined", "Write OP2L first"),
    (MSP430F5529, f"{NARROW} $ mov &RES2, r11", "mixed_widths", "16 by 16 bits"),
    (MSP430F5529, f"{NARROW} $ mov r4, &MAC $ mov r4, &OP2L", "mixed_widths", "one width"),
    (MSP430F5529, "mov #4, &MPY32CTL0", "undefined", "not modelled"),
    (MSP430F1611, "mov.b @r13, &MPY", "undefined", "one byte of MPY"),
    (MSP430F1611, "clr &SUMEXT", "undefined", "can only be read"),
    (MSP430F1611, "mov r4, &0x4c0", "bad_store", "MPY on the MSP430F5529"),
    (MSP430F1611, "mov &0x120, r15", "io", "among the peripherals"),
    (MSP430F1611, "mov 1(r13), r15", "odd_address", "word i of a buffer lies at 2*i"),
    (MSP430F1611, "dec sp", "odd_address", "whole words"),
    (MSP430F1611, "mov 4(r13), r15", "bad_load", "outside a's 4 bytes"),
    (MSP430F1611, "clr 0(r13)", "bad_store", "a[0]"),
    (MSP430F1611, "clr -2(sp)", "bad_store", "SP"),
    (MSP430F1611, "mov &0xf000, r15", "bad_flash_load", "outside the program"),
    (MSP430F1611, "pop r15", "stack_underflow", "the caller's stack"),
    (MSP430F1611, "sub #0x3000, sp", "stack_overflow", "too large a frame"),
    (MSP430F1611, "bis #16, sr", "system", "stops a clock"),
    (MSP430F1611, "br #0xe000", "outside_code", "outside"),
]


@pytest.mark.parametrize(("chip", "text", "reason", "words"), FAULTS)
def test_the_guard_names_the_line_and_a_remedy(chip, text, reason, words):
    routine, line = one_of([each[1] for each in FAULTS if each[0] is chip], text, chip)
    with pytest.raises(KernelFault) as caught:
        routine.call((A, B))
    assert caught.value.reason == reason
    assert str(caught.value).startswith(f"f.S:{line}: `{text.split(' $ ')[-1]}` ")
    assert words in str(caught.value)


def test_a_product_may_be_read_as_soon_as_it_is_there():
    readers = ("nop $ mov @r15, r4", "mov &RESLO, r5", "mov 0(r15), r6")
    call = run(" $ ".join(f"{NARROW} $ {reader}" for reader in readers), MSP430F1611)
    assert {register(call, n) for n in (4, 5, 6)} == {A * B & 0xFFFF}
    assert assemble(WIDE, MSP430F5529).call((A, B)).result == A * B


@pytest.mark.parametrize(
    ("chip", "word", "words"),
    [
        (MSP430F1611, 0x152A, "only the MSP430X has"),
        (MSP430F1611, 0xA405, "dadd"),
        (MSP430F1611, 0x1300, "reti"),
        (MSP430F5529, 0x1840, "20 bits"),
    ],
)
def test_what_is_not_modelled_is_refused(chip, word, words):
    with pytest.raises(KernelFault, match=words):
        of_words([word, 0x4130], chip).call((A, B))


def test_the_manual_has_the_cycles_of_the_table():
    page = (CHECKOUT / "docs/msp430.md").read_text(encoding="utf-8")

    def rows(heading):
        table = page[page.index(heading) :].split("\n\n")[0].splitlines()[2:]
        return [[re.findall(r"\d+", cell) for cell in row.split("|")[2:-1]] for row in table]

    modes = (Mode.REGISTER, Mode.INDIRECT, Mode.INCREMENT, Mode.IMMEDIATE, Mode.INDEXED)
    for mode, row in zip((*modes, Mode.ABSOLUTE), rows("| source |"), strict=True):
        for cell, pair in zip(row, zip(*_CYCLES[mode], strict=True), strict=True):
            assert cell in ([], [str(n) for n in dict.fromkeys(pair)])
    for delays, row in zip(RESULT_CYCLES.values(), rows("| bits of the factors |"), strict=True):
        for cell, pair in zip(row, zip(*delays, strict=True), strict=True):
            assert cell in ([], [str(n) for n in pair if n])
