"""The profile and the leakage view."""

import json
import re
from functools import cache

import pytest
from layout import faults
from support import load

import avrkit
from avrkit import leakage, profile
from avrkit.analysis.costs import stacks
from avrkit.analysis.secrets import timeline
from avrkit.api.curves import sample_run

SECRET = 0x1D3C_0F00_FF55_A001_8000_7E11_2345_6789_ABCD_EF02
FUNCTIONS = ".global f $ .global g\n"
# Each has a row for each stack: its calls, and its own cycles by the datasheet.
PROGRAMS = {
    "nested calls": (
        "rcall f $ call f $ rcall g $ ret\nf: rcall g $ ret\ng: nop $ ret",
        {"k": (1, 14), "k > f": (2, 14), "k > f > g": (2, 10), "k > g": (1, 5)},
    ),
    "a tail call": (
        FUNCTIONS + "rcall f $ nop $ ret\nf: rjmp g\ng: nop $ ret",
        {"k": (1, 8), "k > f": (1, 2), "k > f > g": (1, 5)},
    ),
    "only a tail call": (FUNCTIONS + "jmp f\nf: nop\ng: ret", {"k": (1, 3), "k > f": (1, 5)}),
    "a jump to a label": (
        "rcall f $ ret\nf: rjmp on\non: ret",
        {"k": (1, 7), "k > f": (1, 6)},
    ),
    "a loop through two functions": (
        FUNCTIONS + "ldi r18, 3 $ rcall f $ ret\nf: rjmp g\ng: dec r18 $ breq 1f $ rjmp f\n1: ret",
        {"k": (1, 8), "k > f": (1, 6), "k > f > g": (3, 15)},
    ),
    "rcall to take stack": (
        "rcall f $ ret\nf: rcall .+0 $ rcall g $ pop r0 $ pop r0 $ ret\ng: ret",
        {"k": (1, 7), "k > f": (1, 14), "k > f > g": (1, 4)},
    ),
    "rcall to run twice": (
        "rcall f $ ret\nf: rcall .+0 $ nop $ ret",
        {"k": (1, 7), "k > f": (1, 13)},
    ),
    "a return from two functions": (
        "rcall f $ nop $ ret\nf: rcall g $ ret\ng: pop r0 $ pop r0 $ ret",
        {"k": (1, 8), "k > f": (1, 3), "k > f > g": (1, 8)},
    ),
    "icall, and recursion": (
        "ldi r18, 2 $ ldi r30, pm_lo8(f) $ ldi r31, pm_hi8(f) $ icall $ ret\n"
        "f: dec r18 $ breq 1f $ icall\n1: ret",
        {"k": (1, 10), "k > f": (1, 9), "k > f > f": (1, 7)},
    ),
}


@cache
def small(text):
    source = ".global k\nk:\n" + text.replace(" $ ", "\n") + "\n"
    return avrkit.build(source, "mul", 8, entry="k", name="k")


@cache
def curve_run(name, k):
    return load(name, 160).run(k)


@cache
def both():
    runs = curve_run("opf_double_and_add", SECRET), curve_run("opf_ladder", SECRET)
    return leakage(*runs, curve_run("opf_ladder", 1), names=["binary", "ladder", "other"])


def rows_of(name):
    return both().data.query("run == @name").drop(columns="run").reset_index(drop=True)


def read_scalar(data):
    letters = "".join(data.operation.map({"point_double": "D", "point_add": "A"}).dropna())
    return int("1" + letters.replace("DA", "1").replace("D", "0"), 2)


@pytest.mark.parametrize("case", PROGRAMS)
def test_stacks_by_hand_wherever_the_windows_end(case, monkeypatch):
    text, expected = PROGRAMS[case]
    for steps in (1, 2, 3, 1000):
        monkeypatch.setattr("avrkit.machine.routine.WINDOW_STEPS", steps)
        data = profile(small(text)).data
        assert {row.stack: (row.calls, row.own) for row in data.itertuples()} == expected


def test_a_curves_profile_agrees_with_the_simulators_own_counts():
    run = curve_run("opf_ladder", SECRET)
    figure = profile(run)
    data = figure.data.set_index("stack")
    assert data.own.sum() == data.total["opf_ladder"] == run.cycles
    assert data.seconds["opf_ladder"] == run.seconds
    for stack, row in data.iterrows():
        children = data[data.index.str.startswith(f"{stack} > ") & (data.depth == row.depth + 1)]
        assert row.total == row.own + children.total.sum()
    steps = run.internals.kernel.order.bit_length()
    assert data.calls["opf_ladder > ladder_step > point_double > opf_sqr_unrolled"] == 2 * steps

    program, counts, products = (
        run.internals.call.routine.program,
        run.internals.call.profile.counts,
        0,
    )
    for name in ("opf_mul_unrolled", "opf_sqr_unrolled"):
        rows = data[data.function == name]
        assert rows.calls.sum() == counts[program.entry(name)]
        assert rows.total.sum() == rows.calls.sum() * load(name, 160).internals.sample.cycles
        products += rows.total.sum()
    assert f"take {products / run.cycles:.1%}" in repr(figure)
    assert f"{run.seconds:.3g} s at 7.3728 MHz" in repr(figure)
    assert faults(figure._scene) == []


def test_the_share_counts_ones_own_multiplication_with_its_calls_and_its_reduction():
    inner = load("karatsuba").assembly.replace("karatsuba", "inner")
    source = f".global outer\nouter:\ncall inner\nret\n{inner}"
    mine = avrkit.build(source, "mul", 192, entry="outer", name="mine")
    figure = profile(avrkit.load("p192_scalar_mul", mul=mine))
    data = figure.data
    calls, spent = data[data.function == "mine"].calls.sum(), data.groupby("work").own.sum()
    assert spent["multiplication"] == calls * mine.internals.sample.cycles > 0
    assert spent["reduction"] == calls * load("p192_reduce").internals.sample.cycles
    assert f"take {(spent['multiplication'] + spent['reduction']) / spent.sum():.1%}" in repr(
        figure
    )
    assert faults(figure._scene) == []


@pytest.mark.parametrize(("name", "bits"), [("p192_rsr_mul", 192), ("opf_mul", 160)])
def test_a_kernel_that_calls_nothing_is_profiled_by_phase(name, bits):
    run = sample_run(load(name, bits))
    figure = profile(run)
    phases = figure.data.query("depth == 1").set_index("function").total.to_dict()
    expected = {phase: cycles.total() for phase, cycles in run.internals.breakdown.phases.items()}
    assert phases == {phase: n for phase, n in expected.items() if phase != "no phase"}
    assert "by phase" in repr(figure)
    assert "Field" not in repr(figure)


def test_a_numbered_phase_is_entered_once_for_each_number():
    data = profile(load("product_scanning", 32)).data.set_index("function")
    assert data.calls["every column"] == 7


def test_deep_recursion_is_cut_short_in_the_picture_alone():
    figure = profile(small("ldi r18, 30\nf: dec r18 $ breq 1f $ rcall f\n1: ret"))
    assert figure.data.depth.tolist() == list(range(30))
    assert "Only 10 of 30 levels" in repr(figure)


def test_double_and_add_gives_its_scalar_away():
    data = rows_of("binary")
    assert read_scalar(data) == SECRET
    assert data.cycles.sum() == curve_run("opf_double_and_add", SECRET).cycles
    assert (data.cycle + data.cycles)[:-1].tolist() == data.cycle[1:].tolist()
    doublings = data.index[data.operation == "point_double"]
    # The formulas have no branches, but between each two doublings a secret steers one.
    assert data.secret_branches[doublings].sum() == 0
    assert set(data.secret_branches.cumsum()[doublings].diff().dropna()) == {1}
    digits = "".join(label.text for label in both()._scene.labels if label.text in ("0", "1"))
    assert len(digits) > 12
    assert f"{SECRET:b}".startswith("1" + digits)


@pytest.mark.parametrize("k", [1, 2, 3, 0b100000, 0b111111])
def test_a_short_scalar_is_given_away_too(k):
    figure = leakage(curve_run("opf_double_and_add", k))
    assert read_scalar(figure.data) == k
    assert faults(figure._scene) == []


def test_the_ladder_gives_nothing_away():
    ladder = rows_of("ladder")
    assert ladder.equals(rows_of("other"))
    assert (ladder.operation == "point_add").sum() == load("opf_ladder", 160).order.bit_length()
    assert ladder.secret_branches.sum() == ladder.secret_addresses.sum() == 0
    assert re.findall(r"(\w+): [\d,]+ cycles, step for step the same as (\w+)", repr(both())) == [
        ("other", "ladder")
    ]


def test_a_leak_that_costs_no_time_is_seen(monkeypatch):
    kernel = small(
        "movw r30, r22 $ ld r18, Z $ sbrc r18, 0 $ nop\n"
        "andi r18, 128 $ add r30, r18 $ ld r18, Z $ ret"
    )
    runs = [kernel.run(a, 0) for a in (0, 1, 2)]
    for steps in (1, 3, 1000):
        monkeypatch.setattr("avrkit.machine.routine.WINDOW_STEPS", steps)
        figure = leakage(*runs)
        counts = figure.data[["cycles", "secret_branches", "secret_addresses"]]
        assert counts.to_numpy().tolist() == [[13, 1, 1]] * 3
        assert re.findall(r"(run \d): 13 cycles, step", repr(figure)) == ["run 3"]
        marks = {mark.name: mark for mark in figure._scene.marks}
        assert [x for x, _ in marks["a branch on a secret"].points] == [3] * 3
        assert [x for x, _ in marks["an address from a secret"].points] == [7] * 3


def test_the_files_hold_the_timeline_and_not_the_scalar(tmp_path):
    kept = json.dumps(both()._repr_mimebundle_())
    assert len(kept) < 250_000
    for kind in ("svg", "pdf", "csv"):
        both().save(file := tmp_path / f"leakage.{kind}")
        assert b"withheld" in file.read_bytes()
        kept += file.read_bytes().decode("latin-1")
    assert f"{SECRET:x}" not in kept


def test_a_point_is_in_the_provenance():
    kernel = load("opf_double_and_add", 160)
    x, y = kernel.generator
    for view in (profile, avrkit.cycle_breakdown):
        assert view(kernel.run(2)).provenance["operands"] == f"k = 0x2, point = ({x:#x}, {y:#x})"


def test_the_layout_of_calls_and_of_leaks():
    kernels = [load("opf_inv", 64), load("karatsuba_rps", 1024), load("look_ahead")]
    figures = [view(kernel) for kernel in kernels for view in (profile, leakage)]
    for figure in (*figures, leakage(*kernels), both()):
        assert faults(figure._scene) == [], figure


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: leakage(), "from 1 to 6 runs"),
        (lambda: leakage(*[load("karatsuba")] * 7), "from 1 to 6 runs"),
        (lambda: leakage(load("karatsuba"), names="a"), "a list of 1"),
        (lambda: leakage([load("karatsuba")]), r"write \*list"),
        (lambda: profile("opf_ladder"), "Cannot draw a str"),
        (lambda: profile(load("look_ahead")), "different call stacks"),
        (lambda: leakage(load("opf_inv", 64)), "Choose a smaller size"),
    ],
)
def test_mistakes(mistake, complaint, monkeypatch):
    monkeypatch.setattr(timeline, "_MOST_SPANS", 100)
    if "stacks" in complaint:
        monkeypatch.setattr(stacks, "MOST_STACKS", 3)
    with pytest.raises(avrkit.InputError, match=complaint):
        mistake()
