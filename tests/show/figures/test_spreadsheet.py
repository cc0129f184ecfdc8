import csv

import pandas
import pytest
from support import SMALL_MUL, load

import avrkit
from avrkit.show.figures.output.spreadsheet import as_cell

NAMES = ["=1+1", "+1", "-x", "@x", "007", "a,=1+1", "b;=1+1", 'c,"=1+1', "no #1", "two\nlines"]


def test_text_that_a_spreadsheet_would_change_gets_an_apostrophe():
    changed = ["=A1", "+1", "-x", "@x", "\t=1", "007", "1e5", "3-4", "TRUE", "mar1", "1" * 16, " x"]
    assert list(map(as_cell, changed)) == [f"'{name}" for name in changed]
    kept = ["Zoë", "20261234", "s007", "March", "0x1f", "", -3, -0.5, None]
    assert list(map(as_cell, kept)) == kept


def saved(figure, path):
    figure.save(path)
    for delimiter in ",;":
        with path.open(encoding="utf-8", newline="") as file:
            rows = [row for row in csv.reader(file, delimiter=delimiter) if row[0].startswith("#")]
        assert [x for row in rows for x in row if x.strip().startswith(tuple("=+-@"))] == []
    return pandas.read_csv(path, comment="#")


def test_names_in_a_table_stay_text(tmp_path):
    rows = [(name, bits, bits + n) for n, name in enumerate(NAMES) for bits in (8, 16)]
    figure = avrkit.size_sweep(pandas.DataFrame(rows, columns=["kernel", "bits", "cycles"]))
    table = saved(figure, tmp_path / "sweep.csv")
    assert set(table.kernel) == {f"'{name}" for name in NAMES[:5]} | {*NAMES[5:]}
    assert table.cycles.equals(figure.data.cycles)


@pytest.mark.parametrize("name", ["=1+1", "a,=1+1", "b;=1+1", 'c,"=1+1'])
def test_a_kernels_name_is_no_formula_in_the_data_or_the_provenance(tmp_path, name):
    figure = avrkit.cycle_breakdown(avrkit.build(SMALL_MUL, "mul", 16, name=name))
    table = saved(figure, tmp_path / "cycles.csv")
    assert set(table.kernel) == {"'" * name.startswith("=") + f"{name}, 16 bits"}


def test_negative_numbers_stay_numbers(tmp_path):
    figure = avrkit.fold_diagram(load("p192_rsr_mul"))
    table = saved(figure, tmp_path / "folds.csv")
    assert table.equals(figure.data)
    assert table.times.min() == -1
