"""Right kernels in which secrets or unset bits come near a branch or the result, but no nearer."""

import pytest
from support import edited, problems

import avrkit

# Shift and add. A single 1 moves down through the low half of z, and ends the loop as it drops out.
SENTINEL = """\
movw r30, r22
ld r18, Z
movw r30, r20
ld r19, Z
movw r30, r24
ldi r20, 0x80
clr r21
1: lsr r19
sbc r0, r0
and r0, r18
add r21, r0
ror r21
ror r20
brcc 1b
st Z+, r20
st Z, r21
ret
"""


def product(a, b):
    """As a model, it keeps the prover out, so that the bits must be followed."""
    return a * b


@pytest.mark.parametrize(
    "zero",
    [
        "and r27, r1",
        "ldi r26, 0xff/or r27, r26/com r27",
        "mov r27, r26/eor r27, r26",
        "mov r27, r26/sub r27, r26",
        "mov r27, r26/com r27/and r27, r26",
        "push r0/push r1/clr r27/mul r26, r27/mov r27, r1/pop r1/pop r0",
        "clr r26/eor r26, r27/eor r27, r26/eor r26, r27",
        "eor r19, r26/eor r26, r19/eor r19, r26/mov r19, r26/clr r27",
        "/".join(["lsr r27"] * 8),
        "andi r27, 0xf0/subi r27, -5/andi r27, 0x0a",
    ],
)
def test_junk_that_cancels_is_no_fault(zero):
    if zero == "and r27, r1":  # r1 is zero only until the first product.
        source = edited("clr r27\n", "", "movw r30, r22", f"{zero}\nmovw r30, r22")
    else:
        source = edited("clr r27", zero.replace("/", "\n"))
    assert problems(source, product, effort=0.02) == {}


@pytest.mark.parametrize(
    "zero",
    [
        "mov r27, r26/eor r27, r17",
        "mov r27, r26/lsl r27/eor r27, r26",
        "/".join(["lsr r27"] * 7),
        "and r27, r22",
        # Wrong for one value of r26 in 256, which no noise need show.
        "clr r27/subi r26, 0x5a/subi r26, 1/adc r27, r27",
    ],
)
def test_junk_that_does_not_is_one(zero):
    assert "unset" in problems(edited("clr r27", zero.replace("/", "\n")), product, effort=0.02)


def test_a_sentinel_bit_is_no_secret():
    assert problems(SENTINEL, product, 8) == {}
    assert avrkit.build(SENTINEL, "mul", 8).check().passed
    early = SENTINEL.replace("brcc 1b", "brvs .+0\nbrcc 1b")
    assert "`brvs .+0` depends on a and b" in problems(early, product, 8)["constant_time"]


def test_a_count_in_the_same_byte_as_a_secret_is_no_secret():
    loop = "mov r26, r25/andi r26, 0xf0/1: inc r26/sbrs r26, 2/rjmp 1b/clr r1\n"
    assert problems(edited("clr r1\n", loop.replace("/", "\n")), product, effort=0.02) == {}


def test_a_proof_overrules_an_alarm():
    source = edited("clr r27", "clr r27\nadd r19, r26\nsub r19, r26")
    assert list(problems(source, product)) == ["unset"]
    assert "proved for all" in str(avrkit.build(source, "mul", 16).check())
