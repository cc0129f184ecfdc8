"""A classic mistake is named, and nothing is blamed whose repair would not mend the kernel."""

import re

import pytest
from support import SMALL_MUL, edited, leaks_of, load, problems

import avrkit

FIRST, SECOND = "adc r25, r27 ; first", "adc r25, r27 ; second"
# Operand scanning in a loop, with one byte of b: z := a * b[0], for four bytes of a.
LOOP = """\
movw r26, r20
ld r20, X
movw r26, r22
movw r30, r24
clr r21
clr r22
ldi r23, 4
1: ld r18, X+
mul r18, r20
add r0, r21
adc r1, r22
st Z+, r0
mov r21, r1
dec r23
brne 1b
st Z, r21
clr r1
ret
"""


def causes(source, contract="mul", bits=16):
    found = problems(source, contract, bits)
    text = found.get("result") or found["memory"]
    return text.split("A likely cause: ")[1:]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            (FIRST, "adc r25, r1"),
            "`adc r25, r1` at cell:16 uses r1 as zero, but `mul r23, r20` at cell:13 has put",
        ),
        ((FIRST, "adc r25, r1", SECOND, "adc r25, r1"), "uses r1 as zero.* 1 more instruction\\."),
        (("st Z+, r19", "st Z, r19\nldi r26, 1\nadd r30, r26\nadc r31, r1"), "uses r1 as zero"),
        (
            ("r20\nadd r19", "r20\nadc r19"),
            "`adc r19, r0` at cell:14 starts a new sum, but takes in the carry that `mul r23, r20`",
        ),
        (("adc r24, r1\n" + FIRST, "add r24, r1\n" + FIRST), "ignores the carry of `add r19, r0`"),
        (("st Z+, r19", "st Z, r19"), "`st Z, r19` at cell:22 does not move Z on.*Write `Z\\+`"),
        (("ldd r22, Z+0\nldd r23, Z+1", "ld r22, Z\nld r23, Z"), "`ld r22, Z` at cell:2 does not"),
        (("mul r23, r21", "muls r23, r21"), "`muls r23, r21` at cell:10 takes a byte over 127"),
        (("mul r22, r21", "mulsu r22, r21"), "Use `mul`"),
        (("mul r22, r21", "fmul r22, r21"), "doubles its product"),
        (("clr r27\n", ""), "needs r27 to be zero, but it still holds whatever the caller left"),
        (
            ("clr r27\n", "", "movw r30, r22", "movw r26, r22\nmovw r30, r22"),
            "needs r27 to be zero, but it still holds the high half of the pointer to a",
        ),
        (
            (FIRST, "adc r25, r31"),
            "the high half of the pointer to z. Clear it first, or use another",
        ),
        ((FIRST, "cpi r27, 0\n" + FIRST), "`cpi r27, 0` at cell:16 overwrites the carry of `adc"),
        ((FIRST, ""), "`adc r24, r1` at cell:15 gives a carry here"),
    ],
)
def test_the_cause_is_named(changes, cause):
    (found,) = causes(edited(*changes))
    assert re.search(cause, found), found


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("clr r21\n", "", "`add r0, r21` at cell:9 needs r21 to be zero"),
        ("clr r22\n", "", "the low half of the pointer to a"),
        ("X+", "X", "Write `X+`"),
        ("add r0", "adc r0", "Start a chain with `add`"),
    ],
)
def test_the_cause_is_named_in_a_loop(old, new, cause):
    def row(a, b):
        return a * (b % 256)

    assert problems(LOOP, row, 32) == {}
    (found,) = causes(LOOP.replace(old, new), row, 32)
    assert cause in found


def test_a_pointer_that_was_never_set_is_named():
    found = problems(edited("ldd r22, Z+0", "ld r22, X"))
    assert "X is r27:r26, and the kernel has not set r26 or r27" in found["memory"]


def test_a_repair_that_does_not_fit_the_flash_is_not_tried():
    assert causes(edited(FIRST, "adc r25, r1") + ".org 0x1fffa\nret") == []


def test_two_mistakes_are_both_named():
    signed, zero = causes(edited("mul r23, r21", "muls r23, r21", SECOND, "adc r25, r1"))
    assert "Use `mul`" in signed
    assert "uses r1 as zero" in zero


def test_a_mistake_that_a_generator_repeats_is_named_once():
    source = re.sub(r"(adc +\w+, )\w+(.*zero)", r"\1r1\2", load("product_scanning", 128).assembly)
    (found,) = causes(source, bits=128)
    assert re.search(r"uses r1 as zero.* \d{3} more instructions", found)


def test_a_sum_that_is_not_cleared_is_not_blamed_on_a_carry():
    lines = load("product_scanning", 32).assembly.splitlines()
    clearing = [n for n, line in enumerate(lines) if line.split()[:1] == ["clr"]][:-1]
    assert len(clearing) > 5
    for n in clearing:
        (found,) = causes("\n".join(lines[:n] + lines[n + 1 :]), bits=32)
        assert "to be zero, but it still holds" in found


@pytest.mark.parametrize(
    "changes",
    [
        ("mul r23, r20", "mul r23, r22"),
        ("movw r24, r0\n", ""),
        ("st Z+, r19\nst Z+, r24", "st Z+, r24\nst Z+, r19"),
        (FIRST, "", "mul r22, r21", "mul r22, r22"),  # The lost carry is not all that is wrong.
        ("mul r23, r21", "muls r23, r21", "st Z+, r18", "st Z+, r19"),
    ],
)
def test_no_cause_is_offered_that_would_not_mend_it(changes):
    assert causes(edited(*changes)) == []


@pytest.mark.parametrize(
    ("source", "contract", "bits", "options"),
    [
        (SMALL_MUL, "mul", 192, "--as mul --bits 16"),
        (SMALL_MUL, "mul", 8, "--as mul --bits 16"),
        (SMALL_MUL, "sqr", 16, "--as mul --bits 16"),
        (("sqr_lazy_doubling", 64), "mul", 64, "--as sqr --bits 64"),
        (("sqr_lazy_doubling", 64), "mul", 192, "--as sqr --bits 64"),
        (("p192_add", 192), "mul", 192, "--as p192_add --bits 192"),
        (("opf_add", 64), "mul", 64, "--as opf_add --bits 64"),
    ],
)
def test_a_forgotten_option_is_named(source, contract, bits, options):
    text = source if isinstance(source, str) else load(*source).assembly
    assert f"give `{options}`" in " ".join(problems(text, contract, bits).values())


def test_a_wrong_kernel_is_not_sent_to_another_contract():
    assert "--as" not in problems(edited(FIRST, ""), "mul", 24)["result"]
    assert "--as" not in problems(SMALL_MUL, lambda a, b: a * b + 1)["result"]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("*z = (uint64_t)*a * *b;", r"cell:4 calls libgcc's `__\w*mul\w*`, in which the path of"),
        ("*z = *a / (*b | 1);", r"cell:4 calls libgcc's `__udivmodsi4`"),
    ],
)
def test_a_branch_in_libgcc_is_traced_to_the_line_that_calls_it(statement, cause):
    head = "#include <stdint.h>\nvoid f(uint64_t *z, const uint32_t *a, const uint32_t *b)"
    kernel = avrkit.build(f"{head}\n{{\n{statement}\n}}", "mul", 32)
    (leak,) = leaks_of(kernel.internals.sample)
    assert re.match(cause, str(leak))
