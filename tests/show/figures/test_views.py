"""What the carry, fold, traffic and waterfall figures say, against cases done by hand."""

from random import Random

import pytest
from support import SMALL_MUL, load

import avrkit
from avrkit.analysis.arithmetic.folds import folding
from avrkit.api.curves import sample_run
from avrkit.api.figures.of_runs import carry_ripple, fold_diagram, memory_traffic, waterfall
from avrkit.spec.named_contracts import make_contract
from avrkit.spec.primes import P192

P256 = 2**256 - 2**224 + 2**192 + 2**96 - 1


def mine(text):
    return avrkit.build(text, "mul", 16).run(3, 5)


@pytest.mark.parametrize(
    ("start", "chain", "expected"),
    [
        ("01 ff ff ff", "add r18, r23; adc r19, r1; adc r20, r1; adc r21, r1", [(3, 3)]),
        ("01 ff 07 ff", "add r18, r23; adc r19, r1; adc r20, r1; adc r21, r1", [(2, 3)]),
        ("00 ff ff ff", "add r18, r23; adc r19, r1; adc r20, r1; adc r21, r1", []),
        # ff + ff would carry anyway, so what leaves it is a new carry.
        ("01 ff ff 00", "add r18, r23; adc r19, r23; adc r20, r1; adc r21, r1", [(1, 3), (2, 2)]),
        ("00 05 00 09", "subi r18, 1; sbci r19, 5; dec r22; sbc r20, r1; sbc r21, r1", [(3, 3)]),
        ("00 00 00 00", "subi r18, 1; sbc r19, r19; sbc r20, r1", [(1, 2), (1, 1)]),
        ("01 ff ff ff", "add r18, r23; adc r19, r1; add r20, r1; adc r21, r1", [(1, 1)]),
    ],
)
def test_a_carrys_distance_and_room(start, chain, expected):
    loads = [f"ldi r{18 + k}, 0x{byte}" for k, byte in enumerate(start.split())]
    run = mine("\n".join(["ldi r23, 0xff", *loads, *chain.split("; "), "ret"]))
    assert [(row["distance"], row["room"]) for row in carry_ripple(run)._rows] == expected


def test_hard_operands_send_carries_where_uniform_ones_never_do():
    counts = carry_ripple(load("p192_reduce")).data.set_index("distance")
    assert counts.uniform[1] > 50 * counts.uniform[2] > 0
    assert counts.uniform.loc[5:].sum() == 0 < counts.hard.loc[20:].sum()


def landings(name):
    data = fold_diagram(load(name)).data
    return {
        word: dict(zip(rows["to bit"], rows.times, strict=True))
        for word, rows in data.groupby("word")
    }


def test_the_plain_fold_is_nists():
    assert landings("p192_mul") == {
        **{f"w{k}": {64 * k: 1} for k in range(3)},
        "w3": {64: 1, 0: 1},
        "w4": {128: 1, 64: 1},
        "w5": {128: 1, 64: 1, 0: 1},
    }


def test_the_shifted_fold_comes_from_both_sides():
    found = landings("p192_rsr_mul")
    assert found["w0"] == {160: -1, 96: 1, 32: 1}
    assert (found["w1"], found["w3"], found["w9"]) == ({128: 1, 0: -1}, {0: 1}, {64: 1, 0: 1})


@pytest.mark.parametrize(
    "contract",
    [
        make_contract("p192_reduce", 192),
        make_contract("rsr_mul", 192),
        make_contract("montgomery", 192, modulus=P192),
        make_contract("montgomery", 256, modulus=P256),
        make_contract("modmul", 256, modulus=P256),
    ],
    ids=lambda contract: f"{contract.name}{contract.bits}",
)
def test_the_folded_sum_is_congruent(contract):
    product = Random(1).getrandbits(2 * contract.bits)
    assert ((folding(contract).total(product) << contract.shift) - product) % contract.modulus == 0


def test_a_fold_tells_of_a_wrong_result():
    idle = avrkit.build("ret", "p192_mul")
    assert "NOT congruent" in repr(fold_diagram(idle.run(3, 5)))
    assert "is congruent" in repr(fold_diagram(load("p192_rsr_mul")))


def test_traffic_lists_each_access():
    data = memory_traffic(mine(SMALL_MUL)).data
    assert list(data.itertuples(index=False, name=None)) == [
        (1, "load", "a", 0),
        (3, "load", "a", 1),
        (6, "load", "b", 0),
        (8, "load", "b", 1),
        *((28 + 2 * k, "store", "z", k) for k in range(4)),
    ]


def test_crowded_traffic_is_merged_in_the_picture_but_not_in_the_data():
    run = sample_run(load("opf_mul", 1024))
    figure = memory_traffic(run)
    counts = figure.data.access.value_counts()
    assert (counts["load"], counts["store"]) == (run.loads(), run.stores())
    assert figure.to_svg().count("h.01") < 2000 < counts.sum()
    assert "A mark stands for all in" in repr(figure)


@pytest.mark.parametrize("by", ["class", "phase"])
def test_a_waterfall_accounts_for_every_cycle(by):
    before, after = sample_run(load("p192_mul")), sample_run(load("p192_rsr_mul"))
    figure = waterfall(before, after, by=by)
    sums = figure.data[["before", "after", "change"]].sum().tolist()
    assert sums == [before.cycles, after.cycles, after.cycles - before.cycles]
    bars = [bar for bar in figure.to_plotly().data if bar.type == "bar" and bar.hovertext]
    assert sum(sum(bar.x) for bar in bars) == after.cycles - before.cycles


def test_a_squares_diagonal_and_doubled_half():
    traces = {t.name: t for t in avrkit.rhombus(load("sqr_lazy_doubling", 48)).to_plotly().data}
    assert sorted(traces["diagonal, added once"].x) == [0, 2, 4, 6, 8, 10]
    assert len(traces["its mirror image"].x) == 15
    assert "computed once, doubled" in traces


def test_only_a_special_modulus_makes_products_vanish():
    assert "360 products vanish" in avrkit.rhombus(load("opf_mul", 160)).to_svg()
    assert "vanish" not in avrkit.rhombus(load("mont_fips", 32)).to_svg()


@pytest.mark.parametrize(("name", "changes"), [("mont_sos", "once"), ("mont_cios", "7 times")])
def test_the_lanes_tell_montgomery_variants_apart(name, changes):
    assert f"changes rhombus {changes}<" in avrkit.rhombus(load(name, 32)).to_svg()


@pytest.mark.parametrize("view", [memory_traffic, carry_ripple])
def test_a_kernel_that_does_nothing_is_drawn(view):
    figure = view(mine("ret"))
    assert figure.data.empty
    assert "no access" in figure.to_svg() or "no carries" in figure.to_svg()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: fold_diagram(load("product_scanning", 32)), "no modulus"),
        (lambda: fold_diagram(load("opf_mul", 64)), "draw its rhombus"),
        (lambda: fold_diagram(load("p192_add")), "no double-length product"),
        (lambda: avrkit.rhombus(load("ladder_point_add", 160)), "field kernels"),
        (lambda: waterfall(load("p192_mul")), "two or more"),
        (lambda: waterfall(load("p192_mul"), load("p192_mul"), by="phases"), "mean 'phase'"),
        (lambda: carry_ripple(), "nothing to draw"),
        (lambda: carry_ripple(mine("ret"), names="x"), "a list of 1"),
        (lambda: memory_traffic("karatsuba"), "Cannot draw a str"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(avrkit.InputError, match=message):
        draw()
