import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import CHECKOUT, SMALL_MUL, load

import avrkit
from avrkit.api.curves import sample_run
from avrkit.show.figures.output.plotly_json import to_plotly_json

VIEWS = [avrkit.rhombus, avrkit.register_usage, avrkit.cycle_breakdown]
LARGEST = [("pairwise", 248), ("mont_fips", 256)]
SMALLEST = [(name, sizes[0]) for name, sizes in avrkit.sizes().items() if sizes[0] < 160]


def traces(figure, kind):
    return [t for t in to_plotly_json(figure._scene)["data"] if kind in (t["type"], t.get("mode"))]


def drawing(file):
    """A saved SVG, less the provenance, which differs from machine to machine."""
    return re.sub("(?s)<metadata>.*</metadata>\n", "", file.read_text(encoding="utf-8"))


def dots(figure):
    """The place of each product's dot, by the product's name."""
    return {
        text.split("<br>")[0]: (x, y)
        for trace in traces(figure, "markers")
        for text, x, y in zip(trace.get("hovertext", ()), trace["x"], trace["y"], strict=False)
    }


@pytest.mark.parametrize(
    ("view", "name", "bits"),
    [(avrkit.rhombus, *kernel) for kernel in SMALLEST + LARGEST]
    + [(view, *kernel) for view in VIEWS[1:] for kernel in SMALLEST[::4] + LARGEST[1:]],
)
def test_every_figure_is_valid_plotly_and_svg_of_modest_size(view, name, bits):
    figure = view(load(name, bits))
    bundle = figure._repr_mimebundle_()
    assert figure.to_plotly().layout.title.text.startswith(f"{name}, {bits} bits")
    assert (
        ElementTree.fromstring(bundle["image/svg+xml"]).findtext("{*}desc") in bundle["text/plain"]
    )
    assert len(json.dumps(bundle)) < 200_000


@pytest.mark.parametrize("view", VIEWS)
def test_a_kernel_with_no_phases_or_products_is_drawn_too(view):
    for text in (SMALL_MUL, "ret"):
        assert view(avrkit.build(text, "mul", 16).run(3, 5)).to_plotly().data


def test_the_rhombus_has_the_papers_orientation():
    figure = avrkit.rhombus(load("product_scanning", 32))
    at = dots(figure)
    left_edge, right_edge = figure.to_plotly().layout.xaxis.range
    assert left_edge > at["a[3] × b[3]"][0] == 6 > at["a[0] × b[0]"][0] == 0 > right_edge
    assert max(at, key=lambda name: at[name][1]) == "a[3] × b[0]"
    assert figure.to_svg().count("h.01") == len(at) == 16


def test_the_reduction_is_a_second_rhombus_underneath():
    at = dots(avrkit.rhombus(load("opf_mul", 64)))
    heights = {letter: [y for name, (_, y) in at.items() if name[0] == letter] for letter in "aq"}
    assert (len(heights["a"]), len(heights["q"])) == (64, 16)
    assert min(heights["a"]) > max(heights["q"])


def test_karatsubas_blocks_are_named_and_its_savings_counted():
    figure = avrkit.rhombus(load("karatsuba")).to_plotly()
    texts = [annotation.text for annotation in figure.layout.annotations]
    assert {"L", "H", "M"} <= set(texts)
    assert sum(int(text.split()[0]) for text in texts if text.endswith("saved")) == 24 * 24 - 324


@pytest.mark.parametrize("by", ["phase", "kernel"])
def test_the_bars_sum_exactly_to_the_cycles(by):
    runs = [sample_run(load(name, bits)) for name, bits in SMALLEST[::2]]
    bars = traces(avrkit.cycle_breakdown(*runs, by=by), "bar")
    assert sum(length for bar in bars for length in bar["x"]) == sum(run.cycles for run in runs)


def test_register_usage_shows_all_32_under_their_phases():
    figure = avrkit.register_usage(load("p192_rsr_mul"))
    assert {y for bar in traces(figure, "bar") if bar["name"] for y in bar["y"]} == set(range(32))
    assert {"M", "L", "H", "merge"} <= {each.text for each in figure.to_plotly().layout.annotations}


def test_another_process_draws_the_same_bytes():
    script = (
        "import avrkit; k = avrkit.load('karatsuba', 96)\n"
        "for view in avrkit.rhombus, avrkit.register_usage, avrkit.cycle_breakdown:\n"
        "    print(ascii(view(k)._repr_mimebundle_()))"
    )
    env = os.environ | {"PYTHONHASHSEED": "12345"}
    theirs = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert theirs.splitlines() == [
        ascii(v(load("karatsuba", 96))._repr_mimebundle_()) for v in VIEWS
    ]


def test_the_readmes_figure_is_fresh():
    committed = drawing(CHECKOUT / "docs/rhombus.svg")
    assert committed == avrkit.rhombus(load("p192_rsr_mul")).to_svg(), "run ./run refresh"


def test_saving_never_overwrites_unasked(tmp_path):
    figure, path = avrkit.cycle_breakdown(load("karatsuba", 96)), tmp_path / "mine.svg"
    path.write_text("mine")
    with pytest.raises(avrkit.InputError, match="overwrite=True"):
        figure.save(path)
    assert path.read_text() == "mine"
    figure.save(path, overwrite=True)
    figure.save(tmp_path / "page.html")
    assert drawing(path) == figure.to_svg()
    assert "Plotly.newPlot" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("name", "options", "edges"),
    [("hybrid", {"d": 4}, 16), ("operand_caching", {"e": 4}, 8), ("product_scanning", {}, 0)],
)
def test_a_border_parts_phases_that_cover_areas(name, options, edges):
    marks = avrkit.rhombus(avrkit.load(name, 64, **options))._scene.marks
    assert sum(len(m.paths) for m in marks if getattr(m, "name", "") == "between phases") == edges
