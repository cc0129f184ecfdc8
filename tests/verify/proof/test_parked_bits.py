"""Kernels that put a bit aside, and fetch it back later."""

import pytest
from support import altered, assemble

from avrkit.verify.check.proving import try_proof
from avrkit.verify.proof.budget import Budget

# z := a * b at 8 bits. Half of a * b is added to itself, around the bit that halving drops.
HALVED = """\
movw r30, r22 $ ld r18, Z $ movw r30, r20 $ ld r19, Z $ movw r30, r24 $ clr r20
lsr r19 $ sbc r21, r21 $ and r21, r18
{park}
lsr r21
mul r18, r19 $ add r0, r21 $ adc r1, r20
{fetch}
st Z+, r0 $ st Z, r1 $ clr r1 $ ret"""


def obligation(routine):
    return try_proof(routine, routine.call((3, 5)), Budget(50_000)).obligation


@pytest.mark.parametrize(
    "parking",
    [
        "ror r26/clc/rol r26",
        "rol r26/clc/lsr r26",
        "rol r26/rol r26/rol r26/clc/ror r26/ror r26/ror r26",
        "rol r26/swap r26/clc/swap r26/lsr r26",
        "rol r26/bst r26, 0/clc/bld r26, 7/lsl r26",
        "ror r26/bst r26, 7/clc/bld r26, 0/ror r26",
        "in r26, 0x3f/clc/lsr r26",
        "rol r26/andi r26, 1/cp r27, r26",
    ],
)
def test_a_carry_is_parked(parking):
    line, code = "adc r25, r27 ; first", parking.replace("/", "\n")
    assert obligation(altered(line, f"{code}\n{line}")) is None
    assert obligation(altered(line, f"sec\n{code}\n{line}"))


@pytest.mark.parametrize(
    ("parking", "slip"),
    [
        ("bst r19, 0/lsr r19/lsl r19/bld r19, 0", "bld r19, 1"),
        ("bst r19, 7/lsl r19/lsr r19/bld r19, 7", "bld r19, 6"),
        ("bst r19, 3/ori r19, 8/bld r19, 3", "bld r19, 4"),
        ("bst r24, 7/lsl r19/rol r24/lsr r24/ror r19/bld r24, 7", "bld r19, 7"),
        ("lsl r19/rol r24/rol r26/clc/ror r26/ror r24/ror r19", "lsr r19"),
        ("eor r19, r26/eor r26, r19/eor r19, r26/mov r19, r26", "nop"),
    ],
)
def test_a_bit_of_a_sum_is_parked(parking, slip):
    *lines, last = parking.split("/")
    right, wrong = ("\n".join([*lines, end, "mul r22, r21"]) for end in (last, slip))
    assert obligation(altered("mul r22, r21", right)) is None
    assert obligation(altered("mul r22, r21", wrong))


@pytest.mark.parametrize(
    ("park", "fetch"),
    [
        ("bst r21, 0", "lsl r0 $ rol r1 $ bld r0, 0"),
        ("mov r22, r21 $ lsr r22 $ ror r23", "rol r23 $ rol r0 $ rol r1"),
    ],
)
def test_a_sum_is_halved_added_to_and_doubled(park, fetch):
    assert obligation(assemble(HALVED.format(park=park, fetch=fetch), 8)) is None
    assert obligation(assemble(HALVED.format(park="", fetch=fetch), 8))
