"""Reverse product scanning, Karatsuba over it, and squaring in an optimal prime field."""

from itertools import product

import pytest
from support import load, products_of

RPS = ("rps", "sqr_rps", "karatsuba_rps", "sqr_karatsuba_rps")
REVERSED_GROUPS = [
    (i + di, j + dj) for i, j in product((0, 2), repeat=2) for di, dj in product((1, 0), repeat=2)
]
WORD_SQUARE = [(0, 3), (0, 2), (1, 3), (1, 2), (2, 3), (0, 1), (0, 0), (1, 1), (2, 2), (3, 3)]


def run(name, bits, a=3, b=5):
    kernel = load(name, bits)
    return kernel.run(a) if "sqr" in name else kernel.run(a, b)


def column(k, words):
    return [(i, k - i) for i in range(words) if 0 <= k - i < words]


def bytes_of(i, j, order):
    return [(4 * i + di, 4 * j + dj) for di, dj in order]


def steps_of(trace, *mnemonics):
    return [step for step in range(len(trace)) if trace.instruction(step).mnemonic in mnemonics]


def squared_places(name, words):
    """The places of a's byte products. Each byte is told by its value, and u's are none of them."""
    a = int.from_bytes(range(1, 4 * words + 1), "little")
    trace = run(name, 32 * words, a).trace
    steps = [step for step in steps_of(trace, "mul") if trace.phase(step) != ("reduce",)]
    return [(int(trace.d[step]) - 1, int(trace.r[step]) - 1) for step in steps]


@pytest.mark.parametrize(
    ("name", "bits", "limit"),
    [
        ("karatsuba_rps", 1024, 85_000),
        ("sqr_karatsuba_rps", 1024, 48_000),
        ("opf_sqr", 160, 2901),
        ("opf_sqr", 192, 3909),
        ("opf_sqr", 224, 5058),
        ("opf_sqr", 256, 6347),
        ("rps", 160, 2778),
    ],
)
def test_cycle_limits(name, bits, limit):
    assert run(name, bits).cycles <= limit


@pytest.mark.parametrize("name", ["rps", "sqr_rps"])
def test_the_code_is_under_a_kilobyte(name):
    assert len(load(name, 2048).internals.routine.program.flash) < 1024


@pytest.mark.parametrize("name", [*RPS, "opf_sqr"])
def test_the_header_says_what_is_inferred(name):
    assert "inferred" in load(name).internals.source.standalone[f"{name}.S"].split("*/")[0]


@pytest.mark.parametrize("words", [2, 5])
def test_rps_scans_columns_of_words_and_reverses_each_group(words):
    found = products_of(run("rps", 32 * words).internals.call)
    downwards = [*REVERSED_GROUPS[8:], *REVERSED_GROUPS[:8]]
    assert [each.place for each in found.labelled] == [
        place
        for k in range(2 * words - 1)
        for i, j in column(k, words)[:: -1 if k % 2 else 1]
        for place in bytes_of(i, j, downwards if k % 2 else REVERSED_GROUPS)
    ]


def test_a_word_product_has_16_multiplications_and_44_additions_and_a_column_5_more():
    trace = run("rps", 96).trace
    starts = steps_of(trace, "mul")[::16]
    ends = steps_of(trace, "cpse")
    assert len(starts) == 9
    for start in starts:
        steps = range(start, min(end for end in ends if end > start))
        names = [trace.instruction(step).mnemonic for step in steps]
        assert (names.count("mul"), names.count("add") + names.count("adc")) == (16, 44)
    ran = run("rps", 96).instructions
    assert ran["add"] + ran["adc"] == 9 * 44 + 5 * 5 + 2  # Two more find the operands' ends.


@pytest.mark.parametrize("n", [8, 20, 256])
def test_counts(n):
    s = n // 4
    multiply, square, opf = (run(name, 8 * n) for name in ("rps", "sqr_rps", "opf_sqr"))
    assert multiply.instructions["mul"] == n * n
    assert (multiply.loads(), multiply.stores()) == (2 * n * n // 4 - 8 * (s // 2), 2 * n)
    assert square.instructions["mul"] == n * (n + 1) // 2
    assert (square.loads(), square.stores()) == (n * n // 4, 2 * n)
    assert opf.instructions["mul"] == 8 * s * s + 10 * s
    assert opf.loads("a") == n * n // 4


@pytest.mark.parametrize("words", [2, 5])
def test_sqr_rps_scans_half_of_each_column(words):
    assert squared_places("sqr_rps", words) == [
        place
        for k in range(2 * words - 1)
        for i, j in column(k, words)
        if i <= j
        for place in bytes_of(i, j, REVERSED_GROUPS if i < j else WORD_SQUARE)
    ]


def test_opf_sqr_computes_each_byte_product_once_by_columns_of_words():
    places = squared_places("opf_sqr", 5)
    assert sorted(places) == [(i, j) for i in range(20) for j in range(i, 20)]
    assert places == sorted(places, key=lambda place: place[0] // 4 + place[1] // 4)


@pytest.mark.parametrize(
    ("name", "words", "pieces"),
    [
        ("karatsuba_rps", 7, [7]),
        ("karatsuba_rps", 11, [6, 6, 5]),
        ("karatsuba_rps", 32, [4] * 27),
        ("sqr_karatsuba_rps", 13, [13]),
        ("sqr_karatsuba_rps", 15, [8, 8, 7]),
        ("sqr_karatsuba_rps", 32, [8] * 9),
    ],
)
def test_karatsuba_makes_three_products_of_each_that_it_splits(name, words, pieces):
    direct = name.replace("karatsuba_", "")
    expected = sum(run(direct, 32 * piece).instructions["mul"] for piece in pieces)
    assert run(name, 32 * words).instructions["mul"] == expected


@pytest.mark.parametrize("name", ["karatsuba_rps", "sqr_karatsuba_rps"])
@pytest.mark.parametrize("words", [14, 15, 33, 64])
def test_karatsuba_with_extreme_halves(name, words):
    """Equal halves, both signs, and carries and borrows that cross a whole quarter."""

    def extremes(bits):
        return (0, 1, 1 << bits - 1, (1 << bits) - 1)

    cut = 32 * -(-words // 2)
    halves = product(extremes(cut), extremes(32 * words - cut))
    values = [low + (high << cut) for low, high in halves]
    for operands in product(values, repeat=1 if "sqr" in name else 2):
        assert run(name, 32 * words, *operands).result == operands[0] * operands[-1]


@pytest.mark.parametrize("name", ["karatsuba_rps", "sqr_karatsuba_rps"])
@pytest.mark.parametrize("words", [15, 29, 33, 57, 63, 64])
def test_karatsuba_keeps_to_the_stack_that_its_header_asks_for(name, words):
    assert run(name, 32 * words).stack_bytes <= 8 * words + 100
