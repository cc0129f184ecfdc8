"""Atmel's expressions: C's operators and precedence, on 64-bit signed integers."""

import codecs
import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple


class Node(NamedTuple):
    symbol: str  # An operator, or a function in lower case. A sign is a subtraction from 0.
    operands: tuple["Tree", ...]


Tree = int | str | Node  # A string is a name.


class Refused(Exception):
    """Text that has no exact translation. The argument is a message for its author."""


# The functions that pick bits: how far each shifts, and its mask.
FIELDS = {
    "low": (0, 0xFF),
    "high": (8, 0xFF),
    "byte1": (0, 0xFF),
    "byte2": (8, 0xFF),
    "byte3": (16, 0xFF),
    "byte4": (24, 0xFF),
    "lwrd": (0, 0xFFFF),
    "hwrd": (16, 0xFFFF),
    "page": (16, 0x3F),
}
FUNCTIONS = (*FIELDS, "exp2", "log2", "abs", "int", "strlen", "defined")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_BINDING = {symbol: level for level, row in enumerate(_LEVELS) for symbol in row.split()}
_TOKEN = re.compile(
    r""""[^"]*+"|'(?:[^'\\]|\\.\w{0,2})'|(?:\\\(\)|[\w.\\@])++|<<|>>|[<>=!]=|&&|\|\||\S"""
)
_NUMBERS = {16: "0x([0-9a-f]++)", 2: "0b([01]++)", 8: "(0[0-7]*+)", 10: "([1-9][0-9]*+)"}
_MAX_NESTING = 60
_MAX_TOKENS = 400
_NO_FRACTIONS = "avrkit does not compute with fractions. Write the value as a whole number."


def _quotient(dividend: int, divisor: int) -> int:
    if not divisor:
        raise Refused("This divides by zero. Check the divisor.")
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


def _count(places: int) -> int:
    if not 0 <= places < 64:
        raise Refused(f"This shifts by {places} places. Shift by 0 to 63.")
    return places


def _log2(value: int) -> int:
    if value <= 0:
        raise Refused(f"{value} has no logarithm. Give log2() a positive number.")
    return value.bit_length() - 1


_MEANING: dict[str, Callable[..., int]] = {
    "||": lambda a, b: bool(a or b),
    "&&": lambda a, b: bool(a and b),
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "<<": lambda a, b: a << _count(b),
    ">>": lambda a, b: a >> _count(b),
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "%": lambda a, b: a - b * _quotient(a, b),
    "~": operator.invert,
    "!": operator.not_,
    "exp2": lambda a: 1 << _count(a),
    "log2": _log2,
    "abs": abs,
}


@lru_cache(maxsize=4096)
def read(text: str) -> Tree | None:
    """The tree of an expression, or None if `text` is not one."""
    tokens = _TOKEN.findall(text)[::-1]
    if len(tokens) > _MAX_TOKENS:
        raise Refused("This expression is too long. Name its parts with .equ.")

    def take(wanted: str) -> bool:
        return bool(tokens) and tokens[-1] == wanted and bool(tokens.pop())

    def until(end: str, depth: int) -> Tree:
        tree = choice(depth + 1)
        if not take(end):
            raise IndexError
        return tree

    def unary(depth: int) -> Tree:
        if depth > _MAX_NESTING:
            raise Refused("This expression nests too deeply. Name its parts with .equ.")
        token: str = tokens.pop()
        if token == "(":
            return until(")", depth)
        if token in ("-", "+"):
            return Node(token, (0, unary(depth + 1)))
        if token in ("~", "!") or token.lower() == "defined":
            return Node(token.lower(), (unary(depth + 1),))
        if not re.match(r"[\w.\\]|'.", token):
            raise IndexError
        if not take("("):
            return _leaf(token)
        if token.lower() == "strlen" and tokens[-1][0] == '"' and tokens[-2] == ")":
            return len(string_bytes([tokens.pop(), tokens.pop()][0]))
        if token.lower() in ("frac", "q7", "q15"):
            raise Refused(_NO_FRACTIONS)
        inner = until(")", depth)
        return inner if token.lower() == "int" else Node(token.lower(), (inner,))

    def binary(level: int, depth: int) -> Tree:
        tree = unary(depth)
        while tokens and _BINDING.get(tokens[-1], -1) >= level:
            symbol = tokens.pop()
            tree = Node(symbol, (tree, binary(_BINDING[symbol] + 1, depth + 1)))
        return tree

    def choice(depth: int) -> Tree:
        tree = binary(0, depth)
        return Node("?", (tree, until(":", depth), choice(depth + 1))) if take("?") else tree

    try:
        tree = choice(0)
    except IndexError:
        return None
    return None if tokens else tree


def _leaf(token: str) -> Tree:
    if token[0] == "'":
        if not re.fullmatch(
            r"""'([ -~\t]|\\([abfnrtv\\'"]|[0-3]?[0-7]{1,2}|x[0-9A-Fa-f]{2}))'""", token
        ):
            raise Refused(f"{token} is not an ASCII character. Write its code as a number.")
        return ord(codecs.decode(token[1:-1], "unicode_escape"))
    if not token[0].isdigit():
        return token
    for base, pattern in _NUMBERS.items():
        if match := re.fullmatch(pattern, token.lower().replace("_", "")):
            digits = match[1].lstrip("0") or "0"
            if len(digits) > 64 or (value := int(digits, base)) >> 64:
                raise Refused(f"{token[:30]} has more than 64 bits. Split it.")
            return _signed(value)
    if re.fullmatch(r"\d++(\.\d*+)?([eE]\d*+)?", token) and not token.isdigit():
        raise Refused(_NO_FRACTIONS)
    return token


def string_bytes(quoted: str) -> bytes:
    """Atmel's strings have no escapes, and no zero at the end."""
    if not quoted.isascii():
        raise Refused(
            "The bytes of this string depend on how the file was saved. Write each character "
            "that is not ASCII as a number."
        )
    return quoted[1:-1].encode()


def _signed(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


def fold(
    tree: Tree, value_of: Callable[[str], Tree], is_defined: Callable[[str], bool] | None = None
) -> Tree:
    """`tree` with its names replaced, and each part that is then constant computed."""
    if not isinstance(tree, Node):
        return tree if isinstance(tree, int) else value_of(tree)
    symbol, (first, *others) = tree
    if symbol == "defined":
        if not (is_defined and isinstance(first, str)):
            raise Refused("defined() takes one name, of a label or from .equ, .set or .def.")
        return int(is_defined(first))
    first = fold(first, value_of, is_defined)
    if isinstance(first, int):  # As in C, what is not needed may be undefined.
        if symbol == "?":
            return fold(others[not first], value_of, is_defined)
        if symbol == ("||" if first else "&&"):
            return int(bool(first))
    operands = (first, *(fold(each, value_of, is_defined) for each in others))
    values = [each for each in operands if isinstance(each, int)]
    if len(values) == len(operands) and symbol in FIELDS:
        return values[0] >> FIELDS[symbol][0] & FIELDS[symbol][1]
    if len(values) == len(operands) and symbol in _MEANING:
        return _signed(_MEANING[symbol](*values))
    return Node(symbol, operands)


def parts(tree: Tree) -> Iterator[Tree]:
    """`tree` and all its subtrees."""
    waiting = [tree]
    while waiting:
        yield (part := waiting.pop())
        waiting += part.operands if isinstance(part, Node) else ()


def leaves(tree: Tree) -> Iterator[int | str]:
    return (part for part in parts(tree) if not isinstance(part, Node))
