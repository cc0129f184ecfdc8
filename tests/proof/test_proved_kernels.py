import pytest
from support import load

from avrkit.runs.proof import prove_routine


@pytest.mark.parametrize(
    ("name", "bits"),
    [("product_scanning", 64), ("operand_scanning", 64), ("karatsuba", 96), ("p192_reduce", 192)],
)
def test_is_proved(name, bits):
    proof = prove_routine(name, load(name, bits)._routine, 120)
    assert proof.status == "proved", proof.obligation
