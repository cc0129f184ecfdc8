"""Each source in Atmel's syntax is compared with GNU's, written out separately."""

import pytest

from avrkit.errors import BuildError
from avrkit.sources import limits
from avrkit.targets.avr.toolchain.build import build
from avrkit.targets.own.user_kernel import build_text

PAIRS = {
    "aliases": (
        ".DEF Sum = R16\ninc sum\n.undef SUM\n.def sum=r17\n.def res=sum\ninc RES\nmov xl, ZH",
        "inc r16\ninc r17\nmov r26, r31",
    ),
    "constants": (
        ".equ Top = $1F\n.set n = 1\n.set N = n + 1\nldi r16, TOP\nstd Z + n*2, r0\nout $3f, r0",
        "ldi r16, 31\nstd Z+4, r0\nout 63, r0",
    ),
    "functions": (
        "ldi r16, LOW($1234)\nldi r16, high(0x1234) + 1\nadiw r24, low(259)\n"
        "ldi r16, byte3($123456)\nldi r16, exp2(1+2)\nldi r16, -low(258)",
        "ldi r16, 0x34\nldi r16, 0x13\nadiw r24, 3\nldi r16, 0x12\nldi r16, 8\nldi r16, -2",
    ),
    "binding": (
        ".cseg\nldi r16, 1<<2+1\nldi r16, 6+3&4\nldi r16, 1|2&4\nldi r16, 9-3-2\nldi r16, 9-(3-2)",
        "ldi r16, 8\nldi r16, 0\nldi r16, 1\nldi r16, 4\nldi r16, 8",
    ),
    "PC": (
        "brne PC+2\nnop\nrjmp pc - 1\nrjmp PC\njmp PC+3\nnop\nret",
        "brne 1f\n2: nop\n1: rjmp 2b\n3: rjmp 3b\njmp 4f\nnop\n4: ret",
    ),
    "pairs": (
        ".def lo=r2\n.def hi=r3\nmovw ZH:ZL, r25:r24\nadiw XH:XL, 1\nmovw hi:lo, r1:r0",
        "movw r30, r24\nadiw r26, 1\nmovw r2, r0",
    ),
    "macros": (
        ".macro Wait\nldi @0, @1\nloop: dec @0\nbrne LOOP\n.endmacro\n"
        ".macro point\nldi @0L, low(@1)\nldi @0H, high(@1)\nWAIT r17, 1 + 1\n.endm\n"
        "wait r16, 3\npoint Z, $1234",
        "ldi r16,3\n1: dec r16\nbrne 1b\n"
        "ldi r30,0x34\nldi r31,0x12\nldi r17,2\n1: dec r17\nbrne 1b",
    ),
    "labels count words": (
        ".macro ldz\nldi ZL, low(@0*2)\n.endm\nldi ZL, low(2*tab)\nldi ZL, low((tab<<1)+1)\n"
        "ldi ZL, low(tab)\nsubi ZL, low(-(tab*2))\nldi r16, end-tab\nldz tab\nrjmp tab+1\n"
        "tab: .db 1, \"a;\", $ff, 'b'\n.dw tab, 258\nend:",
        "ldi r30,14\nldi r30,15\nldi r30,7\nsubi r30,-14\nldi r16,5\nldi r30,14\nrjmp .+2\n"
        ".byte 1,97,59,255,98,0\n.word 7,258",
    ),
    "a constant that is a label": (
        "nop\nl: .equ next = l + 1\nldi r16, low(next)\nldi r16, low(2*next)",
        "nop\nldi r16, 2\nldi r16, 4",
    ),
    "segments": (
        ".device ATmega128\n.nolist\n.dseg\n.org $102\na: .byte 2\nb: .byte 1\n.cseg\n.org 0\n"
        "lds r0, b\nldi r16, high(a)\nin r0, sreg\nld r0, Y+1\n.org 6\nret\n.exit\nThe end.",
        "lds r0, 0x104\nldi r16, 1\nin r0, 63\nldd r0, Y+1\nnop\nret",
    ),
    "conditions": (
        '.include "m128def.inc"\n.equ a = 2\n.if a == 1\nnop\n.elif a > 1 && a & 2\n'
        "in r0, PORTB\n.endif\nldi r16, low(RAMEND)",
        "in r0, 0x18\nldi r16, 255",
    ),
    "numbers and characters": (
        ".cseg\nldi r16, 0b1111_0000\nldi r16, $F_0\n"
        ".dw 1_000, 0X1F, 07, '\\n', '\\0', '\\x41', ';'",
        "ldi r16, 240\nldi r16, 240\n.word 1000, 31, 7, 10, 0, 65, 59",
    ),
    "what avra lacks or gets wrong": (
        ".equ n = -8\nnop\n.dw n < 0 ? 1 : 0 ? 2 : 3, abs(n), page(0x7f0000), "
        'strlen("a\\n"), int(3)\n'
        ".dw defined(x) && 1/x, defined n\n"
        ".dd n >> 1\n.dq (1<<63) >> 62, 1 << 40\nandi r16, ~255\n.equ x = 0",
        "nop\n.word 1, 8, 63, 3, 3, 0, 1\n.long -4\n.quad -2, 0x10000000000\nandi r16, 0",
    ),
    "the same with labels": (
        ".cseg\na: nop\nb: .dw abs(a-b), b ? 7 : 9, a ? 7 : 9, exp2(b)\n.dd (a-4*b) >> 1, cell\n"
        ".dseg\ncell: .byte 1",
        "nop\n.word 1, 7, 9, 2\n.long -2, 0x100",
    ),
    "#define is text": (
        "#define N 1+2\n#define n $10\n#define HALF(x) x>>1\n.cseg\nldi r16, 1<<N\nldi r16, n\n"
        "#ifdef SPH\nnop\n#endif\n.db HALF(4+4), \\\n 2",
        "ldi r16, 8\nldi r16, 16\n.byte 4, 2",
    ),
    "no space before an operand": (
        '.if(1<2)==1\nl:.db"ab"\n.endif\n.macro m\n.dw(@0)\n.endm\nm-1\nret',
        ".byte 97, 98, 255, 255\nret",
    ),
    "macros in conditions": (
        ".equ fast = 0\n.if fast\n.macro m\nnop\n.endm\n.else\n.macro m\ninc @0\n.endm\n.endif\n"
        "m r2\n.if fast\n.exit\n.endif\nl: m r3\n.if l == 1\nret\n.else\nnop\n.endif",
        "inc r2\ninc r3\nret",
    ),
    "names that look like registers": (
        ".def r1_old = r5\n.def x = r6\n.equ z = 3\nmov r1_old, x\nldi r16, z\nld r0, Z\nadiw Y, z",
        "mov r5, r6\nldi r16, 3\nld r0, Z\nadiw r28, 3",
    ),
    "no directive says that it is Atmel's": (
        "ldi r16, 1<<2+1\nldi ZL, low(t)\nin r0, sreg\nt: rjmp t+1",
        "ldi r16, 8\nldi r30, 3\nin r0, 63\nrjmp .+0",
    ),
    "GNU's blocks among Atmel's": (
        '#include "avrkit.inc"\n.def t = r16\n.macro skip\nrjmp over\nover: rjmp PC\n.endm\n'
        ".macro put k\nldi t, \\k\n.endm\n.set i = 0\nfunction f\n.rept 2\nldi t, i == 1\nskip\n"
        ".set i = i + 1\n.endr\nput 1<<1+1\nldi t, i\nldi t, lo8(l)\nl: rjmp 1f\n1: end_function f",
        "ldi r16, 0\nrjmp .\nrjmp .-2\nldi r16, 1\nrjmp .\nrjmp .-2\n"
        "ldi r16, 4\nldi r16, 2\nldi r16, 18\nrjmp .\nclr r1\nret",
    ),
    "GNU borrows a form": (
        ".global f\nf: ldi r16, low($102)\nbrne PC+2\nldi r16, 1<<2+1\n"
        "ldi r16, high(t)\nt: .byte 1, 2",
        "ldi r16, 2\nbrne .+2\nldi r16, 5\nldi r16, 0\n.byte 1, 2",
    ),
    "GNU keeps its meanings": (
        "#define low(x) (x+1)\nPC: nop $ dec r16 $adc r1,r2\n"
        "ldi r16, low(1<<2+1)\nrjmp PC+2\n.org 12",
        "nop\n1: dec r16\nadc r1,r2\nldi r16, 6\nrjmp 1b\nnop",
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_it_gives_the_same_code_as_gnu_syntax(name):
    atmel, gnu = PAIRS[name]
    built = build_text(atmel, "k.asm")
    assert built.program.flash == build({"k.S": gnu + "\n"}).flash
    assert not built.warnings


def test_lines_are_kept_and_the_translation_builds_alone():
    built = build_text(PAIRS["macros"][0], "k.asm")
    assert {*built.program.line_starts.values()} == {"k.asm:11", "k.asm:12"}
    alone = build(built.source.standalone)
    assert alone.flash == built.program.flash
    assert alone.entry(built.entry) == 0
    assert built.entry in alone.global_symbols


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("movw r24:r25, r1:r0", "the high one first"),
        (".def a = 5", "names a register"),
        (".equ one = 2", "defined twice"),
        (".equ a = a + 1", "in terms of itself"),
        ("ldi r16, 1/(one-1)", "divides by zero"),
        ("ldi r16, 1<<32", "out of range"),
        ("ldi r16, 256", r"low\(\) and high\(\)"),
        ("ldi r16, 1.5*2", "fractions"),
        ("ldi r16, 1<<64", "0 to 63"),
        ("ldi r16, nothing >> 1", "not a constant|not defined"),
        ("jmp 0x10000", "out of range"),
        ('.db "25 °C"', "not ASCII"),
        (".dw 1, PC", "Use a label"),
        ("ldi r16, 1 <> 2", "not what ldi takes"),
        ("ldi r16,", "not what ldi takes"),
        ("ldi r16, 0FFh", "Write 0x0FF"),
        ("ldi r16, v $ .set v = 1", "no value yet"),
        (".dseg $ .db 1 $ .cseg", "Put .cseg above"),
        ("l: .if l $ .elif 1/0 $ .endif", "divides by zero"),
        (".if 1", "never ends"),
        ('.include "lost.asm"', "no file lost.asm"),
        ('#include "lost.asm"', "no file lost.asm"),
    ],
)
def test_slips_are_not_translated_away(text, complaint):
    with pytest.raises(BuildError, match=f"^k.asm:2: .*({complaint})") as caught:
        build_text(f".equ one = 1\n{text}\nret", "k.asm")
    assert str(caught.value).split("\n")[1:] == [f"    {text}"]


@pytest.mark.parametrize(
    ("call", "words"), [("two 60+4", "The offset is 64"), ("put", "@0 has no value")]
)
def test_an_error_in_a_macro_quotes_the_call_and_the_body(call, words):
    text = f".macro put\nnop\nSTD Z+@0, r0\n.endm\n.macro two\nput @0\n.endm\ntwo 1\n{call}\n"
    with pytest.raises(BuildError, match=f"^k.asm:9: {words}") as caught:
        build_text(text, "k.asm")
    quoted = [f"    {call}", "    STD Z+@0, r0    (in the macro, at k.asm:3)"]
    assert str(caught.value).split("\n")[1:] == quoted


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("m @0", "calls itself"),
        ("m @0+@0", "too long"),
        (".if @0\nm @0-1\nm @0-1\n.endif", "limit"),
    ],
)
def test_macros_without_end_are_refused(body, words, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_STATEMENTS", 500)
    with pytest.raises(BuildError, match=words):
        build_text(f".macro m\n{body}\n.endm\nm 40", "k.asm")


def test_an_include_shares_macros_and_can_exit(tmp_path):
    (tmp_path / "Müll.inc").write_text(".macro m\ninc @0\n.endm\nnop\n.if 1\n.exit\n.endif\nnop")
    program = build_text('.include "Müll.inc"\nm r2\nret', "k.asm", folder=tmp_path).program
    assert [*map(program.line, program.code)] == ["Müll.inc:4", "k.asm:2", "k.asm:3"]


def test_an_export_follows_its_labels_to_another_address():
    text = ".cseg\nldi ZH, high(2*t)+1\nldi ZL, low(t+1)\nrjmp PC+1\nt: .dw t"
    (alone,) = build_text(text, "k.asm").source.standalone.values()
    moved = build({"k.S": ".skip 0x200\n" + alone}).flash[0x200:]
    assert moved == build({"k.S": "ldi r31, 3\nldi r30, 4\nrjmp .\n.word 0x103\n"}).flash
