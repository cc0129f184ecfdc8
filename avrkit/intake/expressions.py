"""Atmel's expressions in GNU's terms.

The two differ in silence: Atmel's operators bind as C's do, and its code labels count words.
"""

import operator
import re
from collections.abc import Callable, Collection, Mapping

# A word, or an operator or function with its operands.
Tree = str | tuple[str, "Tree"] | tuple[str, "Tree", "Tree"]

_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_BINDING = {symbol: level for level, row in enumerate(_LEVELS) for symbol in row.split()}
_TOKEN = re.compile(r"'(?:[^'\\]|\\.)'|(?:\\\(\)|[\w.\\@])++|<<|>>|[<>=!]=|&&|\|\||\S")
_MAX_TOKENS = 200
_LINEAR: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": lambda value, count: value << min(abs(count), 32),
}
# Each of Atmel's functions: the bits that it keeps, and GNU's name for that where a label is given.
FUNCTIONS = {
    "low": (0, 0xFF, "lo8"),
    "high": (8, 0xFF, "hi8"),
    "byte1": (0, 0xFF, "lo8"),
    "byte2": (8, 0xFF, "hi8"),
    "byte3": (16, 0xFF, "hlo8"),
    "byte4": (24, 0xFF, "hhi8"),
    "lwrd": (0, 0xFFFF, ""),
    "hwrd": (16, 0xFFFF, ""),
    "page": (16, 0x3F, ""),
    "exp2": (0, 0, ""),
}


def read(text: str) -> Tree | None:
    """None for what is not an expression, which the assembler can then judge."""
    tokens = _TOKEN.findall(text)[::-1]

    def closed() -> Tree:
        tree = binary(0)
        if tokens.pop() != ")":
            raise IndexError
        return tree

    def unary() -> Tree:
        token = tokens.pop()
        if token == "(":
            return closed()
        if token in ("-", "+", "~", "!"):
            return token, unary()
        if not re.match(r"[\w.\\']", token):
            raise IndexError
        if tokens and tokens[-1] == "(":
            tokens.pop()
            return token, closed()
        return str(token)

    def binary(level: int) -> Tree:
        tree = unary()
        while tokens and _BINDING.get(tokens[-1], -1) >= level:
            symbol = tokens.pop()
            tree = symbol, tree, binary(_BINDING[symbol] + 1)
        return tree

    try:
        tree = binary(0) if len(tokens) <= _MAX_TOKENS else None
    except IndexError:
        return None
    return None if tokens else tree


def write(tree: Tree, names: Mapping[str, str] | None = None) -> str:
    """GNU's text, with `names` replaced, and with parentheses wherever binding could differ."""
    if isinstance(tree, str):
        return (names or {}).get(tree, tree)
    symbol, *operands = tree
    texts = [write(each, names) for each in operands]
    for index, each in enumerate(operands):
        chained = index == 0 and len(tree) == 3 and symbol in "+-" and each[0] in "+-*"
        if len(each) == 3 and not isinstance(each, str) and not chained:
            texts[index] = f"({texts[index]})"
    if len(texts) == 2:
        return f"{texts[0]}{symbol}{texts[1]}"
    if symbol.lower() == "exp2":
        return f"(1<<{texts[0]})"
    if symbol.lower() in FUNCTIONS:
        shift, mask, _ = FUNCTIONS[symbol.lower()]
        return f"(({texts[0]}>>{shift})&{mask:#x})"
    return symbol + (texts[0] if symbol in "-+~!" else f"({texts[0]})")


def in_bytes(tree: Tree, code_labels: Collection[str], here: str) -> tuple[str, bool] | None:
    """Where `tree` has labels that count words: its text, and whether its value must be halved.

    `2*table + 1` is a byte address already; `start + 1` is half of the byte address `start + 2`.
    """
    labels = [word for word in _words(tree) if word in code_labels]
    if not labels:
        return None
    spelt = {label: here if label.upper() == "PC" else label for label in labels}
    anchor = spelt[labels[0]]
    from_anchor = {k: "0" if v == anchor else f"(({v}-({anchor}))/2)" for k, v in spelt.items()}
    rest = write(tree, from_anchor)
    slope = _value(tree, dict.fromkeys(labels, 1)) - _value(tree, dict.fromkeys(labels, 0))
    if slope == 0:
        return rest, False
    if abs(slope) > 2:
        return None
    factor = "2*" if abs(slope) == 1 else ""
    offset = "" if rest in ("0", "0*2", "2*0", "0<<1") else f"{'+-'[slope < 0]}{factor}({rest})"
    return f"-({anchor}{offset})" if slope < 0 else anchor + offset, abs(slope) == 1


def _words(tree: Tree) -> list[str]:
    return [tree] if isinstance(tree, str) else [w for each in tree[1:] for w in _words(each)]


def _value(tree: Tree, labels: Mapping[str, int]) -> int:
    """Enough arithmetic to find how fast `tree` grows with its labels. Too fast, if not linear."""
    if isinstance(tree, str):
        return int(tree[:9]) if re.fullmatch("[0-9]+", tree) else labels.get(tree, 1000)
    values = [_value(each, labels) for each in tree[1:]]
    if tree[0] in _LINEAR:
        return _LINEAR[tree[0]](*[0, *values][-2:])
    return 1000 * sum(values)
