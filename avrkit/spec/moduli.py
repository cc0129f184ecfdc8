"""A modulus as people write it, such as 2^255 - 19: reading one, and showing one that way."""

import ast
import re
import unicodedata

from avrkit.errors import InputError
from avrkit.spec.numbers import Number, read_number

_FORMS = "Give a number, or a sum of powers such as 2^255 - 19 or 2**224 - 2**96 + 1."
_HAS_A_POWER = re.compile(r"\^|\*\*|<<|[⁰¹²³⁴-⁹]")
_MOST_CHARACTERS = 1000
_MOST_BITS = 16_384  # Of any value on the way.
_SMALL_BITS = 16  # A constant or a factor of this size is shown in decimal.
_MOST_POWERS = 6


def read_modulus(given: Number, bits: int | None = None) -> int:
    """As `read_number`, but text may also be a formula of +, -, *, powers, << and brackets."""
    if isinstance(given, str) and _HAS_A_POWER.search(given):
        given = _read_formula(given)
    try:
        return read_number(given, "modulus", bits)
    except InputError:
        # Text that is copied from a PDF loses its superscripts.
        if isinstance(given, str) and re.fullmatch(r"2\d{2,4} ?[-+−–][-+−–\d ]+", given.strip()):
            raise InputError(f"modulus = {given[:70]!r} has no power in it. {_FORMS}") from None
        raise


def rejoin_formulas(words: list[str]) -> list[str]:
    """A command's words, with `modulus=2**255 - 19` as one even if it was not quoted."""
    joined: list[str] = []
    for word in words:
        follows = bool(joined) and "modulus=" in joined[-1]
        if follows and (joined[-1].endswith(tuple("-+−*^")) or re.match(r"[-+−*^](\d|$)", word)):
            joined[-1] += f" {word}"
        else:
            joined.append(word)
    return joined


def _read_formula(given: str) -> int:
    quoted = f"modulus = {given.strip()[:70]!r}"
    text = re.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", given[: _MOST_CHARACTERS + 1])
    text = "".join(
        c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf"
    )
    text = " ".join(text.translate(str.maketrans("−–·⋅×{}", "--***()")).lower().split())
    text = re.sub(r"(?<=[\d)]) ?\(", "*(", text).replace("^", "**")
    is_plain = re.fullmatch(r"(0x[\da-f_]++|[\d_]++|[-+*<() ])+", text, re.ASCII)
    try:
        if is_plain and len(given) <= _MOST_CHARACTERS:
            return _value(ast.parse(text, mode="eval").body)
    except OverflowError:
        raise InputError(f"{quoted} is far too large. Give a smaller exponent.") from None
    except (SyntaxError, ValueError, RecursionError):
        pass
    raise InputError(f"{quoted} cannot be read. {_FORMS}")


def _value(node: ast.expr) -> int:
    if isinstance(node, ast.Constant) and isinstance(node.value, int):
        return node.value
    if isinstance(node, ast.UnaryOp):
        return _value(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1)
    if not isinstance(node, ast.BinOp):
        raise ValueError
    x, y = _value(node.left), _value(node.right)
    match node.op:
        case ast.Add():
            return x + y
        case ast.Sub():
            return x - y
        case ast.Mult() if x.bit_length() + y.bit_length() <= _MOST_BITS:
            return x * y
        case ast.LShift() if x.bit_length() + y <= _MOST_BITS:
            return x << y
        case ast.Pow() if 0 <= max(1, x.bit_length() - 1) * y <= _MOST_BITS:
            return int(x**y)
    raise ValueError if y < 0 else OverflowError


def signed_bits(number: int) -> dict[int, int]:
    """The sign of each power of two in the non-adjacent form, which has the fewest terms."""
    signs, bit = {}, 0
    while number:
        if number % 2:
            signs[bit] = 2 - number % 4
            number -= signs[bit]
        number, bit = number // 2, bit + 1
    return signs


def modulus_text(p: int) -> str:
    """2^255 - 19 or 65356 * 2^144 + 1 if it has such a shape, and otherwise its digits."""
    if p.bit_length() <= _SMALL_BITS + 1:
        return str(p)
    half = 1 << _SMALL_BITS - 1
    constant = (p + half) % (2 * half) - half
    powers = signed_bits(p - constant)
    last = f" {'-' if constant < 0 else '+'} {abs(constant)}" * bool(constant)
    factor = (p - constant) >> min(powers)
    if p.bit_length() > 3 * _SMALL_BITS and len(powers) > 2 and factor < 1 << _SMALL_BITS:
        return f"{factor} * 2^{min(powers)}{last}"
    if len(powers) > min(_MOST_POWERS, p.bit_length() // _SMALL_BITS):
        return hex(p)
    terms = (f"{'-' if sign < 0 else '+'} 2^{bit}" for bit, sign in sorted(powers.items())[::-1])
    return " ".join(terms).removeprefix("+ ") + last
