"""A modulus as people write it, and the errors of the `field_*` contracts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avrkit import InputError
from avrkit.spec.moduli import modulus_text, read_modulus, rejoin_formulas
from avrkit.spec.named_contracts import default_bits, make_contract


@pytest.mark.parametrize(
    "text", ["2^255-19", "2**255 - 19", "2²⁵⁵ − 19", "(1 << 255) - 0x13", "2^{254}(3 - 1) - 19"]
)
def test_a_formula_is_read_and_shown_as_a_sum_of_powers(text):
    assert make_contract("field_mul", 256, modulus=text).equation.endswith("p = 2^255 - 19")
    assert default_bits("field_mul", {"modulus": text}) == 256


@given(st.lists(st.tuples(st.integers(-40, 40), st.integers(0, 520)), max_size=4))
def test_what_is_shown_reads_back(terms):
    p = abs(sum(times << bit for times, bit in terms))
    assert read_modulus(modulus_text(p)) == p


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({}, "needs a modulus"),
        ({"modulus": 2 ^ 255 - 19}, "exclusive or"),
        ({"modulus": "2^255 - 19"}, "Give 256 bits or more"),
        ({"modulus": "2255 - 19"}, "no power"),
        ({"modulus": "9^9^9^9"}, "far too large"),
        ({"modulus": "2^exit(1)"}, "cannot be read"),
        ({"modulus": 7, "shift": 2**64}, "is an exponent"),
    ],
)
def test_a_field_that_cannot_be_says_why(parameters, message):
    with pytest.raises(InputError, match=message):
        make_contract("field_mul", 64, **parameters)


def test_a_formula_with_spaces_needs_no_quotes():
    words = ["--set", "modulus=2**224", "-", "2**96", "+1", "-D", "X", "k.S"]
    assert rejoin_formulas(words) == ["--set", "modulus=2**224 - 2**96 +1", "-D", "X", "k.S"]
