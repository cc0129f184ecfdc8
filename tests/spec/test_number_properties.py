"""The operand parser, on seeded random input."""

import re
import textwrap
from time import process_time

import gmpy2
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from avrkit import InputError
from avrkit.spec.numbers import read_number

NUMBERS = st.integers(0, 2100).flatmap(lambda bits: st.integers(0, 2**bits))
REMEDY = re.compile(r"\b(Give|[Ww]rite) ")


def pairs(x):
    """Its bytes as OpenSSL has them: most significant first, after a 00."""
    return [f"{byte:02x}" for byte in x.to_bytes(x.bit_length() // 8 + 2, "big")]


def openssl(x):
    return "\n    ".join(textwrap.wrap(":".join(pairs(x)), 45))


def in_words(x):
    """As standards print it. It needs a letter to show its base, or else 0x."""
    digits = f"{x:0{8 * (x.bit_length() // 32 + 2)}X}"
    return "0x" * digits.isdigit() + " ".join(textwrap.wrap(digits, 8))


FORMS = {
    "decimal": str,
    "decimal in thousands": "{:_}".format,
    "decimal as bc wraps it": lambda x: "\\\n".join(textwrap.wrap(str(x), 68)),
    "hexadecimal": hex,
    "hexadecimal in capitals": "{:#_X}".format,
    "hexadecimal in bytes": lambda x: "0x" + " ".join(pairs(x)),
    "binary": "{:#_b}".format,
    "OpenSSL": openssl,
    "OpenSSL with a label": lambda x: f"Generator (compressed):\n    {openssl(x)}",
    "OpenSSL's modulus": "Modulus={:X}".format,
    "OpenSSL's small number": lambda x: f"Cofactor: {x} ({x:#x})" if x < 2**64 else x,
    "words": in_words,
    "mpz": gmpy2.mpz,
}
SURROUNDINGS = st.text(" \t\r\n\u00a0\u200b\ufeff", max_size=3)
PIECES = [
    *"019afAFgx_:,;{}[]()+-−= \n\\\ufb00\u200b٣²",
    "0x",
    "0b",
    "00",
    "de",
    "deadbeef",
    "modulus",
]
NEARLY_NUMBERS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=40)
@given(x=NUMBERS, before=SURROUNDINGS, after=SURROUNDINGS)
def test_every_form_reads_back_as_its_number(form, x, before, after):
    written = FORMS[form](x)
    value = read_number(before + written + after if isinstance(written, str) else written, "a")
    assert (value, type(value)) == (x, int)


@given(x=NUMBERS, spare=st.integers(-2, 2))
def test_a_number_is_taken_just_if_it_fits(x, spare):
    bits = max(1, x.bit_length() + spare)
    if x < 2**bits:
        assert read_number(hex(x), "a", bits) == x
    else:
        with pytest.raises(InputError, match=f"only {bits} fit"):
            read_number(hex(x), "a", bits)


@settings(max_examples=500)
@given(NEARLY_NUMBERS | st.text() | st.binary() | st.floats() | st.integers() | st.none())
@example("\0" * 1000)
def test_anything_gives_a_number_or_a_short_error_with_a_remedy(anything):
    outcome = read_or_refuse(anything)
    if isinstance(outcome, str):
        assert REMEDY.search(outcome)
        assert len(outcome) < 500
    else:
        assert 0 <= outcome < 2**64


@settings(max_examples=300)
@given(NEARLY_NUMBERS)
def test_what_python_reads_as_a_number_is_that_number_or_is_refused(text):
    outcome = read_or_refuse(text)
    try:
        assert isinstance(outcome, str) or outcome == int(text, 0)
    except ValueError:  # One of our other forms.
        assert 0 <= outcome < 2**64


@given(st.binary(min_size=2, max_size=8))
def test_the_two_spellings_offered_for_a_dump_are_its_two_orders(data):
    for dump in (data.hex(" "), "{" + ", ".join(f"{byte:#04x}" for byte in data) + "}"):
        offered = re.findall(r"(0x\w+) if the", read_or_refuse(dump))
        orders = [int.from_bytes(data, order) for order in ("big", "little")]
        assert [read_number(each, "a") for each in offered] == orders


@settings(max_examples=30)
@given(start=NEARLY_NUMBERS, unit=NEARLY_NUMBERS.filter(len), end=NEARLY_NUMBERS)
def test_the_longest_text_is_answered_at_once(start, unit, end):
    """A pattern that backtracks would take minutes."""
    began = process_time()
    read_or_refuse(start + unit * (99_000 // len(unit)) + end)
    assert process_time() - began < 2


def read_or_refuse(given):
    """The number, or the message. Any other exception fails the test."""
    try:
        return read_number(given, "a", 64)
    except InputError as error:
        return str(error)
