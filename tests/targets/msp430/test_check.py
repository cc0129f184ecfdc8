"""The check on the MSP430: right kernels pass, and each classic mistake is found and named."""

import pytest
from small_msp430 import COLUMNS, F5529, ROWS, WIDE, own
from support import case

from avrkit.verify.check.verdicts import examine

# z := a - b, modulo 2^32.
SUBTRACT = """\
mov @r13+, r15
mov @r13, r11
setc
subc @r14+, r15
subc @r14, r11
mov r15, 0(r12)
mov r11, 2(r12)
ret
"""
KERNELS = {"rows": ROWS, "columns": COLUMNS, "wide": WIDE, "subtract": SUBTRACT}


def problems(name, *edits):
    text = KERNELS[name]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new.replace(" $ ", "\n"), 1)
    if name == "subtract":
        kernel = own(text, lambda a, b: (a - b) % 2**32, result_bits=32)
    else:
        kernel = own(text, chip=F5529) if name == "wide" else own(text)
    found = examine(kernel.internals.routine, effort=0.05).problems
    return {topic: " ".join(sentences) for topic, sentences in found.items() if sentences}


RIGHT = [
    *((name,) for name in KERNELS),
    ("rows", "push r10", "push sr $ dint $ nop $ push r10", "ret", "pop sr $ ret"),
    ("rows", "mov r15, 6(r12)", "mov.b r15, 6(r12) $ swpb r15 $ mov.b r15, 7(r12)"),
    ("rows", "push r10", "xor r11, r11 $ sub r15, r15 $ add r11, r15 $ add r15, r12 $ push r10"),
]


@pytest.mark.parametrize("edits", [case(x, is_quick=x == ("rows",)) for x in RIGHT], ids=str)
def test_a_right_kernel_passes(edits):
    assert problems(*edits) == {}


OLD_CONVENTION = (
    "mov @r13, &MPY\n",
    "mov r15, r12 $ xor r13, r14 $ xor r14, r13 $ xor r13, r14 $ mov @r13, &MPY $ ",
)
# The kernel and its edits, the verdict that fails, and some of its words.
WRONG = [
    (("columns", "mov &SUMEXT, r15", "clr r15"), "result", "nothing reads the carry from SUMEXT"),
    (("rows", "adc r15 ; third", "jnc 1f $ inc r15 $ 1:"), "constant_time", "`jnc 1f` depends on"),
    (("columns", "&MPY", "&MAC"), "unset", "reads RESLO, which the kernel has not set"),
    (("rows", "push r10", "", "pop r10", ""), "convention", "r10 belongs to the caller"),
    (("wide", "mov &RES0, 0(r12)", "mov &RES3, 0(r12)"), "result", "cell:6: `mov &RES3, 0(r12)` r"),
    (("rows", "addc &RESHI", "add &RESHI"), "result", "drops the carry of `add &RESLO, r10`"),
    (("rows", "add &RESLO", "addc &RESLO"), "unset", "reads the C flag"),
    (("rows", "adc r15 ; third", "nop"), "result", "no instruction takes it up"),
    (
        ("rows", "mov @r14, &OP2\nmov &RESHI, r15", "mov @r14, &OP2 $ mov &RESHI, r15 $ incd r14"),
        "result",
        "even `inc` and `dec`",
    ),
    (("rows", "&MPY", "&MPYS"), "result", "takes the factors as signed"),
    (("rows", "mov @r13, &MPY", "mov @r13, &MAC"), "result", "MPY replaces it"),
    (("columns", "@r13+, &MAC", "@r13+, &MPY"), "result", "MAC adds to it"),
    (("rows", "mov &RESLO, 0", "mov &RESHI, 0"), "result", "high word. Read RESLO here"),
    (("rows", "@r13+", "@r13"), "result", "@r13+ moves it on"),
    (("rows", "mov r15, 6", "mov.b r15, 6"), "result", "Leave out the `.b`"),
    (("rows", "mov r10, 2(r12)", "mov r14, r10 $ mov r14, 2(r12)"), "result", "wrong way round"),
    (("subtract", "subc @r14, r11", "jnc 1f $ dec r11 $ 1: sub @r14, r11"), "result", "Use `jc`"),
    (("subtract", "setc", "clrc"), "result", "Use `setc`"),
    (("columns", *OLD_CONVENTION), "memory", "as the old mspgcc passed them"),
    (
        ("rows", "ret", "mov r15, r11 $ and #2, r11 $ add r12, r11 $ tst 0(r11) $ ret"),
        "constant_time",
        "the address",
    ),
    (("rows", "push r10", "dint $ push r10"), "convention", "returns with interrupts off"),
    (("rows", "push r10", "dint $ push r10", "ret", "eint $ ret"), "convention", "enables interr"),
    (
        ("rows", "mov r10, 2(r12)", "push r10 $ incd sp $ decd sp $ pop 2(r12)"),
        "memory",
        "below SP",
    ),
    (("rows", "mov r10, 2(r12)", "mov r10, 1(r12)"), "memory", "odd address"),
    (("rows", "ret", "1: jmp 1b"), "cycles", "never ends"),
]


@pytest.mark.parametrize(
    ("edits", "topic", "words"),
    [case(*each, is_quick=k < 3) for k, each in enumerate(WRONG)],
    ids=[words for _, _, words in WRONG],
)
def test_a_mistake_is_named(edits, topic, words):
    assert words in problems(*edits)[topic]
