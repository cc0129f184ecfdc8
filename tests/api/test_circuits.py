"""Circuits through the public interface: figures, sweeps, the ratios and the command."""

import json
from collections import Counter

import pytest
from circuits import NAMES, circuit
from layout import faults
from support import load

import avrkit
from avrkit.cli.main import main
from avrkit.spec.curves.curve import sec_curves
from avrkit.spec.curves.operation_counts import CountingField, scalar_multiplication


def public(thing):
    return " ".join(name for name in dir(thing) if not name.startswith("_"))


def test_the_public_names():
    ahead = circuit("look_ahead")
    assert public(ahead) == (
        "bits check chip contract export from_stored modulus name prove run shift to_stored waste"
    )
    assert public(ahead.run(2, 3)) == "correct corrections cycles multiplications operands result"
    assert tuple(avrkit.sizes(chip="iCE40")) == NAMES


@pytest.mark.parametrize(("name", "modulus"), [("mont_fips", 101), ("look_ahead", 100)])
def test_numbers_go_into_a_circuits_form_and_out(name, modulus):
    loaded = circuit(name, 56, modulus=modulus)
    assert loaded.from_stored(loaded.run(loaded.to_stored(6), loaded.to_stored(7)).result) == 42


def test_montgomerys_rhombi_are_full_and_go_by_columns():
    data = avrkit.rhombus(circuit("mont_fips").run(0, 0)).data
    places = [(i, k - i) for k in range(5) for i in range(3) if 0 <= k - i < 3]
    for x, y in ("ab", "qp"):
        drawn = data[data.left.str.startswith(x)]
        assert list(zip(drawn.left, drawn.right, strict=True)) == [
            (f"{x}[{i}]", f"{y}[{j}]") for i, j in places
        ]


@pytest.mark.parametrize(
    ("bits", "digit_bits"), [(80, 16), pytest.param(56, 12, marks=pytest.mark.exhaustive)]
)
def test_the_look_ahead_has_half_of_each_rhombus_and_two_more_rows(bits, digit_bits):
    figure, n = avrkit.rhombus(circuit("look_ahead", bits, 2, digit_bits=digit_bits)), 5
    pairs = n * (n - 1) // 2
    kinds = Counter(left.partition("[")[0] for left in figure.data.left)
    assert kinds == {"a": n, "Σa": pairs, "q": n + 2 * n - 3, "Σq": pairs}
    assert f"{4 * n} to find q" in repr(figure)
    assert faults(figure._scene) == []


@pytest.mark.parametrize("name", NAMES)
def test_the_breakdown_and_the_timeline_account_for_every_clock(name):
    run = circuit(name, clocks=3).run(2**40, 3**25)
    breakdown, timeline = (
        avrkit.cycle_breakdown(run),
        avrkit.clock_timeline(run, start=9, clocks=50),
    )
    by_class = breakdown.data.groupby("class").cycles.sum()
    assert (by_class.sum(), by_class["multiplying"]) == (run.cycles, 3 * run.multiplications)
    assert (len(timeline.data), (timeline.data.left != "").sum()) == (
        run.cycles,
        run.multiplications,
    )
    assert f"multiplier, {3 * run.multiplications / run.cycles:.0%}" in repr(timeline)
    assert faults(breakdown._scene) == faults(timeline._scene) == []
    assert timeline.provenance["chip"] == "iCE40, simulated by Amaranth"


def test_a_sweep_has_area_only_where_it_was_synthesised():
    table = avrkit.sweep(None, [48, 160, 161], chip="ice40", clocks_per_product=1)
    assert list(table.cells.isna()) == [True, False] * 2
    built = table.dropna()
    assert list(built.microseconds) == list((built.cycles / built.mhz).round(2))
    assert set(avrkit.size_sweep(table).data.kernel) == set(NAMES)


@pytest.mark.parametrize("bits", sec_curves())
def test_the_counted_scalar_multiplication_is_right(bits):
    curve = sec_curves()[bits]
    assert curve.y_squared(curve.generator[0]) == curve.generator[1] ** 2 % curve.p
    for k in (1, 3**60, curve.order - 1):
        found = scalar_multiplication(CountingField(curve.p), curve, k)
        assert found == curve.multiply(k, curve.generator)
    one, two, three = fields = [CountingField(curve.p) for _ in range(3)]
    for k, field in enumerate(fields, 1):
        scalar_multiplication(field, curve, k)
    assert two.multiplications - one.multiplications == (8 if curve.a else 7)
    assert three.multiplications - two.multiplications == 11


@pytest.mark.exhaustive
def test_our_ratios_stand_beside_the_quotients_of_the_slides_times():
    table = avrkit.reproduce("bluemel2005_fpga")
    times = table[table.quantity == "ms for ECMult"].pivot(index="bits", columns="method").published
    ratios = table.dropna(subset="measured")
    quotients = times["FPGA Montgomery"] / times["FPGA look-ahead"]
    assert list(ratios.published) == list(quotients.round(3))
    assert (ratios.measured / ratios.published).between(0.95, 1).all()
    figure = avrkit.published_beside_measured(table, "ratio for ECMult")
    assert figure.provenance["chip"].startswith("iCE40")


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        (lambda: circuit("karatsuba"), "no circuit 'karatsuba'. Choose from: mont_fips"),
        (lambda: circuit("look_ahead", 100), "48 to 528 in steps of 8"),
        (lambda: circuit("look_ahead", clocks=0), "from 1 .* to 17"),
        (lambda: circuit("look_ahead", clocks=18), "from 1 .* to 17"),
        (lambda: circuit("look_ahead", digit_bits=24), "8 to 23, so that there are 3 digits"),
        (lambda: circuit("look_ahead", d=2), "Choose from: bits, modulus"),
        (lambda: circuit("mont_fips", modulus=2**40), "an odd modulus"),
        (lambda: circuit("look_ahead").run(2**48 - 1, 1), "below the modulus"),
        (lambda: circuit("look_ahead").prove(), "a circuit has none"),
        (lambda: circuit("look_ahead").waste(), "a circuit has none"),
        (lambda: avrkit.load("mont_fips", clocks_per_product=2), "no mont_fips parameter"),
        (lambda: avrkit.build("ret", chip="ice40"), "runs no program"),
        (lambda: avrkit.explore(circuit("mont_fips")), "this is a circuit"),
        (lambda: avrkit.excerpt(circuit("mont_fips"), "a"), "this is a circuit"),
        (lambda: avrkit.compare(circuit("mont_fips")), "bluemel2005_fpga"),
        (lambda: avrkit.register_usage(circuit("mont_fips")), "this is a circuit"),
        (lambda: avrkit.waterfall(circuit("mont_fips"), load("hybrid", 32)), "this is a circuit"),
        (lambda: avrkit.sweep("mont_fips", chip=["ice40", "atmega128"]), "by themselves"),
        (lambda: avrkit.sweep("mont_fips", 100, chip="ice40"), "nothing to measure"),
        (lambda: avrkit.clock_timeline(load("hybrid", 32)), "draws a circuit"),
        (lambda: avrkit.clock_timeline(circuit("mont_fips"), start=999), "start below"),
        (lambda: avrkit.clock_timeline(circuit("mont_fips"), clocks=0), "from 1 to 2,000"),
    ],
)
def test_a_mistake_gets_a_remedy(mistake, complaint):
    with pytest.raises(avrkit.InputError, match=complaint):
        mistake()


SMALL = "--chip ice40 --bits 48 --set clocks_per_product=1"


def command(words, capsys):
    assert main([*words.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_lists_and_runs_circuits(capsys):
    assert tuple(x["name"] for x in command("list --chip ice40", capsys)["kernels"]) == NAMES
    facts = command(f"run look_ahead {SMALL} --set modulus=101 50 7", capsys)
    assert (facts["result"], facts["correct"], facts["chip"]) == (hex(350 % 101), True, "ice40")
    assert facts["cycles"] == circuit("look_ahead", modulus=101).run(50, 7).cycles


@pytest.mark.exhaustive
def test_the_command_checks_circuits(capsys):
    assert command(f"check look_ahead {SMALL}", capsys)["verdicts"]["model"]
    assert main(f"check mont_fips {SMALL} --max-cycles 9".split()) == 1
    assert "may take 9" in capsys.readouterr().out


def test_the_command_exports_a_circuit(capsys, tmp_path):
    assert main(["setup", "--chip", "ice40"]) == 0
    assert "Yosys" in capsys.readouterr().err
    command(f"export mont_fips {SMALL} --name mine -o {tmp_path}", capsys)
    assert "module mine(" in (tmp_path / "mine.v").read_text()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("check mine.v", "run that export's testbench"),
        ("check look_ahead --waste", "Leave out --waste"),
        ("check look_ahead --as mul", "Leave out --as"),
        ("export look_ahead --arduino", "Leave --arduino out"),
        ("prove look_ahead", "runs no program"),
    ],
)
def test_the_command_says_what_a_circuit_cannot_do(words, complaint, capsys):
    assert main([*words.split(), "--chip", "ice40"]) == 2
    assert complaint in capsys.readouterr().err
