"""However a source was saved or pasted, it gives the same code at the same lines."""

import gzip
import random

import pytest

from avrkit.errors import BuildError
from avrkit.sources.text import decode
from avrkit.targets.own.user_kernel import build_file, build_text

SOURCE = """\
; Größe: 16 bits
        .global first
first:
        ldi  r18, 'a'
again:  std  Z+4-1, r18 ; it's z[3]
        ldi  r19, lo8(2*0x15)

        brne again
        ret
"""


def code(built):
    return built.program.flash, built.program.line_starts, built.warnings


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"],
)
def test_decoding_gives_the_text_back(encoding, end):
    assert decode(SOURCE.replace("\n", end).encode(encoding)) == SOURCE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "ret\n",
        "mul r22, r20 ; µ\nret\n",
        "ld r0, Z\nst –X, r0\nret\n",
        "ldi\xa0r16, \u2018a\u2019\n",
        ";" * 80 + "\n; coding: utf-16\n" + "nop\n" * 1000 + "ret ; é\n",
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_a_short_file_or_a_lone_accent_is_enough_to_go_by(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("prose", ["اضرب عددين", "二つの整数を掛ける", "a₀·b₁ ≤ 2¹⁶ ═══╗"])
def test_utf_8_keeps_every_character(prose):
    text = f"; {prose}\n" * 30 + SOURCE
    assert decode(text.encode()) == text


def test_the_mark_that_ends_a_dos_file_is_dropped():
    assert decode(SOURCE.encode("cp1252") + b"\x1a") == SOURCE


@pytest.mark.parametrize(
    "data",
    [random.Random(1).randbytes(5000), gzip.compress(SOURCE.encode(), mtime=0), b"\x8c\x94" * 99],
    ids=["random", "gzip", "no zero byte"],
)
def test_a_binary_file_is_refused(tmp_path, data):
    (tmp_path / "k.S").write_bytes(data)
    with pytest.raises(BuildError, match=r"k\.S is not text\. Save"):
        build_file(tmp_path / "k.S")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\u2028").rstrip(),
        lambda text: "\ufeff" + text.replace("\n\n", "\n\f\n"),
        lambda text: text.replace(" ", "\xa0").replace(",", ",\u200b\u2009"),
        lambda text: text.replace("-", "−").replace("*", "\u2217").replace("0x", "0×"),
        lambda text: text.replace("-", "\xad").replace("fi", "\ufb01").replace(",", "\uff0c"),
        lambda text: text.replace("'a'", "\u2018a\u2019").replace("-", "–"),
        lambda text: "".join(f"{n} {row}" for n, row in enumerate(text.splitlines(True), 7)),
        lambda text: "```asm" + text[text.index("\n") :] + "```",
        lambda text: text.replace("brne again", "BRNE Again").replace("lo8", "LO8"),
        lambda text: text.replace(";", "#"),
        lambda text: text.replace(";", "//"),
        lambda text: text.replace("; Größe: 16 bits\n ", "/* a; b\n*/"),
        lambda text: text.replace("bits", "/* bits").replace("z[3]", "C:\\"),
        lambda text: text.replace("; Größe: 16 bits", '# 40 "other.c"'),
    ],
)
def test_what_editors_and_typesetting_do_changes_nothing(change):
    assert change(SOURCE) != SOURCE
    assert code(build_text(change(SOURCE), "k.S")) == code(build_text(SOURCE, "k.S"))


def test_prose_after_a_hash_is_a_comment_even_among_directives():
    text = """\
# define the registers
#define ACC r16 ; not part of the name
# if it fits, go on
#ifdef ACC
# if carry
# else
# error is small
#  define STEP 3
#else
#  define STEP 4
#endif
# include the carry
# if A > B
# line 3 of the algorithm
#DEFINE TWICE(x) subi x, STEP $ \\
                 subi x, STEP
the: TWICE(ACC)
# endif
"""
    program = build_text(text, "k.s").program
    assert [str(program.instruction(pc)) for pc in program.code] == ["subi r16, 3"] * 2
    assert program.line(0) == "k.s:17"


def test_statements_that_share_a_line_do_not_move_the_rest():
    text = "#if 0\nnop $ nop\n#endif\nnop\n.if 0\nnop $ nop\n.endif\n.word 1 $ nop $ nop\nret\n"
    program = build_text(text, "k.S").program
    assert [*program.line_starts.values()] == ["k.S:4", "k.S:8", "k.S:9"]


def test_names_that_differ_in_case_alone_stay_apart():
    built = build_text("n = 1\nN = 2\nldi r16, n\nldi r16, N\nl: rjmp L\n", "cell")
    assert built.program.flash == build_text("ldi r16,1\nldi r16,2\nrjmp .-2", "cell").program.flash


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [
        ("shift_jis", "表"),  # Its second byte is that of a backslash.
        ("big5", "成功"),  # Likewise.
        ("gbk", "乘"),
        ("euc_kr", "곱셈"),
        ("cp1251", "умножение"),
        ("cp1250", "Ťuk"),  # Windows-1252 has no character for its first byte.
        ("cp850", "Größe"),
    ],
)
def test_comments_in_other_code_pages_hide_no_code(tmp_path, encoding, comment):
    text = f"char f(char a) {{ // {comment}\n    return a + 1;\n}}\n"
    (tmp_path / "K.C").write_bytes(text.encode(encoding))
    assert "subi r24, 255" in build_file(tmp_path / "K.C").program.disassembly()


def test_a_raised_digit_is_not_taken_for_a_plain_one():
    with pytest.raises(BuildError, match=r"cell:1: `⁴` \(U\+2074\)"):
        build_text("ldi r16, 2⁴", "cell")


def test_repeated_lines_keep_their_numbers_and_macros_take_their_call_s():
    text = ".macro m\nnop\n.endm\n.rept 2\nnop\nm\n.irp r, 1\npush \\r\n.endr\n.endr\nret\n"
    program = build_text(text, "Müller, J. (1).asm").program
    numbers = (5, 6, 8, 5, 6, 8, 11)
    assert [*map(program.line, program.code)] == [f"Müller, J. (1).asm:{n}" for n in numbers]
