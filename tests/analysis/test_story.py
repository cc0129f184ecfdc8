"""The replay against simavr's own state, and the labels against the values that they name."""

import re

import pytest
from support import altered, assemble, load

import avrkit
from avrkit.api.explorer.stories import FIRST_STEPS, story_of, story_to_fault
from avrkit.targets.avr.decode import decode
from avrkit.targets.avr.glosses import gloss
from avrkit.targets.avr.instructions import OPS
from avrkit.targets.avr.toolchain.macro_lines import macro_lines

KERNELS = [("c_schoolbook", 32), ("karatsuba", 96), ("mont_hsps", 64), ("opf_inv", 64)]


def told(name, bits):
    call = load(name, bits).internals.sample
    return call, story_of(call)


def labelled(found, pattern):
    for write, meaning in zip(found.replay.writes, found.meanings, strict=True):
        if match := re.fullmatch(pattern, meaning.label):
            yield write, *match.groups()


@pytest.mark.parametrize(("name", "bits"), KERNELS)
def test_the_writes_rebuild_what_simavr_holds_when_stopped(name, bits):
    call, found = told(name, bits)
    for steps in (len(call.trace) * k // 7 for k in range(1, 8)):
        data = bytearray(call.start.data)
        for write in found.replay.writes:
            if write.step < steps:
                data[write.cell] = write.limb
        held = call.routine.first_steps(call.operands, call.caller, steps)[1].state.data
        assert (data[:32], data[0x100:]) == (held[:32], held[0x100:])


@pytest.mark.parametrize(("name", "bits"), [*KERNELS[:3], ("opf_mul", 160), ("sqr_rps", 64)])
def test_a_named_byte_has_the_value_of_its_name(name, bits):
    call, found = told(name, bits)
    contract = call.routine.contract
    numbers = dict(zip("ab", call.operands, strict=False))
    if contract.modulus:
        numbers |= {"p": contract.modulus, "q": contract.quotient(call.operands)}

    def byte(number, index):
        return numbers[number] >> 8 * int(index) & 0xFF

    factors = list(labelled(found, r"([abpq])\[(\d+)\]"))
    assert {number for _, number, _ in factors} >= numbers.keys() - {"p"}
    assert all(write.limb == byte(*place) for write, *place in factors)
    halves = list(labelled(found, r"(lo|hi) (\w)\[(\d+)\]·(\w)\[(\d+)\]"))
    assert len(halves) >= 32
    for write, half, x, i, y, j in halves:
        assert write.limb == (byte(x, i) * byte(y, j)).to_bytes(2, "little")[half == "hi"]


@pytest.mark.parametrize("name", ["operand_scanning", "karatsuba", "sqr_sliding_block", "rps"])
def test_the_last_byte_stored_in_each_column_is_named_for_it(name):
    call, found = told(name, 96)
    pairs = zip(found.replay.writes, found.meanings, strict=True)
    final = {write.cell: meaning.label for write, meaning in pairs}
    labels = [final[address] for address in call.layout.buffers["z"]]
    assert labels[1:] == [f"column {k}" for k in range(1, 24)]


def test_karatsubas_differences_are_named():
    call, found = told("karatsuba", 64)
    high, low = divmod(call.operands[0], 2**32)
    named = {int(k): write.limb for write, k in labelled(found, r"Δa\[(\d)\]")}
    assert bytes(named[k] for k in range(4)) == abs(high - low).to_bytes(4, "little")


def test_a_fault_is_told_up_to_its_instruction():
    found = story_to_fault(altered("st Z+, r25", "std Z+9, r25"), (3, 5))
    assert found.events.program.quote(found.events.pc[-1]) == "st Z+, r24"
    assert [each.place for each in found.products.labelled] == [(0, 0), (1, 1), (1, 0), (0, 1)]
    endless = story_to_fault(assemble("1: rjmp 1b"), (0, 0))
    assert (len(endless.events), endless.fault) == (FIRST_STEPS, None)


@pytest.mark.parametrize(
    ("text", "blamed", "has_run"),
    [
        ("st X, r1 $ ret", "st X, r1", False),
        ("ldi r24, 0 $ ldi r25, 64 $ 1: sbiw r24, 1 $ brne 1b $ st X, r1 $ ret", "st X, r1", False),
        ("ldi r31, 0x70 $ ijmp", "ijmp", True),
    ],
)
def test_the_instruction_to_blame_is_found_early_or_late(text, blamed, has_run):
    routine = assemble(f"clr r26 $ clr r27 $ {text}")
    fault = story_to_fault(routine, (0, 0)).fault
    assert (str(routine.program.instruction(fault.pc)), fault.has_run) == (blamed, has_run)


def test_every_instruction_has_a_gloss():
    words = (int(re.sub("[^01]", "0", op.pattern.replace(" ", "")), 2) for op in OPS)
    assert all(gloss(decode(word)) for word in words)
    program = assemble("movw r30, r24 $ ld r2, -X $ std Y+3, r4 $ brne . $ clr r5").program
    assert [gloss(program.instruction(pc)) for pc in program.code[-5:]] == [
        "r31:r30 ← r25:r24",
        "X moves down, then r2 ← the byte at X",
        "the byte at Y + 3 ← r4",
        "jump if flag Z is clear",
        "r5 ← 0, keeping C",
    ]


@pytest.mark.parametrize("name", ["rps", "mont_hfips", "opf_mul"])
def test_a_rolled_kernels_multiplications_lead_to_their_lines_within_macros(name):
    kernel = load(name, 160)
    inner = macro_lines(kernel.internals.routine.program, kernel.internals.source)
    code = kernel.internals.sample.trace.code
    places = [inner[pc].split(":") for pc in code if code[pc].mnemonic == "mul"]
    texts = [
        kernel.internals.source.written[file].split("\n")[int(line) - 1] for file, line in places
    ]
    assert len(texts) >= 16
    assert all(re.search(r"\bmul ", text) for text in texts)


def test_lines_within_macros_are_not_taken_from_other_code():
    assert (
        macro_lines(
            load("opf_mul", 160).internals.routine.program, load("rps", 160).internals.source
        )
        == {}
    )


def test_ones_own_macros_are_entered_too():
    kernel = avrkit.build(".macro twice\nnop\nnop\n.endm\n.global f\nf: twice\nret", bits=16)
    inner = macro_lines(kernel.internals.routine.program, kernel.internals.source)
    assert list(inner.values()) == ["cell:2", "cell:3", "cell:7"]
