"""What LLVM's assembler gets wrong is rewritten or refused, and all else keeps its meaning."""

from itertools import product

import pytest

from avrkit.errors import BuildError
from avrkit.host import programs
from avrkit.host.llvm import llvm
from avrkit.machine.elf import Elf
from avrkit.sources.syntax import read_lines
from avrkit.targets.msp430.chips import MSP430F1611, MSP430F5529
from avrkit.targets.msp430.instructions import OPS, Form, Instruction, Mode, Operand, encode
from avrkit.targets.msp430.toolchain.build import build
from avrkit.targets.msp430.toolchain.expansion import Refused
from avrkit.targets.msp430.toolchain.lowering import lowered


def code_of(text, chip=MSP430F5529):
    program = build({"k.s": text}, chip)
    return program.words[program.code.start : program.code.stop].tolist()


def meaning_of(text):
    """Each instruction's disassembly."""
    rows = build({"k.s": text}, MSP430F5529).disassembly().splitlines()
    return [row.partition(";")[0].strip() for row in rows if row.startswith(" ")]


def every_form():
    targets = [Operand(Mode.REGISTER, 9), Operand(Mode.ABSOLUTE, value=0x2400)]
    targets += [Operand(Mode.INDEXED, n, offset) for n in (1, 7) for offset in (0, 6, 0xFFFE)]
    pointed = [Operand(mode, n) for mode in (Mode.INDIRECT, Mode.INCREMENT) for n in (1, 5)]
    numbers = [Operand(Mode.CONSTANT, value=value) for value in (0, 1, 2, 4, 8, 0xFFFF)]
    sources = [*targets, *pointed, *numbers, Operand(Mode.IMMEDIATE, value=77)]
    branches = [each for each in sources if each not in numbers]  # No code lies at those.
    for op, is_byte in product(OPS, (False, True)):
        if is_byte and (op.is_extended or op.mnemonic in ("swpb", "sxt", "call")):
            continue
        if op.form is Form.DOUBLE:
            yield from (Instruction(op, *pair, is_byte) for pair in product(sources, targets))
        elif op.form is Form.SINGLE:
            yield from (Instruction(op, None, each, is_byte) for each in (*targets, *pointed))
        elif op.form is Form.STACK:
            given = branches if op.mnemonic == "call" else sources
            yield from (Instruction(op, each, None, is_byte) for each in given)
        elif op.is_extended:
            yield from (Instruction(op, None, targets[0], count=n) for n in (1, 2, 3, 4))
        if op.mnemonic == "mov" and not is_byte:
            yield from (Instruction(op, each, Operand(Mode.REGISTER, 0)) for each in branches)


@pytest.mark.parametrize("step", [7, pytest.param(1, marks=pytest.mark.exhaustive)])
def test_every_form_assembles_to_the_words_of_the_table(step):
    forms = list(every_form())[::step]
    words = iter(code_of("".join(f"{each}\n" for each in forms)))
    for each in forms:
        assert [next(words) for _ in range(each.words)] == encode(each), str(each)
    assert not list(words)


def test_llvm_alone_drops_an_instruction_that_the_guard_keeps(tmp_path):
    text = "mov (2*3)(r4), r5\nret\n"
    (tmp_path / "k.s").write_text(text)
    done = programs.run([llvm().clang, "--target=msp430", "-c", "k.s"], tmp_path, llvm().env)
    guarded = code_of(text)
    assert guarded == [0x4415, 6, 0x4130]
    if not done.returncode:  # A later LLVM may refuse it, or get it right.
        alone = Elf((tmp_path / "k.o").read_bytes()).section(".text")
        assert len(alone) in (2, 2 * len(guarded))


def test_what_llvm_lacks_or_miscounts_means_what_it_says():
    meant = {
        "mov @r4+, &OP2": "mov @r4+, &OP2",
        "mov @r4+, (1+1)(r5)": "mov @r4+, 2(r5)",
        "mov (LATER)(r4), r5": "mov 8(r4), r5",
        "mov r4, @r5": "mov r4, 0(r5)",
        "pop 2(r4)": "pop 2(r4)",
        "push &RESLO": "push &RESLO",
        "br @r4": "br @r4",
        "MOV.W #0134h, R4": "mov #0x134, r4",
        "mov r4, MPY": "mov r4, &MPY",
        "mov #(1<<4)|3, r4": "mov #19, r4",
        "bic #~0x8000, r4": "bic #0x7fff, r4",
        "pushm.w #2, r10": "pushm #2, r10",
    }
    assert meaning_of("\n".join([*meant, ".set LATER, 8\n"])) == list(meant.values())
    constants = "mov #0xffff, r4\nmov.b #0xff, r4\nadd #LATER, r4\n.set LATER, 4\n"
    assert code_of(constants) == [0x4334, 0x4374, 0x5224]  # No word follows any of them.
    assert code_of("jmp $+4\nnop\njmp $-4\n") == [0x3C01, 0x4303, 0x3FFD]


def test_macros_repeats_and_conditions_are_expanded_before_the_guards():
    text = """
        .macro put from, to=2
        mov @\\from+, (\\to)(r12)
        .endm
        .set k, 0
        .rept 2
        put r13, 2*k
        .set k, k + 1
        .endr
        .irp r, r4, r5
        .ifc \\r, r4
        put \\r
        .else
        clr \\r
        .endif
        .endr
    """
    assert meaning_of(text) == [
        "mov @r13+, 0(r12)",
        "mov @r13+, 2(r12)",
        "mov @r4+, 2(r12)",
        "clr r5",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("jmp 4", "Give it a label"),
        ("mov 5, r4", "Write #5 for the number, or &5"),
        ("mov #0x12345, r4", "does not fit 16 bits"),
        ("mov.b #256, r4", "does not fit 8 bits"),
        ("mov 70000(r4), r5", "does not fit an address"),
        (".word 65536", "does not fit 16 bits"),
        ("mov 2(r3), r4", "does not read through r3"),
        ("mov #010, r4", "octal"),
        ("call helper", "Write `call #helper`"),
        ("mov r4, #5", "the source comes first"),
        ("mov r4, @r5+", "Only a source can be @r5+"),
        ("mov r16, r4", "no register r16"),
        ("mov [r13], r4", "The forms of an operand are"),
        ("mov r4 r5", "a source, a comma"),
        ("mul r4, r5", "move one factor to &MPY"),
        ("adcc r4, r5", "Did you mean a"),
        ("swpb.b r4", "There is no swpb.b"),
        ("pushm #2, r10", "--chip msp430f5529"),
        ("calla #f", "20-bit"),
        (".org 0xF800", "no fixed address"),
        ("mov #$10, r4", "write 0x10"),
        ('mov "5", r4', "write `#(x)`"),
        ('.sect ".reset"', "A kernel is a function"),
        (".fnord", "does not know the directive"),
        (".rept 2", "Close it with .endr"),
        (".if UNKNOWN\n.endif", "is not known here"),
        (".macro m\nm\n.endm\nm", "without end"),
        ("mov #1/0, r4", "divides by zero"),
    ],
)
def test_what_it_would_get_wrong_is_refused_with_a_remedy(text, words):
    with pytest.raises(Refused) as caught:
        lowered(read_lines(f"nop\n{text}\n", "k.S", has_immediates=True), MSP430F1611)
    ((line, message),) = caught.value.args
    assert line.number > 1
    assert words in message


def test_our_own_kernels_pass_the_same_guards():
    with pytest.raises(BuildError, match=r"k\.s:2: error: #70000 does not fit"):
        code_of("nop\nmov #70000, r4\n")
