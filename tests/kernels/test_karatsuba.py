"""Karatsuba at every size and depth, and Montgomery multiplication built on it."""

from itertools import product

import pytest
from support import breaches, case, load, products_of

import avrkit
from avrkit.errors import InputError

DEPTHS = {
    32: (1, 2),
    48: (1,),
    64: (1, 2, 3),
    80: (1,),
    96: (1, 2),
    112: (1,),
    128: (1, 2, 3, 4),
    144: (1,),
    160: (1, 2),
    192: (2, 3),
    224: (2,),
    256: (2, 3, 4, 5),
}
VARIANTS = [(bits, depth) for bits, depths in DEPTHS.items() for depth in depths]


def byte_products(bits, depth):
    return 3**depth * (bits // 8 >> depth) ** 2


@pytest.mark.parametrize(
    ("name", "bits", "limit"),
    [
        # Seo and Kim (2014), Table 2.
        ("mont_kcm", 160, 7753),
        ("mont_kcm", 192, 10653),
        ("mont_kcm", 224, 14033),
        ("mont_kcm", 256, 17761),
    ],
)
def test_cycle_limits(name, bits, limit):
    assert load(name, bits).run(3, 5).cycles <= limit


@pytest.mark.parametrize(("bits", "depth"), [case(*x, is_quick=x[0] <= 128) for x in VARIANTS])
def test_each_level_makes_three_products_of_four(bits, depth):
    assert breaches("karatsuba", bits, effort=0.005, depth=depth) == []
    run = load("karatsuba", bits, depth=depth).run(3, 5)
    assert run.instructions["mul"] == byte_products(bits, depth)


@pytest.mark.parametrize("bits", DEPTHS)
def test_the_default_depth_is_the_fastest(bits):
    cycles = [load("karatsuba", bits, depth=depth).run(3, 5).cycles for depth in DEPTHS[bits]]
    assert load("karatsuba", bits).run(3, 5).cycles == min(cycles)


@pytest.mark.parametrize(("bits", "depth"), [(64, 1), (80, 1), (160, 1), (128, 2), (256, 2)])
def test_extreme_pieces_in_every_place(bits, depth):
    """Their differences take both signs and zero, and their sums carry furthest."""
    kernel, width = load("karatsuba", bits, depth=depth), bits >> depth
    values = (0, 1, 2**width - 2, 2**width - 1) if depth == 1 else (0, 2**width - 1)
    numbers = [
        sum(piece << width * i for i, piece in enumerate(pieces))
        for pieces in product(values, repeat=2**depth)
    ]
    for a, b in product(numbers, repeat=2):
        assert kernel.internals.routine.call((a, b)).result == a * b


@pytest.mark.parametrize("bits", [32, 80, 160])
def test_one_level_runs_low_then_high_then_middle_by_rows(bits):
    found, half = products_of(load("karatsuba", bits, depth=1).run(3, 5).internals.call), bits // 16
    assert found.unlabelled == []
    # At 80 bits, the middle product has a row for each byte of b's difference.
    factors = (p.right if bits == 80 and p.right.splits else p.left for p in found.labelled)
    rows = [(len(factor.splits), factor.limb) for factor in factors]
    expected = [*((0, i) for i in range(2 * half)), *((1, i) for i in range(half))]
    assert rows == [row for row in expected for _ in range(half)]
    corners = ((0, 0), (half, half), (half, 0))
    assert sorted(p.place for p in found.labelled) == sorted(
        (i + row, j + column) for i, j in corners for row in range(half) for column in range(half)
    )


def test_two_levels_have_four_middle_products():
    found = products_of(load("karatsuba", 256).run(3, 5).internals.call)
    assert found.unlabelled == []
    assert [block.size for block in found.blocks(found.main)] == [16, 8, 8, 8]


@pytest.mark.parametrize("name", ["karatsuba", "mont_kcm"])
@pytest.mark.parametrize(
    ("bits", "depth", "message"),
    [
        (192, 1, "registers run out.*: 2, 3"),
        (80, 2, "do not halve 2 times.*: 1"),
        (64, 0, "at least one level.*: 1, 2, 3"),
    ],
)
def test_an_impossible_depth_is_refused(name, bits, depth, message):
    with pytest.raises(InputError, match=message):
        avrkit.load(name, bits, depth=depth)


@pytest.mark.parametrize(("bits", "depth"), [(32, 2), (160, 1), (160, 2), (192, 3), (256, 2)])
def test_kcm_is_two_karatsuba_products_and_a_triangle(bits, depth):
    assert breaches("mont_kcm", bits, effort=0.01, depth=depth) == []
    run, n = load("mont_kcm", bits, depth=depth).run(3, 5), bits // 8
    steps = [s for s in range(len(run.trace)) if run.trace.instruction(s).mnemonic == "mul"]
    phases = [run.trace.phase(step) for step in steps]
    whole = byte_products(bits, depth)
    assert [p[0] for p in phases] == ["ab"] * whole + ["q"] * (n * (n + 1) // 2) + ["qm"] * whole
    assert [p[1] for p in phases[whole:-whole]] == [
        f"column {k}" for k in range(n) for _ in range(k + 1)
    ]
