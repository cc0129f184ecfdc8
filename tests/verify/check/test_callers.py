"""Kernels that are right for one caller and wrong for another: the check and the prover agree."""

import pytest
from support import case, edited, problems

import avrkit
from avrkit.verify.check.proving import try_proof
from avrkit.verify.check.verdicts import examine
from avrkit.verify.proof.budget import Budget

STORES = "st Z+, r18\nst Z+, r19\nst Z+, r24\nst Z+, r25\n"
ACCUMULATOR = """#include <stdint.h>
static uint32_t total;
void mul(uint32_t *z, const uint16_t *a, const uint16_t *b) {{ {} }}"""
# Y becomes a frame of four bytes, and the last byte of z passes through it.
FRAME = "push r28\npush r29\nin r28, 0x3d\nin r29, 0x3e\n{}\nstd Y+1, r25\nldd r25, Y+1\n{}\n"
GUARDED = "in r0, 0x3f\ncli\nout 0x3e, r29\nout 0x3f, r0\nout 0x3d, r28"


def framed(opening, closing):
    return edited(STORES, FRAME.format(opening, closing) + "pop r29\npop r28\n" + STORES)


def with_sp(setting):
    return framed(f"sbiw r28, 4\n{setting}", f"adiw r28, 4\n{setting}")


def before_stores(code):
    return edited(STORES, code.replace("/", "\n") + "\n" + STORES)


def at_start(code, *changes):
    return code.replace("/", "\n") + "\n" + edited(*changes)


def read_back(before="", after=""):
    """Pops r25, lowers SP over it again, and pops it once more."""
    lower = f"push r28/push r29/{before}/push r25/pop r0/in r28, 0x3d/in r29, 0x3e/sbiw r28, 1"
    return before_stores(f"{lower}/{GUARDED}/pop r25/{after}/pop r29/pop r28")


BROKEN = {
    "a pointer's low byte alone is moved": (
        edited("st Z+, r19", "st Z, r19\ninc r30"),
        "memory",
        "but not with the buffers elsewhere. They may lie anywhere",
    ),
    "pointers are compared by their low bytes": (
        at_start("cpse r20, r22/rjmp 1f/movw r20, r22/1:"),
        "result",
        "or whole pages apart",
    ),
    "pointers are compared by their high bytes": (
        at_start("cpse r21, r23/rjmp 1f/movw r20, r22/1:"),
        "result",
        "The first wrong byte is z[0]",
    ),
    "a short cut for squares loses a carry": (
        at_start(
            "clt/cp r20, r22/cpc r21, r23/brne 1f/set/1:",
            "adc r25, r27 ; second",
            "brts 2f\nadc r25, r27\n2:",
        ),
        "result",
        "Two operands may be the same buffer",
    ),
    "the frame moves SPL alone": (
        framed("subi r28, 4\nout 0x3d, r28", "subi r28, -4\nout 0x3d, r28"),
        "memory",
        "The stack may cross a 256-byte page",
    ),
    "it is wrong at one depth of the stack": (
        before_stores("in r26, 0x3d/cpi r26, 0x9b/brne 1f/inc r25/1:"),
        "result",
        "the low byte of SP starts as 0x9b",
    ),
    "it is wrong with interrupts off": (
        before_stores("brie 1f/inc r25/1:"),
        "result",
        "when the caller has disabled interrupts",
    ),
    "a static sum is never cleared": (
        ACCUMULATOR.format("*z = total += (uint32_t)*a * *b;"),
        "result",
        "after an earlier call, but not as the first",
    ),
    "the first call is wrong, and no other": (
        ACCUMULATOR.format("*z = (uint32_t)*a * *b + !total; total = 1;"),
        "result",
        "The first wrong byte is z[0]",
    ),
    "a count of calls overflows": (
        ACCUMULATOR.format("*z = (uint32_t)*a * *b + (++total >> 8);"),
        "result",
        "after an earlier call",
    ),
    "it branches on the last call's secret": (
        ".lcomm last, 1\n" + before_stores("lds r0, last/sts last, r25/sbrc r0, 0/nop"),
        "constant_time",
        "after an earlier call",
    ),
    "it branches on a secret when a is b": (
        at_start(
            "cp r20, r22/cpc r21, r23/in r26, 0x3f",
            "clr r27",
            "sbrc r26, 1\nsbrc r22, 0\nnop\nclr r27",
        ),
        "constant_time",
        "Two operands may be the same buffer",
    ),
    "it branches on a secret when interrupts are off": (
        before_stores("brie 1f/sbrc r25, 0/nop/1:"),
        "constant_time",
        "when the caller has disabled interrupts",
    ),
    "it branches on junk when z crosses a page": (
        before_stores("cpi r30, 0xfe/brlo 1f/sbrc r26, 0/nop/1:"),
        "unset",
        "`sbrc r26, 0` reads r26",
    ),
    "SP is set with interrupts on": (
        with_sp("out 0x3e, r29\nout 0x3d, r28"),
        "convention",
        "`out 0x3e, r29` at cell:26 sets half of SP",
    ),
    "SP is set low half first with interrupts on": (
        with_sp("out 0x3d, r28\nout 0x3e, r29"),
        "convention",
        "sets half of SP",
    ),
    "SREG is restored one instruction too early": (
        with_sp(GUARDED.replace("out 0x3d", "nop\nout 0x3d")),
        "convention",
        "just one more instruction is safe",
    ),
    "it ends with sei": (before_stores("cli/sei"), "convention", "enables interrupts"),
    "it enables interrupts for a moment": (
        before_stores("in r0, 0x3f/sei/nop/out 0x3f, r0"),
        "convention",
        "`sei` at cell:22 enables interrupts",
    ),
    "a byte is read back from below SP": (read_back(), "memory", "has lain below SP"),
}

RIGHT = {
    "SPH first": with_sp(GUARDED),
    "SPL first": with_sp("in r0, 0x3f\ncli\nout 0x3d, r28\nout 0x3f, r0\nout 0x3e, r29"),
    "SREG last": with_sp("in r0, 0x3f\ncli\nout 0x3d, r28\nnop\nout 0x3e, r29\nout 0x3f, r0"),
    "a frame of 256 bytes": framed("dec r29\nout 0x3e, r29", "inc r29\nout 0x3e, r29"),
    "a frame made by calls": before_stores("rcall .+0/push r25/pop r25/pop r0/pop r0"),
    "a byte below SP, with interrupts off": read_back("in r26, 0x3f/cli", "out 0x3f, r26"),
    "a skip on the saved I flag": before_stores("in r26, 0x3f/cli/sbrc r26, 7/sei"),
    "a branch on the saved I flag": before_stores("in r26, 0x3f/cli/andi r26, 128/breq 1f/sei/1:"),
    "a static sum that is cleared": ACCUMULATOR.format(
        "volatile uint32_t *t = &total; *t = (uint32_t)*a * *b; *z = *t;"
    ),
}


@pytest.mark.parametrize(("source", "topic", "complaint"), BROKEN.values(), ids=BROKEN)
def test_it_fails_for_some_caller(source, topic, complaint):
    found = problems(source, effort=0.4)
    assert list(found) == [topic]
    assert complaint in found[topic]


@pytest.mark.parametrize(
    "name",
    [case(name, is_quick=k % 4 == 0) for k, name in enumerate(BROKEN)],
)
def test_the_prover_refutes_what_the_check_fails(name):
    source, topic, complaint = BROKEN[name]
    proof = avrkit.build(source, "mul", 16).prove()
    assert proof.status == ("unknown" if topic == "constant_time" else "refuted")
    assert complaint in str(proof)


@pytest.mark.parametrize("name", BROKEN)
def test_the_proof_itself_stops_at_each(name):
    call = avrkit.build(BROKEN[name][0], "mul", 16).internals.sample
    assert try_proof(call.routine, call, Budget(100_000)).obligation


@pytest.mark.parametrize("name", RIGHT)
def test_it_passes_and_is_proved(name):
    routine = avrkit.build(RIGHT[name], "mul", 16).internals.routine
    findings = examine(routine, effort=0.3)
    assert findings.proof, findings.problems


@pytest.mark.parametrize("name", RIGHT)
def test_it_passes_without_a_proof(name):
    assert problems(RIGHT[name], lambda a, b: a * b) == {}


@pytest.mark.parametrize("array", [3400, 3700])
def test_a_kernel_that_fills_ram_is_not_blamed_for_a_crowded_caller(array):
    deep = "ldi r26, 100/1: push r0/dec r26/brne 1b/ldi r26, 100/2: pop r0/dec r26/brne 2b"
    assert problems(f".lcomm table, {array}\n{before_stores(deep)}") == {}


@pytest.mark.parametrize(("bits", "is_passed"), [(16, False), (24, False), (32, True), (64, True)])
def test_words_is_passed_only_for_whole_words(bits, is_passed):
    """The kernel adds `words`, less what that should be, to the pointer z."""
    start = f"product_scanning: subi r18, {bits // 32} $ add r24, r18 $ adc r25, r1"
    source = avrkit.load("product_scanning", bits).assembly.replace("product_scanning:", start)
    kernel = avrkit.build(source, "mul", bits)
    assert kernel.prove().status == ("proved" if is_passed else "refuted")
