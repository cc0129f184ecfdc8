"""A figure saved at a width has that width, type of 7 points or more, and no text that collides."""

import re
from functools import cache
from xml.etree import ElementTree

import pandas
import pytest
from layout import faults
from support import CHECKOUT, load

import avrkit
from avrkit.show.figures.drawing.scene import drawn_at
from avrkit.show.figures.output.paper import for_print


@cache
def figures():
    rsr, table = load("p192_rsr_mul"), pandas.read_csv(CHECKOUT / "data/measured.csv", comment="#")
    table = table[table.kernel.str.contains("karatsuba$|caching")]
    views = (avrkit.rhombus, avrkit.register_usage, avrkit.memory_traffic, avrkit.fold_diagram)
    views += (avrkit.cycle_breakdown, avrkit.profile, avrkit.leakage, avrkit.power_trace)
    return [
        *(view(rsr) for view in views),
        avrkit.carry_ripple(rsr.run(3**100, 5**80)),
        avrkit.rhombus(load("mont_fios", 32)),
        avrkit.waterfall(load("p192_mul"), rsr),
        avrkit.cycle_breakdown(load("p192_mul"), rsr),
        avrkit.size_sweep(table),
        avrkit.cycles_against_flash(table),
        avrkit.published_beside_measured(avrkit.reproduce("park2021_table1")),
    ]


def width_and_smallest_type(path):
    """In points."""
    svg = ElementTree.parse(path).getroot()
    width = float(svg.get("width").removesuffix("pt"))
    smallest = min(map(float, re.findall(r'font-size="(.*?)"', path.read_text())))
    return width, smallest * width / float(svg.get("viewBox").split()[2])


@pytest.mark.parametrize(("width", "points"), [("ieee", 252), ("LNCS", 345.83), ("8.5 cm", 240.94)])
def test_every_figure_fits(width, points, tmp_path):
    pixels, scale = for_print(width)
    for k, figure in enumerate(figures()):
        assert faults(drawn_at(pixels, figure._draw).scene, scale) == [], figure
        figure.save(tmp_path / f"{k}.svg", width=width)
        saved, smallest = width_and_smallest_type(tmp_path / f"{k}.svg")
        assert saved == points
        assert smallest >= 7
    figure.save(tmp_path / "last.pdf", width=width, heading=False)
    box = re.search(rb"MediaBox \[ 0 0 ([\d.]+)", (tmp_path / "last.pdf").read_bytes())
    assert float(box[1]) == pytest.approx(points, abs=0.01)
    assert 'width="760"' in figure.to_svg()


@pytest.mark.parametrize(
    ("width", "message"),
    [(3.5, "length in in, cm"), ("column", "'ieee'"), ("2cm", "80mm"), ("9999in", "300mm")],
)
def test_a_bad_width_is_refused(width, message, tmp_path):
    with pytest.raises(avrkit.InputError, match=message):
        avrkit.rhombus(load("mont_fios", 32)).save(tmp_path / "a.pdf", width=width)
