"""Proves every kernel that data/proved.json lists. The docs take their claims from that file."""

import pytest
from field_table import KERNELS, NAMED
from proved import claims
from support import case, load

import avrkit

# Lesson 14 proves `p192_rsr_mul`, whose proof has all the steps of Karatsuba's and more.
QUICK = {
    "p192_rsr_sqr at 192 bits",
    "opf_mul_unrolled at 160 bits",
    "karatsuba at 160 bits, chip msp430f1611",
}


@pytest.mark.parametrize(
    "claim", [case(x, is_quick=x.bits < 128 or str(x) in QUICK) for x in claims()], ids=str
)
def test_is_proved(claim):
    proof = claim.load().prove(seconds=600)
    assert proof.status == "proved", proof.obligation
    assert proof
    assert (proof.operands, proof.obligation) == (None, None)


@pytest.mark.parametrize("name", ["operand_scanning", "product_scanning"])
def test_bare_assembly_is_proved(name):
    lines = (line.split(";")[0] for line in load(name, 128).assembly.splitlines())
    bare = "\n".join(line for line in lines if not line.lstrip().startswith((".loc", ".file")))
    assert avrkit.build(bare, "mul", 128).prove().status == "proved"


@pytest.mark.exhaustive
def test_the_fields_in_the_manual_are_listed():
    sums = [x for x in claims() if x.name == "field_add" and "chip" not in x.options]
    assert {claim.load().modulus for claim in sums} == set(NAMED.values())
    for claim in sums:
        assert all(claim._replace(name=name) in claims() for name in KERNELS)


@pytest.mark.parametrize(
    ("name", "bits", "modulus", "shift"),
    [
        # A short second fold.
        case("field_mul", 72, "2^72 - 2^40 - 2^33 - 977", 0, is_quick=True),
        # Signed carries.
        case("field_mul", 64, "2^63 - 2^58 - 907", 64, is_quick=False),
        # Masks from a copy.
        case("field_sub", 72, "2^72 - 2^40 - 2^33 - 977", 0, is_quick=True),
        # Masks of all ones.
        case("field_sub", 160, "65535 * 2^144 + 1", 0, is_quick=False),
        # A sum that just fits.
        case("field_mul", 72, "2^63 - 1087827966827", 72, is_quick=False),
        # q p_0 is subtracted.
        case("field_mul", 96, "2^96 - 0x9b37a1c5", 24, is_quick=False),
        # Carries that cancel.
        case("field_sqr", 80, "2^79 - 2^72 - 2^40 - 1", 0, is_quick=False),
        # A byte is shifted four times.
        case("field_mul", 80, "2^76 + 38045", 0, is_quick=False),
    ],
)
def test_each_kind_of_lemma_is_found_for_a_field_that_needs_it(name, bits, modulus, shift):
    proof = avrkit.load(name, bits, modulus=modulus, shift=shift).prove()
    assert proof, proof.obligation
