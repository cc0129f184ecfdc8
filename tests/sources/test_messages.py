import pytest
from avrkit.kernels import KERNELS
from support import load

from avrkit.errors import BuildError
from avrkit.sources.messages import Explainer, read_log
from avrkit.sources.syntax import read_lines
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.toolchain.advice import Adviser
from avrkit.targets.avr.toolchain.symbols import find_symbols
from avrkit.targets.own.user_kernel import build_text


def complaint(text, name="k.S"):
    with pytest.raises(BuildError) as caught:
        build_text(text, name)
    return str(caught.value)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("std Z+64, r25", "only 0-63. Move the pointer"),
        ("ldd r0, Y-1", "cannot be negative"),
        ("ldd r0, X+1", "Only Y and Z"),
        ("ld r0, Z+1", "Use ldd"),
        ("ldi r5, 1", "ldi works only on r16-r31"),
        ("ldi r16, 256", "256 does not fit"),
        ("ldi r16, r17", "For a register, use mov"),
        ("ldi r16, #5", "no `#`"),
        ("ldi r16, 0FFh", "Write 0x0FF"),
        ("ldi r16, 09", "octal"),
        ("movw r17, r0", "even register"),
        ("adiw r22, 1", "r24, r26, r28 and r30"),
        ("adiw r24, 64", "0 to 63, not 64"),
        ("mulsu r24, r16", "r16-r23"),
        ("add r1, r32", "r0 to r31"),
        ("add r1 r2", "two operands with a comma"),
        ("adc r1, zero", "`zero` is not a register"),
        ("mull r1, r2", "Did you mean `mul`?"),
        ("addi r16, 1", "subi r16, -k"),
        ("function f", "avrkit.inc"),
        (".globel f", "Did you mean `.global`?"),
        ("eijmp", "does not have eijmp"),
        ("rjmp strat", "`strat` is not defined. Did you mean `start`?"),
        ("rjmp 1f", "no label `1:`"),
        ("start: nop", "defined twice"),
        ("brne far $ .skip 128 $ far:", "out of range"),
        ('.ascii "open', "never ends"),
        (".rept count $ .endr", "must know this value"),
        (".rept 2", "Close it with .endr"),
        ('#include "lost.inc"', "no file lost.inc"),
    ],
)
def test_an_error_names_its_line_and_a_remedy(line, words):
    first, *quoted = complaint(f"start: nop\n\n  {line}\n ret\n").split("\n")
    assert first.startswith("k.S:3: ")
    assert words in first
    assert quoted == [f"    {line}"]


def test_an_error_in_a_macro_names_the_call_and_the_body():
    text = ".macro put n\nnop\nstd Z+\\n, r0\n.endm\n.macro two n\nput \\n\n.endm\ntwo 1\ntwo 64\n"
    first, call, body = complaint(text).split("\n")
    assert first.startswith("k.S:9: The offset is 64, but std")
    assert (call, body) == ("    two 64", "    std Z+\\n, r0    (in the macro, at k.S:3)")


def test_the_log_of_binutils_2_43_gives_the_same_message():
    text = ".macro put n\nldi r\\n, 0\n.endm\n.macro two n\nput \\n\n.endm\ntwo 1\n"
    log = (
        "k.S: Assembler messages:\nk.S:2: Error: register number above 15 required\n"
        "k.S:5:  Info: macro invoked from here\nk.S:7:   Info: macro invoked from here\n"
    )
    lines = read_lines(text, "k.S")
    explainer = Explainer("k.S", {"k.S": text}, lines, Adviser(ATMEGA128, find_symbols(lines)))
    assert explainer.errors(log, log) == complaint(text)
    assert complaint(text).endswith("two 1\n    ldi r\\n, 0    (in the macro, at k.S:2)")
    log = "/bin/ld: +.o: in function `.Loc.0':\n/x/k.S:7:(.text+0x2): undefined reference to `f'\n"
    assert [(each.file, each.number) for each in read_log(log)] == [("k.S", 7)]


def test_a_flood_of_errors_is_cut_short():
    message = complaint("ldi r1, 1\n" * 50)
    assert message.count("k.S:") == 5
    assert message.endswith("More lines have errors.")


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("\nvoid f(uint8_t *z) {}", "cell:2: uint8_t is not declared. Add `#include <stdint.h>`"),
        ("int f(void) {\nreturn 1 }", "cell:2: The compiler expected ';'"),
        ("int g(void);\nint f(void) {\nreturn g() + 1; }", "cell:3: `g` is not defined"),
        (
            'void f(void) {\nasm("nop\\n ldi r1, 1"); }',
            "cell:2: This instruction works only on r16",
        ),
        (
            'int f(char *p) { volatile char a[4];\nasm volatile("" : "+y"(p)); return a[1]; }',
            "cell:2: Y (r29:r28) is this function's frame pointer, so asm() cannot have it. Use Z",
        ),
        ("static int f(void) { return 1; }", "cell has no instructions"),
        ("nop\n/* open\nret", "cell:2: This /* comment never ends"),
        ("; nothing yet", "cell has no instructions"),
        ("ret\n.skip 140000", "cell: It needs 140,002 bytes of flash"),
        ("ret\n.data\n.skip 5000", "cell: Section .data does not fit"),
    ],
)
def test_errors_of_the_compiler_and_linker(text, start):
    assert complaint(text, "cell").startswith(start)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\nadd r16, 1", "reads `1` as r1"),
        ("\nst X+, 0", "reads `0` as r0"),
        (".equ ONE = 1\nmov r16, one", "reads `ONE` as r1"),
        (".macro m a, b $ add \\a, \\b $ .endm\nm r16, 2", "reads `2` as r2"),
        (".def t = r17\nldi r16, t", "its register's number"),
        ("\nldi r16, 010", "octal, so it is 8"),
        ("\nldi r16, 00000011", "0b11"),
        ("\nld r26, X+", "undefined"),
        ("\nst -Z, r31", "undefined"),
        ("\nrjmp 2", "Use a label"),
        ("\nsbr r16, 0", "takes a mask"),
        ("\nl: ldi r30, l", "lo8(l)"),
        ("\nmov r2, r2", "to itself"),
        ("nop\n.byte 300, 0", "cut to 0x2c"),
        (".byte 1\nret", "odd address"),
        ("nop\n#define M mul r2, r3; add r4, r0", "the rest is lost"),
        ("a: ret\nb: ret", "Nothing leads to `b`"),
        ("int f(void) { /* 010 */\nreturn 0100u; }", "octal, so it is 64"),
        ("int f(int a) {\nreturn a << 16; }", "hift count"),
    ],
)
def test_likely_slips_get_a_warning(text, words):
    for _ in ("built", "from the cache"):
        (warning,) = build_text(text, "cell").warnings
        assert warning.startswith("cell:2: ")
        assert words in warning


def test_what_is_meant_gets_no_warning():
    text = "zero = 1\nadc r2, zero\nadd r2, 18 + 1 ; 010\nldi r16, 07\nldi r16, 0x010\nld r26, X\n"
    assert not build_text(text, "cell").warnings
    assert not build_text("mul 2, 3\nadd 4, 0\n", "cell").warnings


@pytest.mark.parametrize("name", ["karatsuba", "opf_mul", "mont_fips", "c_schoolbook"])
def test_our_own_exports_build_unchanged_and_without_warnings(name):
    (kernel,) = (each for each in KERNELS if each.name == name)
    ((file, text),) = kernel.write(*kernel.configure(192)).standalone.items()
    built = build_text(text, file, confined=True)
    assert (built.entry, built.warnings) == (name, ())
    assert built.program.flash == load(name, 192).internals.routine.program.flash
