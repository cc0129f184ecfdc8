"""Proves every kernel that data/proved.json lists. The docs take their claims from that file."""

import json

import pytest
from support import CHECKOUT, case, load

import avrkit

PROVED = json.loads((CHECKOUT / "data/proved.json").read_text())
# Lesson 14 proves `p192_rsr_mul`, whose proof has all the steps of Karatsuba's and more.
QUICK = {("p192_rsr_sqr", 192), ("opf_mul_unrolled", 160)}


@pytest.mark.parametrize(
    ("name", "bits"),
    [
        case(k, bits, is_quick=bits < 128 or (k, bits) in QUICK)
        for k in PROVED
        for bits in PROVED[k]
    ],
)
def test_is_proved(name, bits):
    proof = load(name, bits).prove()
    assert proof.status == "proved", proof.obligation
    assert proof
    assert (proof.operands, proof.obligation) == (None, None)


@pytest.mark.parametrize("name", ["operand_scanning", "product_scanning"])
def test_bare_assembly_is_proved(name):
    lines = (line.split(";")[0] for line in load(name, 128).assembly.splitlines())
    bare = "\n".join(line for line in lines if not line.lstrip().startswith((".loc", ".file")))
    assert avrkit.build(bare, "mul", 128).prove().status == "proved"
