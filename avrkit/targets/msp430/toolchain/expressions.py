"""The values of expressions in GNU's syntax, as far as they are known before linking."""

import operator
import re
from collections.abc import Callable, Mapping

from avrkit.sources.syntax import outside_strings

SYMBOL = r"[A-Za-z_.][\w.]*+"
_TOKEN = re.compile(rf"\s*+(\d\w*+|{SYMBOL}|'\\?.'|<<|>>|[<>=!]=|<>|&&|\|\||\S)", re.ASCII)
_NUMBER = re.compile(r"(?i)(0x[0-9a-f]++|0b[01]++|\d++)(?:u?l{0,2})", re.ASCII)
_SUFFIXED_HEX = re.compile(r"(?i)(?<![\w.])(\d[0-9a-f]*+)h\b")
_MAX_DEPTH = 40


class Mistake(Exception):
    """A statement that cannot be used. The argument names the cause and a remedy."""


def _quotient(x: int, y: int) -> int:
    if not y:
        raise Mistake("This divides by zero. Check the divisor.")
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def _truth(compare: Callable[[int, int], bool]) -> Callable[[int, int], int]:
    return lambda x, y: -compare(x, y)


_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": operator.not_,
}
# From the loosest to the tightest. Unlike C's, the bitwise operators bind more tightly than +.
_LEVELS: tuple[dict[str, Callable[[int, int], int]], ...] = (
    {"||": lambda x, y: bool(x or y)},
    {"&&": lambda x, y: bool(x and y)},
    {
        "==": _truth(operator.eq),
        "!=": _truth(operator.ne),
        "<>": _truth(operator.ne),
        "<": _truth(operator.lt),
        "<=": _truth(operator.le),
        ">": _truth(operator.gt),
        ">=": _truth(operator.ge),
    },
    {"+": operator.add, "-": operator.sub},
    {"|": operator.or_, "&": operator.and_, "^": operator.xor},
    {
        "*": operator.mul,
        "/": _quotient,
        "%": lambda x, y: x - y * _quotient(x, y),
        "<<": lambda x, y: x << min(y % 256, 64),
        ">>": lambda x, y: x >> y % 256,
    },
)
_BINARY = {sign: (k, apply) for k, level in enumerate(_LEVELS) for sign, apply in level.items()}


def with_plain_hex(code: str) -> str:
    """TI writes 0x134 as 0134h."""
    return outside_strings(lambda part: _SUFFIXED_HEX.sub(r"0x\1", part), code)


class Constants:
    """The names that `.set` has given a value so far.

    `later` are the values that names will get further on, or that the chip gives them.
    """

    def __init__(self, later: Mapping[str, int | str]) -> None:
        self.values: dict[str, int | str] = {}  # A text has names whose values were not yet known.
        self._later = later
        self._open: set[str] = set()

    def set(self, name: str, text: str) -> int | None:
        value = self.value(text)
        self.values[name] = text if value is None else value
        return value

    def is_settled(self, text: str) -> bool:
        """Whether it is just a name, whose value an assembler would know by now."""
        return isinstance(self.values.get(text), int)

    def value(self, text: str) -> int | None:
        """None if it depends on a label."""
        tokens = _TOKEN.findall(text)[::-1]
        if sum(token in _UNARY or token == "(" for token in tokens) > 5 * _MAX_DEPTH:
            raise Mistake("This expression is too long. Split it with .set.")
        value = self._binary(tokens, 0, text)
        if tokens:
            raise _unreadable(text)
        return value

    def _binary(self, tokens: list[str], loosest: int, text: str) -> int | None:
        left = self._term(tokens, text)
        while tokens and tokens[-1] in _BINARY and _BINARY[tokens[-1]][0] >= loosest:
            level, apply = _BINARY[tokens.pop()]
            right = self._binary(tokens, level + 1, text)
            left = None if left is None or right is None else _in_64_bits(apply(left, right))
        return left

    def _term(self, tokens: list[str], text: str) -> int | None:
        token = tokens.pop() if tokens else ""
        if token in _UNARY:
            value = self._term(tokens, text)
            return None if value is None else int(_UNARY[token](value))
        if token == "(":
            value = self._binary(tokens, 0, text)
            if not tokens or tokens.pop() != ")":
                raise _unreadable(text)
            return value
        if number := _NUMBER.fullmatch(token):
            return _number(number[1])
        if token[:1] == "'" and len(token) > 2:
            return ord(token[1:-1].encode().decode("unicode_escape", "replace")[-1])
        if re.fullmatch(r"\d++[bf]", token):
            return None
        if not re.fullmatch(SYMBOL, token, re.ASCII):
            raise _unreadable(text)
        return self._named(token)

    def _named(self, name: str) -> int | None:
        value = self.values.get(name, self._later.get(name))
        if not isinstance(value, str):
            return value
        if name in self._open or len(self._open) > _MAX_DEPTH:
            raise Mistake(f"`{name}` is defined by itself, or by too many names. Give it a number.")
        self._open.add(name)
        try:
            return self.value(value)
        finally:
            self._open.remove(name)


def _number(digits: str) -> int:
    if len(digits) > 66:
        raise Mistake("This number is too long. Split it into words of 16 bits.")
    if digits[1:2].isalpha():
        return int(digits, 0)
    if digits[0] == "0" and int(digits) > 7:
        raise Mistake(
            f"A number that starts with 0 is octal to the assembler. For {digits}, write "
            f"{int(digits)} or 0x{digits.lstrip('0')}."
        )
    return int(digits)


def _in_64_bits(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def _unreadable(text: str) -> Mistake:
    if not text.strip():
        return Mistake("A number or a name is missing here. Complete the operand.")
    return Mistake(f"`{text.strip()}` is not an expression. Check its brackets and operators.")
