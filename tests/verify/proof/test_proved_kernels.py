"""Every kernel that holds a record is proved, and so are plain ones that carry no hints."""

import pytest
from support import case, load

import avrkit

SIZES = (160, 192, 224, 256)
PROVED = {
    "p192_rsr_mul": [192],
    "p192_rsr_sqr": [192],
    "p192_mul": [192],
    "p192_add": [192],
    "p192_sub": [192],
    "p192_reduce": [192],
    "karatsuba": [48, 64, 80, 96, 128, 160, 192, 256],
    "sqr_karatsuba": [192, 256],
    "opf_mul_unrolled": SIZES,
    "opf_sqr_unrolled": SIZES,
}


@pytest.mark.parametrize(
    ("name", "bits"),
    [case(k, bits, is_quick=bits < 160 or bits == 192) for k in PROVED for bits in PROVED[k]],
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


def test_a_loop_of_fixed_length_is_followed():
    assert load("rps", 64).prove().status == "proved"
