"""Each source in Atmel's syntax is compared with GNU's, written out separately."""

import pytest

from avrkit.errors import BuildError
from avrkit.intake.sources import build_text
from avrkit.machine.build import build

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
    alone = build(built.standalone)
    assert alone.flash == built.program.flash
    assert alone.entry(built.entry) == 0
    assert built.entry in alone.global_symbols


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("movw r24:r25, r1:r0", "the high one first"), (".def a = 5", "names a register")],
)
def test_slips_are_not_translated_away(text, complaint):
    with pytest.raises(BuildError, match=f"k.asm:1: .*{complaint}"):
        build_text(text, "k.asm")
