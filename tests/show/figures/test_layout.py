"""No text may touch other text or leave the page, in the widest font that will draw it."""

import pandas
import pytest
from layout import faults
from support import CHECKOUT, load

import avrkit
from avrkit.api.curves import sample_run
from avrkit.api.figures.of_runs import carry_ripple, fold_diagram, memory_traffic, waterfall
from avrkit.api.figures.of_tables import cycles_against_flash, published_beside_measured, size_sweep
from avrkit.show.figures.drawing.placing import place
from avrkit.show.figures.drawing.scene import Axis, Dots, Label, Scene
from avrkit.show.figures.drawing.text import text_width
from avrkit.show.figures.output.pdf import font

MEASURED = pandas.read_csv(CHECKOUT / "data/measured.csv", comment="#")
KERNELS = [
    ("product_scanning", 32),
    ("sqr_lazy_doubling", 48),
    ("mont_fios", 32),
    ("opf_mul", 64),
    ("opf_sqr", 160),
    ("p192_rsr_mul", 192),
    ("sqr_karatsuba", 256),
    ("opf_mul", 1024),
]


def scene_with(*labels):
    return Scene("Title", "", Axis(0, 100), Axis(0, 100), 100, 20, labels=list(labels))


@pytest.mark.parametrize(
    ("label", "fault"),
    [
        (Label((53, 58), "other", "#000000"), "first touches other"),
        (Label((50, 20), "standing", "#000000", "start", upright=True), "first touches standing"),
        (Label((99, 10), "too far right", "#000000", "start"), "too far right is clipped"),
        (Label((10, 10), "☃", "#000000"), "no glyph for ☃"),
    ],
)
def test_a_broken_scene_is_rejected(label, fault):
    first = Label((50, 50), "first", "#000000")
    assert faults(scene_with(first)) == []
    assert faults(scene_with(first, label)) == [fault]


def test_the_guess_at_a_width_is_never_short():
    for letter in map(chr, range(32, 127)):
        if letter.isalnum() or letter in " .,:;()[]+=_%/*'":
            assert text_width(letter, 1) >= font().stringWidth(letter, 1) - 0.001, letter


def test_labels_of_one_point_go_round_it_until_there_is_no_room():
    scene = scene_with()
    scene.marks.append(Dots([(50, 50)], ["#000000"], 8))
    placed = [place(scene, (50, 50), f"label {k}") for k in range(30)]
    assert placed[:4] == [True] * 4
    assert not placed[-1]
    assert (len(scene.labels), faults(scene)) == (sum(placed), [])


@pytest.mark.parametrize(("name", "bits"), KERNELS)
def test_figures_of_a_run(name, bits):
    run = sample_run(load(name, bits))
    views = [avrkit.rhombus, avrkit.cycle_breakdown, memory_traffic, carry_ripple]
    for view in [*views, avrkit.register_usage, avrkit.profile, avrkit.leakage]:
        assert faults(view(run)._scene) == [], view.__name__


def test_figures_of_several_runs():
    runs = [sample_run(load(name, bits)) for name, bits in KERNELS]
    p192 = [load(name) for name in ("p192_mul_coc", "p192_mul", "p192_rsr_mul")]
    for figure in (
        avrkit.cycle_breakdown(*runs),
        avrkit.cycle_breakdown(*runs, by="phase"),
        waterfall(*runs),
        waterfall(*p192, by="phase"),
        waterfall(runs[0], runs[0]),
        carry_ripple(*runs[:3]),
        avrkit.leakage(*runs[2:]),
        carry_ripple(load("product_scanning", 32)),
        *map(fold_diagram, p192[1:]),
    ):
        assert faults(figure._scene) == [], figure


def test_a_very_long_name_is_shortened():
    kernel = avrkit.build("ret", "mul", 16, name="long" * 40)
    figures = [view(kernel) for view in (size_sweep, avrkit.profile, avrkit.leakage)]
    for figure in (*figures, avrkit.cycle_breakdown(kernel, kernel, by="phase")):
        assert faults(figure._scene) == []


@pytest.mark.parametrize("family", ["karatsuba|caching|hybrid|^rps", "^mont", "^sqr", "^opf_mul$"])
def test_figures_of_a_table(family):
    table = MEASURED[MEASURED.kernel.str.contains(family)]
    for figure in (
        size_sweep(table),
        size_sweep(table, y="cycles per byte product"),
        size_sweep(table, y="stack", log=False),
        cycles_against_flash(table),
        cycles_against_flash(table[table.bits == 192]),
    ):
        assert faults(figure._scene) == [], figure


@pytest.mark.parametrize("table", ["seo2014_table1", "park2021_table1"])
def test_published_tables(table):
    rows = avrkit.reproduce(table)
    for quantity in ("cycles", "load"):
        assert faults(published_beside_measured(rows, quantity)._scene) == []
