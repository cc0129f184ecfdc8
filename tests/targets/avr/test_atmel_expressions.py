"""Atmel's expressions, against a model that shares no code with the parser."""

import ctypes
import math
import random
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from avrkit.targets.avr.atmel import expressions
from avrkit.targets.avr.atmel.addresses import CODE, Addresses
from avrkit.targets.avr.atmel.dialect import with_plain_hexadecimal
from avrkit.targets.avr.atmel.expressions import Refused
from avrkit.targets.own.user_kernel import build_text

NAMES = {"size": 24, "Top_1": -3, "zero": 0}
# C's precedence. A higher number binds more tightly.
PRECEDENCE = {
    **dict.fromkeys(("*", "/", "%"), 13),
    **dict.fromkeys(("+", "-"), 12),
    **dict.fromkeys(("<<", ">>"), 11),
    **dict.fromkeys(("<", "<=", ">", ">="), 10),
    **dict.fromkeys(("==", "!="), 9),
    **{"&": 8, "^": 7, "|": 6, "&&": 5, "||": 4},
}
ATOM, UNARY, CHOICE = 15, 14, 3
BYTES = {"low": (0, 1), "byte1": (0, 1), "high": (1, 2), "byte2": (1, 2), "byte3": (2, 3)}
BYTES |= {"byte4": (3, 4), "lwrd": (0, 2), "hwrd": (2, 4)}
FUNCTIONS = [*BYTES, "page", "exp2", "log2", "abs", "int"]

# A tree is a number, a name, or a tuple of an operator and its operands.
trees = st.recursive(
    st.integers(0, 9)
    | st.integers(0, 127)
    | st.integers(0, 2**64 - 1)
    | st.sampled_from([2**63 - 1, 2**63, *NAMES]),
    lambda inner: (
        st.tuples(st.sampled_from(list(PRECEDENCE)), inner, inner)
        | st.tuples(st.sampled_from([*"-+~!", *FUNCTIONS]), inner)
        | st.tuples(st.just("?"), inner, inner, inner)
    ),
    max_leaves=12,
)


def model(tree):
    """The value as C computes it in an int64_t that wraps. ArithmeticError if it has none."""
    return ctypes.c_int64(unwrapped(tree)).value


def unwrapped(tree):
    match tree:
        case int() | str():
            return NAMES.get(tree, tree)
        case ("?", condition, yes, no):
            return model(yes) if model(condition) else model(no)
        case ("&&", a, b):
            return model(a) != 0 and model(b) != 0
        case ("||", a, b):
            return model(a) != 0 or model(b) != 0
        case (symbol, a, b):
            return binary(symbol, model(a), model(b))
        case (symbol, a):
            return unary(symbol, model(a))


def binary(symbol, a, b):
    if symbol in ("/", "%"):
        quotient = math.trunc(Fraction(a, b))
        return quotient if symbol == "/" else a - b * quotient
    if symbol in ("<<", ">>") and b not in range(64):
        raise ArithmeticError
    return eval(f"a {symbol} b")


def unary(symbol, a):
    if symbol in BYTES:
        return int.from_bytes(a.to_bytes(8, "little", signed=True)[slice(*BYTES[symbol])], "little")
    if symbol == "exp2":
        return binary("<<", 1, a)
    if symbol == "log2":
        if a < 1:
            raise ArithmeticError
        return max(n for n in range(64) if 2**n <= a)
    return {"page": a // 2**16 % 64, "!": a == 0, "~": -1 - a, "-": -a, "abs": abs(a)}.get(
        symbol, a
    )


def written(tree, rng=None, at_least=0):
    """`tree` as text that binds `at_least` so tightly. With no `rng`, as plainly as can be."""

    def pick(*forms):
        return rng.choice(forms) if rng else forms[0]

    def inner(each, precedence):
        return pick("", " ", "\t ") + written(each, rng, precedence) + pick("", " ")

    precedence = ATOM
    match tree:
        case str():
            text = tree
        case int():
            forms = [f"{tree}", f"{tree:#x}", f"{tree:#X}", f"${tree:X}", f"0{tree:o}"]
            forms += [f"{tree:#_b}", f"{tree:#_x}"]
            if 32 <= tree < 127:
                forms.append(f"'{chr(tree)}'" if chr(tree) not in "'\\" else f"'\\{chr(tree)}'")
            if tree < 128:
                forms += [f"'\\x{tree:02x}'", f"'\\{tree:o}'"]
            text = pick(*forms)
        case ("?", a, b, c):
            text, precedence = f"{inner(a, CHOICE + 1)}?{inner(b, 0)}:{inner(c, CHOICE)}", CHOICE
        case (symbol, a, b):
            precedence = PRECEDENCE[symbol]
            text = inner(a, precedence) + symbol + inner(b, precedence + 1)
        case (name, a) if name in FUNCTIONS:
            text = f"{pick(name, name.upper())}{pick('', ' ')}({inner(a, 0)})"
        case (symbol, a):
            text, precedence = symbol + inner(a, UNARY), UNARY
    return f"({text})" if precedence < at_least or pick(False, False, False, True) else text


def evaluated(text):
    """As a statement's operand is: a tree if names are left in it, or None if it is malformed."""
    tree = expressions.read(with_plain_hexadecimal(text))
    if tree is None:
        return None
    return expressions.fold(tree, lambda name: NAMES.get(name, name), NAMES.__contains__)


@settings(max_examples=150)
@given(trees, st.randoms(use_true_random=True))
def test_an_expression_has_the_models_value_however_it_is_written(tree, rng):
    for text in (written(tree), *(written(tree, rng) for _ in range(3))):
        try:
            expected = model(tree)
        except ArithmeticError:
            with pytest.raises(Refused):
                evaluated(text)
        else:
            assert evaluated(text) == expected, text


@settings(max_examples=4)
@given(st.lists(trees, min_size=30, max_size=30), st.randoms(use_true_random=True))
@example([("?", 1, 255, 15), *map(ord, ";$,:'\"\\/#@(?")] * 20, random.Random(0))
def test_a_source_file_gets_the_same_values(forest, rng):
    """Here the text also passes the reader of lines, the preprocessor and the assembler."""
    rows, expected = [f".equ {name} = {value}" for name, value in NAMES.items()], b""
    for tree in forest:
        with suppress(ArithmeticError):
            expected += model(tree).to_bytes(8, "little", signed=True)
            rows.append(f".dq {written(tree, rng)} ; a comment")
    flash = build_text("\n".join([*rows, "ret"]), "k.asm").program.flash
    assert flash[:-2] == expected


@pytest.mark.parametrize("first", PRECEDENCE)
def test_every_pair_of_operators_binds_as_in_c(first):
    for second in PRECEDENCE:
        for a, b, c in ((7, 3, 2), (2, 2, 1), (0, 1, 2), (1, 5, 5), (1, 1, 3)):
            for tree in ((second, (first, a, b), c), (first, a, (second, b, c))):
                with suppress(ArithmeticError):
                    expected = model(tree)
                    assert evaluated(written(tree)) == expected, tree


PIECES = [*PRECEDENCE, *FUNCTIONS, *NAMES, *"()()?:~!'\"\\$@._, 0189xé²٣\n"]
PIECES += ["defined", "strlen", "strlen(", '"ab"', "'a'", "0x", "0b", "1e", "frac", "label"]


@settings(max_examples=250)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
@example("9" * 5000)
@example("(" * 300)
@example("-" * 399 + "1")
@example("1?" * 150 + "1")
@example("label" + "+label" * 199)
@example("abs(" * 50 + "label" + ")" * 50)
@example("'\\777'")
def test_any_text_is_read_or_refused(text):
    with suppress(Refused):
        value = evaluated(text)
        if isinstance(value, int):
            assert -(2**63) <= value < 2**63
        if value is not None:
            assert Addresses({"label": CODE}).operand("ldi", value)
