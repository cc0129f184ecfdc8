"""A user's files for the MSP430: assembly in three dialects, C, several files, and mistakes."""

import random

import pytest
from msp430_sources import F1611, F5529, MUL16, build, multiplies, refusal
from support import SMALL_MUL, case

import avrkit
from avrkit.host import debian, llvm
from avrkit.sources.files import given_file
from avrkit.targets.chips import find_chip
from avrkit.targets.own.user_kernel import build_files

IN_TIS_SYNTAX = """\
        .cdecls C,LIST,"msp430.h"
* A comment.
        .def    mul16
        .sect   ".text"
        .asg    R12, z
put     .macro  port, offset
        MOV.W   &port, offset(z)
        .endm
mul16   .asmfunc
        MOV.W   @R13+, &0130h
        JMP     next
next
        JMP     $1
$1
        MOV.W   @R14, &OP2
        put     RESLO, 0
        put     RESHI, 2
        BIT     #1010b, R12
        RET
        .endasmfunc
        .end
"""
IN_IARS_SYNTAX = f"""\
#include "msp430.h"
        NAME    product
        PUBLIC  mul16
        RSEG    CODE
HIGH    EQU     2
mul16
{MUL16.replace("2(r12)", "HIGH(r12)")}
        END
"""


@pytest.mark.parametrize("text", [IN_TIS_SYNTAX, IN_IARS_SYNTAX], ids=["TI", "IAR"])
def test_the_common_forms_of_other_assemblers(text):
    kernel = build(text.replace("\n", "\r\n"))
    assert (kernel.name, multiplies(kernel)) == ("mul16", True)


@pytest.mark.parametrize(
    "head",
    [
        case("table: .word 0xffff, 2\nf: mov &table, r11\n", is_quick=True),
        case('.section .mine, "ax"\nf:\n', is_quick=False),
        case(".data\ncount: .word 1\n.text\nf: inc &count\n", is_quick=False),
        case(
            ".def acc = r11\n.equ N = 4\n#define SET(x) mov #(x), acc\nf: SET(N)\n", is_quick=False
        ),
    ],
)
def test_the_entry_is_found_among_data_and_sections(head):
    kernel = build(head + MUL16)
    assert (kernel.name, multiplies(kernel)) == ("f", True)


def test_files_are_linked_with_their_definitions_and_includes(tmp_path):
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers/ports.inc").write_text("#define FIRST MPY\n")
    (tmp_path / "core.S").write_text(
        '#include "ports.inc"\n.lcomm scratch, 2\n.global core\ncore:\nmov @r13, &scratch\n'
        + MUL16.replace("@r13, &MPY", "&scratch, &FIRST").replace("2(r12)", "HIGH(r12)")
    )
    (tmp_path / "top.c").write_text(
        "void core(void *, void *, void *);\nvoid top(void *z, void *a, void *b) { core(z, b, a); }"
    )
    files = [tmp_path / "core.S", tmp_path / "top.c"]
    kernel = build(files, chip=F5529, define=["HIGH=2"], include=[tmp_path / "headers"])
    run = kernel.run(0xBEEF, 0xCAFE)
    assert (kernel.name, run.correct) == ("top", True)
    assert [run.trace.line(step) for step in (0, len(run.trace) - 2)] == ["top.c:2", "core.S:10"]


def test_c_gets_its_products_shifts_and_copies_from_the_library():
    text = """#include <stdint.h>
    #include <string.h>
    void f(uint64_t *z, const uint64_t *a, const uint64_t *b) {
        uint32_t x = *a, y = *b;
        int n = *b & 31;
        z[0] = *a * *b;
        z[1] = (uint64_t)(x * y) << 32 | (uint16_t)((uint16_t)(x >> 16) * (uint16_t)y);
        z[2] = (uint64_t)(x << n ^ x >> n) << 32 | (uint32_t)((int32_t)x >> n);
        z[3] = (*a << 2 * n) + (*a >> 2 * n) - ((int64_t)*a >> n);
        memset(z + 4, 7, 8);
        memcpy(z + 4, a, n & 7);
    }"""

    def model(a, b):
        x, y, n = a % 2**32, b % 2**32, b & 31
        copied = (a.to_bytes(8, "little")[: n & 7] + b"\7" * 8)[:8]
        parts = (
            a * b,
            x * y << 32 | (x >> 16) * y % 2**16,
            (x << n ^ x >> n) << 32 | ((x ^ 2**31) - 2**31 >> n) % 2**32,
            (a << 2 * n) + (a >> 2 * n) - ((a ^ 2**63) - 2**63 >> n),
            int.from_bytes(copied, "little"),
        )
        return sum(part % 2**64 << 64 * k for k, part in enumerate(parts))

    kernel, bits = build(text, model, 64, result_bits=320), random.Random(1).getrandbits
    pairs = [(2**64 - 1, 2**64 - 1), (2**63, 0), *((bits(64), bits(64)) for _ in range(100))]
    assert [kernel.run(*pair).result for pair in pairs] == [model(*pair) for pair in pairs]


def test_arguments_may_lie_in_registers_or_at_addresses():
    text = "mov r5, &MPY\nmov @r6, &OP2\nmov &RESLO, &z\nmov &RESHI, &z+2\nret\n.lcomm z, 4"
    assert multiplies(build(text, at="a=r5 b=[r6] z=z"))
    by_value = "mov r12, &MPY\nmov r13, &OP2\nmov &RESLO, r12\nmov &RESHI, r13\nret"
    assert multiplies(build(by_value, by_value=True))
    assert "no list of r4 to r15" in refusal(text, at="a=r19:r18")
    assert "r13 cannot hold both" in refusal(text, at="b=r13")
    assert "in r12 to r15" in refusal(by_value, by_value=True, contract="opf_mul", bits=64)


@pytest.mark.exhaustive
def test_the_check_follows_a_placement():
    text = "mov r5, &MPY\nmov @r6, &OP2\nmov &RESLO, r4\nmov &RESHI, r5\nret"
    assert build(text, at="a=r5 b=[r6] z=r5:r4").check().passed
    assert not build(text, at="a=r5 b=[r6] z=r4:r5").check(raises=False).passed


def test_the_multiplier_may_be_held_to_16_bits():
    wide = MUL16.replace("MPY", "MPY32L")
    assert "cell:1 uses MPY32L" in refusal(wide, chip=F5529, multiplier=16)
    assert build(wide, chip=F5529, multiplier="32").built_with == "--set multiplier=32"
    assert "choose the chip msp430f5529" in refusal(MUL16, multiplier=32)


IN_C = "void f(unsigned *z, unsigned *a, unsigned *b) {{\n{};\n}}"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        case(SMALL_MUL, "This looks like AVR assembly", is_quick=True),
        case(
            MUL16.replace("RESLO", "RESL0"),
            "cell:3: `RESL0` is not defined. Did you mean `RESLO`?",
            is_quick=True,
        ),
        case(".macro m x\nmov \\x, #1\n.endm\nm r4", "(in the macro, at cell:2)", is_quick=True),
        case("a:\na: ret", "cell:2: `a` is defined twice", is_quick=True),
        case(MUL16.replace("MPY", "MPY32L"), "give --chip msp430f5529", is_quick=False),
        case("jmp x\n.skip 1200\nx: ret", "cell:1: The target is out of range", is_quick=False),
        case("jmp 1f\nret", "cell:1: There is no such numbered label", is_quick=False),
        case("mov #WDTPW|WDTHOLD, &WDTCTL", "WDTPW belongs to a whole program", is_quick=False),
        case("; nothing", "has no instructions", is_quick=False),
        case("#include <avr/io.h>\nret", "Include <msp430.h> instead", is_quick=False),
        case('#include "no.inc"\nret', "cell:1: There is no file no.inc", is_quick=False),
        case(".lcomm x, 20000\nret", "20,000 bytes of the MSP430F1611's RAM", is_quick=False),
        case("ret\n.skip 60000", "of the MSP430F1611's flash", is_quick=False),
        case(".rept 100000000\nnop\n.endr", "past the limit", is_quick=False),
        case(
            [".global f\nf: ret", ".global f\nf: ret\n"],
            "is defined twice: also at cell:2",
            is_quick=False,
        ),
        case(["call #f\nret", "f: ret\n"], "Add `.global f` there", is_quick=False),
        case(
            IN_C.format("*z = *a / *b"),
            "cell:2: `__mspabi_divu` is not defined. The compiler",
            is_quick=False,
        ),
        case(IN_C.format("MPY = *a"), "Add `#include <msp430.h>`", is_quick=False),
        case(
            IN_C.format('__asm__("mov #70000, r4")'), "cell:2: #70000 does not fit", is_quick=False
        ),
    ],
)
def test_a_mistake_gets_its_line_and_a_remedy(source, words):
    assert words in refusal(source)


def test_its_code_on_the_avr_is_recognised():
    assert "start its cell with %%msp430" in refusal(MUL16, chip="atmega128")


@pytest.mark.parametrize(
    "text",
    [
        case('#define SECRET "{}"\n#include SECRET\nret', is_quick=True),
        case('#include "{}"\nret', is_quick=False),
        case('.incbin "{}"\nret', is_quick=False),
        case('.macro m word\n.\\word "{}"\n.endm\nm include\nret', is_quick=False),
        case('void f(void) {{ __asm__(".include \\"{}\\""); }}', is_quick=False),
    ],
)
def test_a_submission_reads_nothing_outside_its_folder(text, tmp_path):
    (tmp_path / "secret.inc").write_text("swordfish r4\n")
    (path := tmp_path / "ann" / "answer.txt").parent.mkdir()
    path.write_text(text.format(tmp_path / "secret.inc"))
    with pytest.raises(avrkit.BuildError) as caught:
        build_files([given_file(path, True)], find_chip(F1611), confined=True)
    assert "swordfish" not in str(caught.value)


def test_a_snippet_shows_what_each_step_wrote():
    text = "mov r4, &MPY\nmov @r5+, &OP2\nmov &RESHI, 0(r5)\n1: dec r6\njnz 1b"
    step = avrkit.snippet(text, chip=F1611, r4=2000, r5=0x1100, r6=2, memory={0x1100: [100]})
    assert (step.registers[5], step.memory[0x1102], step.flags["Z"]) == (0x1102, 3, 1)
    assert step.cycles == 4 + 5 + 6 + 2 * (1 + 2)
    for shown in ("RESHI = 0x0003 (3)", "[0x1102] = 0x0003 (3)", "not taken", "on the MSP430F1611"):
        assert shown in repr(step)
    with pytest.raises(avrkit.InputError, match="Set r4 to r15, or carry"):
        avrkit.snippet("nop", chip=F1611, r16=1)
    with pytest.raises(avrkit.InputError, match="is odd"):
        avrkit.snippet(text, chip=F1611, memory={0x1101: [1]})


def test_the_tools_are_fetched_on_first_use_and_never_for_the_avr(monkeypatch):
    real, fetched = llvm.llvm(), []
    monkeypatch.setattr(llvm, "find_llvm", lambda: real if fetched else None)
    monkeypatch.setattr(debian, "has_apt", lambda: True)
    monkeypatch.setattr(debian, "unpack", lambda packages, _: fetched.append(packages))
    assert multiplies(avrkit.build(SMALL_MUL, "mul", 16))
    assert avrkit.sizes(chip=F1611)
    assert not fetched
    assert multiplies(build(MUL16))
    assert fetched == [["clang", "lld"]]


def test_a_compilers_notes_for_debuggers_are_passed_over():
    assert multiplies(build(f".cfi_sections .debug_frame\n.cfi_startproc\n{MUL16}.cfi_endproc\n"))
