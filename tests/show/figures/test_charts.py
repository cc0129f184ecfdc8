import pandas
import pytest
from support import load

import avrkit
from avrkit.api.curves import sample_run
from avrkit.api.figures.of_tables import cycles_against_flash, published_beside_measured, size_sweep
from avrkit.show.figures.drawing import palette


def table(**lines):
    rows = [(name, bits, y) for name, line in lines.items() for bits, y in line.items()]
    return pandas.DataFrame(rows, columns=["kernel", "bits", "cycles"])


def rings(figure):
    traces = [t for t in figure.to_plotly().data if t.marker.symbol == "circle-open"]
    return [each for t in traces for each in zip(t.hovertext, t.x, t.y, strict=True)]


def test_a_crossover_is_ringed_where_the_lines_meet():
    figure = size_sweep(table(rolled={32: 100, 64: 200}, split={32: 130, 64: 190}))
    assert rings(figure) == [("split beats rolled at 64 bits", 56, 175)]
    assert figure.data.overtakes.tolist() == ["", "", "", "rolled"]
    assert "split ahead at 64 bits" in figure.to_svg()


def test_a_tie_is_no_crossover_unless_the_order_changes():
    flat = {32: 10, 64: 10, 96: 10}
    assert rings(size_sweep(table(flat=flat, touches={32: 12, 64: 10, 96: 12}))) == []
    crossing = size_sweep(table(flat=flat, falls={32: 12, 64: 10, 96: 8}))
    assert rings(crossing) == [("falls beats flat at 96 bits", 64, 10)]


def test_passing_two_lines_at_once_is_one_ring():
    figure = size_sweep(table(x={32: 10, 64: 10}, y={32: 11, 64: 11}, falls={32: 12, 64: 8}))
    assert rings(figure) == [("falls beats x at 64 bits", 48, 10)]
    assert figure.data.overtakes.iloc[-1] == "x; y"


def test_axes_are_logarithmic_over_a_wide_range_unless_told():
    wide = table(square={32: 160, 1024: 163_840})
    assert size_sweep(wide).to_plotly().layout.yaxis.type == "log"
    assert size_sweep(wide, log=False).to_plotly().layout.yaxis.type == "linear"
    each = size_sweep(wide, y="cycles per byte product")
    assert each.data["cycles per byte product"].tolist() == [10, 10]


def test_a_parameter_is_either_the_x_axis_or_part_of_a_name():
    swept = avrkit.sweep("hybrid", [32, 48], d=[2, 4])
    names = {x: list(size_sweep(swept, x=x).data.kernel.unique()) for x in ("bits", "d")}
    assert names["bits"] == ["hybrid, d=2", "hybrid, d=4"]
    assert names["d"] == ["hybrid, 32 bits", "hybrid, 48 bits"]
    assert "hybrid bits=48 d=4" in size_sweep(swept).provenance["kernels"]


def test_the_front_has_the_kernels_that_none_beats_at_both():
    costs = table(small={64: 900}, fast={64: 300}, worse={64: 900}, other={128: 5000})
    data = cycles_against_flash(costs.assign(flash=[100, 2000, 101, 9000])).data
    assert data[data.unbeaten].kernel.tolist() == ["small", "fast", "other"]


def test_kernels_are_measured_on_the_spot():
    kernels = [load("product_scanning", 32), load("karatsuba", 32)]
    data = cycles_against_flash(kernels).data
    assert data.flash.tolist() == [kernel.flash_bytes for kernel in kernels]
    assert data.cycles.tolist() == [kernel.internals.sample.cycles for kernel in kernels]


def test_a_method_keeps_its_look_and_no_two_share_one():
    assert (
        palette.looks(["mine", "karatsuba"])["karatsuba"]
        == palette.looks(["karatsuba"])["karatsuba"]
    )
    names = list(avrkit.sizes())[: palette.MOST_SERIES]
    assert len(set(palette.looks(names).values())) == len(names)


def test_ours_is_counted_as_the_source_counts():
    kernel = load("karatsuba")
    compared = avrkit.compare(kernel)
    figure = published_beside_measured(compared)
    assert figure.data.published.tolist() == compared.published.tolist()
    assert compared["compare with"][0].startswith("body")
    assert figure.data.measured[0] == sample_run(kernel).body


def test_a_reproduced_table_names_its_source():
    figure = published_beside_measured(avrkit.reproduce("park2021_table1"))
    assert figure.provenance["published in"] == "Park et al. (2021), Table 1"


ONE = table(only={32: 100})


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: size_sweep(), "nothing to draw"),
        (lambda: size_sweep("karatsuba"), "Cannot draw a str"),
        (lambda: size_sweep(ONE[:0]), "no rows"),
        (lambda: size_sweep(ONE, y="cycle"), "mean 'cycles'"),
        (lambda: size_sweep(ONE, x="kernel"), "no column of numbers"),
        (lambda: size_sweep(ONE, y=["cycles"]), "names of two columns"),
        (lambda: size_sweep(ONE.drop(columns="bits")), "needs a 'kernel' and its 'bits'"),
        (lambda: size_sweep(ONE, ONE.assign(cycles=7)), "two values at bits = 32"),
        (lambda: size_sweep(ONE.assign(cycles=0), log=True), "logarithmic"),
        (lambda: size_sweep(table(**{f"k{n}": {32: n} for n in range(40)})), "too many"),
        (lambda: size_sweep(ONE.assign(modulus=2**95), x="modulus"), "too large"),
        (lambda: cycles_against_flash(ONE), "'flash'"),
        (lambda: published_beside_measured(ONE), "avrkit.reproduce"),
        (
            lambda: published_beside_measured(avrkit.reproduce("bluemel2005_complexity")),
            "ours beside",
        ),
        (lambda: published_beside_measured(avrkit.compare(load("karatsuba")), "ms"), "quantity"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(avrkit.InputError, match=message):
        draw()
