"""The hybrid and caching methods, the C baseline, and P-192 with a separate reduction."""

from itertools import groupby, product

import pytest
from support import breaches, load, products_of

import avrkit
from avrkit.spec.primes import P192

OC, COC = CACHING = ("operand_caching", "consecutive_operand_caching")
HYBRIDS = [{"d": d, "carry_catchers": c} for c, top in ((0, 6), (1, 4)) for d in range(1, top + 1)]
CACHES = [{"e": e} for e in range(1, 11)]
CHOICES = {"hybrid": HYBRIDS, OC: CACHES, COC: CACHES}


def run(name, n, **options):
    return load(name, 8 * n, **options).run(3, 5)


def order(run):
    found = products_of(run.internals.call)
    assert not found.unlabelled
    return [each.place for each in found.labelled]


def factors(run):
    """The two bytes that each `mul` took, in order."""
    trace = run.trace
    muls = {pc for pc, instruction in trace.code.items() if instruction.op.mnemonic == "mul"}
    return [(d, r) for pc, d, r in zip(trace.pc, trace.d, trace.r, strict=True) if pc in muls]


def by_columns(places):
    return sorted(places, key=lambda place: (sum(place), -place[0]))


def square(n):
    return list(product(range(n), repeat=2))


@pytest.mark.parametrize(
    ("name", "bits", "limit"),
    [
        ("hybrid", 160, 2731),
        (OC, 160, 2475),
        (OC, 192, 3547),
        (OC, 256, 6201),
        (COC, 160, 2436),
        (COC, 192, 3544),
        (COC, 256, 6260),
        ("p192_mul", 192, 3677),
        ("p192_mul_coc", 192, 4122),
    ],
)
def test_no_slower_than_the_published_code(name, bits, limit):
    assert run(name, bits // 8).cycles <= limit


def test_hybrid_without_catchers_is_no_slower_than_guras():
    assert run("hybrid", 20, d=5, carry_catchers=0).body <= 3106


def test_c_schoolbook_goes_row_by_row():
    assert order(run("c_schoolbook", 8)) == square(8)


@pytest.mark.parametrize("catchers", [0, 1])
@pytest.mark.parametrize(("n", "d"), [(4, 2), (7, 3), (20, 4)])
def test_hybrid_scans_columns_of_words_and_rows_within_them(n, d, catchers):
    done = run("hybrid", n, d=d, carry_catchers=catchers)
    words = -(-n // d)
    assert order(done) == [
        (i, j)
        for x, y in by_columns(square(words))
        for i, j in square(n)
        if (i // d, j // d) == (x, y)
    ]
    assert (done.loads(), done.loads("z"), done.stores()) == (2 * n * words, 0, 2 * n)


@pytest.mark.parametrize(("n", "e"), [(3, 1), (4, 2), (8, 3), (5, 10), (20, 10), (32, 10)])
def test_operand_caching_scans_l_shaped_rows_from_the_shortest(n, e):
    done = run(OC, n, e=e)
    assert order(done) == sorted(
        by_columns(square(n)), key=lambda p: -(min(p[0], n - 1 - p[1]) // e)
    )
    stores = 2 * sum(range(n, 0, -e))
    assert (done.loads(), done.stores()) == (2 * stores - 2 * n, stores)


@pytest.mark.parametrize(("n", "e"), [(3, 1), (4, 2), (9, 3), (20, 10), (32, 8)])
def test_consecutive_operand_caching_scans_stairs(n, e):
    done, r = run(COC, n, e=e), n // e
    expected = []
    for k in range(r):
        tiles = {(x, k - 1) for x in range(r - k)} | {(x, k) for x in range(r - 1 - k, r)}
        expected += by_columns((i, j) for i, j in square(n) if (i // e, j // e) in tiles)
    assert order(done) == expected
    assert (done.loads(), done.stores()) == (2 * n * r - n + e, n * r + n)


@pytest.mark.parametrize(("n", "e"), [(5, 2), (8, 3), (24, 10)])
def test_short_tiles_still_load_b_once(n, e):
    done = run(COC, n, e=e)
    assert sorted(order(done)) == square(n)
    assert max(len(list(column)) for _, column in groupby(order(done), sum)) == e
    assert (done.loads("a"), done.loads("b")) == (n % e + n * (n // e), n)


@pytest.mark.parametrize(
    ("name", "options"), [(name, options) for name in CHOICES for options in CHOICES[name]], ids=str
)
def test_every_option_keeps_the_contract(name, options):
    for bits in (24, 104):  # Shorter than most words and caches; and a prime number of bytes.
        assert breaches(name, bits, effort=0.01, **options) == []


@pytest.mark.parametrize("n", [3, 5, 13])
@pytest.mark.parametrize("name", CHOICES)
def test_the_default_is_the_fastest(name, n):
    assert run(name, n).cycles == min(run(name, n, **each).cycles for each in CHOICES[name])


@pytest.mark.parametrize("given", [{"carry_catchers": 0}, {"d": 2}, {"d": 5}], ids=str)
def test_hybrid_chooses_the_fastest_value_of_the_other_option(given):
    rivals = [run("hybrid", 13, **each) for each in HYBRIDS if given.items() <= each.items()]
    assert run("hybrid", 13, **given).cycles == min(rival.cycles for rival in rivals)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("hybrid", {"d": 7}, "31 registers even without carry catchers.* 1 to 6"),
        ("hybrid", {"d": 5, "carry_catchers": 1}, "32 registers with carry catchers.* 1 to 4"),
        ("hybrid", {"d": 0}, "no bytes.* 1 to 6"),
        ("hybrid", {"carry_catchers": 2}, "0 or 1"),
        *((name, {"e": 11}, "22 registers.* 1 to 10") for name in CACHING),
        *((name, {"e": 0}, "no register.* 1 to 10") for name in CACHING),
    ],
)
def test_an_impossible_option_is_refused(name, options, message):
    with pytest.raises(avrkit.InputError, match=message):
        avrkit.load(name, 160, **options)


def test_p192_reduce_is_right_for_every_carry_and_both_folds():
    kernel, seen = load("p192_reduce"), set()
    for w in product((0, 2**64 - 1), repeat=6):
        for low in (w[0], w[0] ^ 1):
            a = low + sum(word << 64 * i for i, word in enumerate(w) if i)
            assert kernel.run(a).result % P192 == a % P192
            s = a % 2**192 + (w[3] + (w[4] << 64)) * (2**64 + 1) + w[5] * (2**128 + 2**64 + 1)
            seen.add((s >> 192, s - (s >> 192) * P192 >= 2**192))
    assert {carry for carry, _ in seen} == {0, 1, 2, 3}
    assert {carry for carry, overflows in seen if overflows} >= {1, 2}


def test_p192_reduce_reads_and_writes_each_byte_once():
    done = load("p192_reduce").run(3)
    assert ("mul" in done.instructions, done.loads(), done.stores()) == (False, 48, 24)


@pytest.mark.parametrize(("name", "whole"), [("p192_mul", "karatsuba"), ("p192_mul_coc", COC)])
def test_p192_multiplies_by_its_method_and_then_reduces(name, whole):
    done, plain = (load(each).run(3**121, 5**82) for each in (name, whole))
    assert factors(done) == factors(plain)
    assert (done.loads(), done.stores()) == (plain.loads() + 48, plain.stores() + 24)
    assert (done.loads("z"), done.stores("z")) == (0, 24)
