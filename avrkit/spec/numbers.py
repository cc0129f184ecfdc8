"""Reading the numbers that people bring."""

import operator
import re
import unicodedata
from typing import SupportsIndex

import gmpy2

from avrkit.errors import InputError

Number = SupportsIndex | str

_FORMS = "Give an int, an mpz, or text: decimal (255), hexadecimal (0xff) or OpenSSL's (00:ff)."
_MAX_CHARACTERS = 100_000


def read_number(given: Number, name: str, bits: int | None = None) -> int:
    """`given` as a non-negative int of at most `bits` bits. Errors call it `name`."""
    value = _read_text(given, name) if isinstance(given, str) else _read_object(given, name)
    valid = f"from 0 to 2^{bits} - 1" if bits else "of 0 or more"
    if value < 0:
        raise InputError(f"{name} is negative. Give a number {valid}.")
    if bits is not None and value.bit_length() > bits:
        raise InputError(
            f"{name} has {value.bit_length()} bits, but only {bits} fit. Give a number {valid}."
        )
    return value


def _read_object(given: SupportsIndex, name: str) -> int:
    if isinstance(given, bytes | bytearray):
        raise InputError(
            f"{name} is bytes, whose order is ambiguous. "
            "Give int.from_bytes(data, 'little') or int.from_bytes(data, 'big')."
        )
    if isinstance(given, bool) or not isinstance(given, SupportsIndex):
        raise InputError(f"{name} is a {type(given).__name__}, not a whole number. {_FORMS}")
    try:
        return operator.index(given)
    except TypeError:  # An array, for one, has __index__ but is no number.
        raise InputError(f"{name} is not one whole number. {_FORMS}") from None


def _read_text(given: str, name: str) -> int:
    if len(given) > _MAX_CHARACTERS:
        raise InputError(f"{name} has {len(given)} characters, too many for a number. {_FORMS}")
    # Pasted text brings invisible marks and typographic minus signs.
    visible = "".join(c for c in given if unicodedata.category(c) != "Cf")
    visible = re.sub(r"\\\r?\n\s*+", "", visible)  # bc wraps a long number with backslashes.
    visible = visible.replace("\ufb00", "ff")  # A PDF sets ff as one character.
    text = _unlabelled(" ".join(re.sub("[−–]", "-", visible).lower().split()))
    sign = -1 if text.startswith("-") else 1
    text = re.sub(r"^[+-]", "", text)
    digits = re.sub(r"[ _:]", "", text)
    quoted = f"{name} = {_shorten(given.strip())!r}"

    if re.fullmatch(r"0x[ _]?[0-9a-f]+(([ _]|: ?)[0-9a-f]+)*", text):
        return sign * int(digits, 16)
    if re.fullmatch(r"0b_?[01]+(_[01]+)*", text):
        return sign * int(digits, 2)
    if re.fullmatch(r"[0-9a-f]{2}(( ?: ?| )[0-9a-f]{2})+:?", text) and ":" in text:
        return sign * int(digits, 16)
    # As standards print it: in words of 32 bits or more, with letters to show the base.
    if re.fullmatch(r"[0-9a-f]++( [0-9a-f]{8,}+)+", text) and not digits.isdigit():
        return sign * int(digits, 16)
    if re.fullmatch(r"0|[1-9][0-9]*(_[0-9]+)*", text):
        return sign * int(gmpy2.mpz(digits))  # int() refuses more than 4300 digits.
    if parts := _listed(text):
        raise InputError(
            f"{quoted} is ambiguous: which {'byte' if len(parts[0]) == 2 else 'word'} is the most "
            f"significant? Write 0x{_shorten(''.join(parts))} if the first is, or "
            f"0x{_shorten(''.join(reversed(parts)))} if the last is."
        )
    if re.fullmatch(r"[0-9]+([ _][0-9]+)*", text):
        raise InputError(
            f"{quoted} is ambiguous: decimal or hexadecimal? Write "
            f"{_shorten(digits.lstrip('0') or '0')} or 0x{_shorten(digits)}."
        )
    if re.fullmatch(r"[0-9a-f]+([ _][0-9a-f]+)*", text):
        raise InputError(
            f"{quoted} is ambiguous: it does not say its base. "
            f"If it is hexadecimal, write 0x{_shorten(digits)}."
        )
    raise InputError(f"{quoted} is not a whole number. {_FORMS}")


def _unlabelled(text: str) -> str:
    """The number in what OpenSSL prints: `priv: 00:ff`, `Modulus=FF` or `e: 255 (0xff)`."""
    if match := re.fullmatch(r"modulus=([0-9a-f]+)", text):
        return f"0x{match[1]}"
    if not re.match(r"[0-9a-f]{2} ?:|0x", text):
        text = re.sub(r"^[a-z][a-z0-9 ()-]{0,40}: (?=\S)", "", text)
    both = re.fullmatch(r"([0-9]{1,40}) \((0x[0-9a-f]+)\)", text)
    return both[2] if both and int(both[1]) == int(both[2], 16) else text


def _listed(text: str) -> list[str]:
    """The digits of each item in a dump, `de ad`, or an array, `{0xde, 0xad}`."""
    if re.fullmatch(r"[0-9a-f]{2}( [0-9a-f]{2})+", text):
        return text.split()
    if not re.fullmatch(r"[\[{]? ?(0x[0-9a-f]{1,16}+(, ?| )?){2,}+[\]}]?;?", text):
        return []
    items = re.findall(r"0x([0-9a-f]+)", text)
    width = 2 * -(-max(map(len, items)) // 2)
    return [item.zfill(width) for item in items]


def _shorten(text: str) -> str:
    return text if len(text) <= 70 else f"{text[:40]}...{text[-16:]}"
