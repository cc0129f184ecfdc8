"""The unrolled kernels over optimal prime fields. test_contracts.py checks them on usual inputs."""

from itertools import product
from random import Random

import pytest
from avrkit.kernels.avr.opf import unrolled_mul16
from support import breaches, load, products_of

import avrkit
from avrkit.analysis.arithmetic.numbers import REDUCTION
from avrkit.api.published import published_tables
from avrkit.spec.primes import OPF_U, opf_modulus

SIZES = (160, 192, 224, 256)
UNROLLED = tuple(f"opf_{name}_unrolled" for name in ("mul", "sqr", "add", "sub", "mul16"))
MONTGOMERY = ("opf_mul_unrolled", "opf_sqr_unrolled")


def accepts(kernel, *operands):
    routine = kernel.internals.routine
    return routine.contract.accepts(operands, routine.call(operands).result)


@pytest.mark.parametrize("name", UNROLLED)
@pytest.mark.parametrize("bits", SIZES)
def test_each_is_faster_than_the_rolled_code_of_liu_et_al_and_our_own(name, bits):
    rows = published_tables()["liu2014_table1"]
    (theirs,) = (row.value for row in rows if (row.kernel, row.bits) == (name, bits))
    unrolled, rolled = (load(each, bits) for each in (name, name.removesuffix("_unrolled")))
    assert unrolled.internals.cycles < min(theirs, rolled.internals.cycles)


@pytest.mark.parametrize("name", UNROLLED)
@pytest.mark.parametrize(("bits", "u"), [(192, 0x8000), (256, 0xFFFF)])
def test_extreme_u(name, bits, u):
    assert breaches(name, bits, effort=0.03, u=u) == []


@pytest.mark.parametrize("name", MONTGOMERY)
@pytest.mark.parametrize(("bits", "u"), [(160, 0xCD3E), (160, 0x8080), (256, 0x9192)])
def test_every_product_is_labelled(name, bits, u):
    found, n = products_of(load(name, bits, u=u).internals.sample), bits // 8
    assert (found.unlabelled, found.for_quotient) == ([], [])
    reduction = sorted(each.place for each in found.labelled if each.rhombus == REDUCTION)
    assert reduction == [(i, j) for i in range(n) for j in (n - 2, n - 1)]


@pytest.mark.parametrize("u", [0x8000, 0xFFFF])
def test_reduction_where_borrows_and_the_added_p_run_furthest(u):
    kernel = load("opf_mul_unrolled", 160, u=u)
    p, r = kernel.modulus, 1 << 160
    for b in (0, 1, r - 1, p, *((1 << k) + d for k in range(8, 160, 8) for d in (-1, 0, 1))):
        for a in (1, r - 1, p - 1, p, r >> 1):
            assert accepts(kernel, a, b), (a, b)


@pytest.mark.parametrize("name", ["opf_add_unrolled", "opf_sub_unrolled"])
@pytest.mark.parametrize("u", [0x8000, 0xFFFE, 0xFFFF])
def test_sums_wherever_the_top_bytes_change_the_number_of_corrections(name, u):
    kernel = load(name, 160, u=u)
    k, tops = (136, 1 << 24) if u == 0xFFFF else (144, 1 << 16)
    lows = (0, 1, (1 << k) - 1)
    for edge, step in product((0, u << 144 - k), range(-2, 3)):
        if "add" in name:
            a_top, b_top = tops - 1, edge + step
        else:
            a_top, b_top = 2, 2 + edge + step
        for a_low, b_low in product(lows, repeat=2):
            a, b = a_top << k | a_low, b_top % tops << k | b_low
            assert accepts(kernel, a, b), (a, b)


def short_quotients(kernel):
    """Operands for which a b / p has just not reached a whole number, or just has."""
    random = Random(0)
    for _ in range(60):
        b = random.choice((0xFFFF, random.randrange(1, 1 << 16)))
        quotient = random.randrange(b)
        for step in (0, 1, (1 << 160) - kernel.modulus):
            yield (quotient * kernel.modulus + step) // b + 1, b


@pytest.mark.parametrize("u", [0x8000, 63_000, 65_525, 0xFFFF])
def test_mul16_where_the_quotient_steps(u):
    kernel = load("opf_mul16_unrolled", 160, u=u)
    assert all(accepts(kernel, a, b) for a, b in short_quotients(kernel))


def test_mul16_with_too_short_a_ratio_is_caught(monkeypatch):
    monkeypatch.setattr(unrolled_mul16, "ratio_bytes", lambda n, p: 3)
    kernel = avrkit.load("opf_mul16_unrolled", 160, u=0xFFFD)
    assert not all(accepts(kernel, a, b) for a, b in short_quotients(kernel))


def test_mul16_needs_at_most_five_bytes_of_the_ratio():
    assert {unrolled_mul16.ratio_bytes(20, opf_modulus(160, u)) for u in OPF_U} == {3, 4, 5}
