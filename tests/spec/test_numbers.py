import gmpy2
import numpy as np
import pytest

from avrkit import InputError
from avrkit.spec.numbers import read_number


@pytest.mark.parametrize(
    "given",
    [
        0xDEAD,
        gmpy2.mpz(0xDEAD),
        np.uint16(0xDEAD),
        "57005",
        " +57_005\r\n",
        "0xDEAD",
        "0X00de_ad",
        "0xde ad",
        "\ufeff0xde\u00a0ad\u200b",
        "0b1101_1110_1010_1101",
        "00:de:\n    ad",
        "00:de\r\nad",
        "0x de:ad",
        "priv:\n    00:de:\n    ad\n",
        "Generator (compressed):\n    de:ad",
        "Modulus=DEAD",
        "publicExponent: 57005 (0xdead)",
        "00000000 00000000\n0000DEAD",
        "570\\\n05",
    ],
)
def test_every_spelling_gives_the_same_int(given):
    value = read_number(given, "a", 16)
    assert (value, type(value)) == (0xDEAD, int)


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (-1, "negative. Give a number from 0 to 2^16 - 1"),
        ("−0x5", "negative"),
        (1 << 16, "17 bits, but only 16 fit"),
        pytest.param(10**5000, "only 16 fit", id="huge int"),
        pytest.param("9" * 5000, "only 16 fit", id="huge text"),
        pytest.param("9" * 200_000, "too many", id="endless text"),
        ("0100", "Write 100 or 0x0100"),
        ("123 456", "decimal or hexadecimal"),
        ("dead", "write 0xdead"),
        ("1e3", "does not say its base"),
        ("de ad", "Write 0xdead if the first is, or 0xadde"),
        ("{0xde, 0xa}", "Write 0xde0a if the first is, or 0x0ade"),
        ("0x1234 0xabcd", "which word is the most significant"),
        ("00000000 00001234", "decimal or hexadecimal"),
        ("57005 (0xbeef)", "not a whole number"),
        ("p: 00:de:ad\nq: 00:be:ef", "not a whole number"),
        (b"\x01\x02", "order is ambiguous"),
        (1.0, "float, not a whole number"),
        (True, "bool"),
        (None, "NoneType"),
        (np.arange(3), "not one whole number"),
        *((text, "not a whole number") for text in ("", "0x", "1.5", "1,000", "--1", "2**8", "٣")),
    ],
)
def test_bad_numbers_get_a_cause_and_a_remedy(given, complaint):
    with pytest.raises(InputError) as caught:
        read_number(given, "a", 16)
    assert complaint in str(caught.value)
    assert len(str(caught.value)) < 300
