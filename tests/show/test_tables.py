"""Saved tables compile with plain pdflatex, and say what they held."""

import shutil
import subprocess

import pandas
import pytest
from support import load

import avrkit

needs_latex = pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="needs LaTeX: apt-get install texlive-latex-base"
)
AWKWARD = ["[a_b] & 100% #1", r"*\input{secret} ~ $x^2$", "Großschädl − 2 × 3 ≥ |4| <5>", "☃\n\n."]


def compiles(folder, *names):
    body = "\n\n".join(rf"\input{{{name}}}" for name in names)
    text = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(text)
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "paper.tex"]
    return not subprocess.run(command, cwd=folder, capture_output=True).returncode


@needs_latex
def test_tables_compile(tmp_path):
    swept = avrkit.sweep(["product_scanning", "hybrid"], bits=[32, 64], progress=False)
    tables = [
        swept,
        swept.pivot_table(index="bits", columns="kernel", values=["cycles", "flash"]),
        swept[:0],
        avrkit.compare(load("product_scanning", 160)),
        avrkit.reproduce("park2021_table1"),
        pandas.DataFrame({"50%": AWKWARD}),
    ]
    for k, table in enumerate(tables):
        avrkit.save_table(table, tmp_path / f"{k}.tex")
    assert compiles(tmp_path, *map(str, range(len(tables))))
    (tmp_path / "raw.tex").write_text(AWKWARD[0])
    assert not compiles(tmp_path, "raw")


def test_numbers_are_aligned_and_a_pivots_labels_are_kept(tmp_path):
    table = pandas.DataFrame(
        {"cycles": [2**70, -5], "ratio": [0.25, None], "mean": [3.0, 4.0]},
        index=pandas.Index(["p192_mul", "b"], name="kernel"),
    )
    avrkit.save_table(table, tmp_path / "table.tex")
    assert (tmp_path / "table.tex").read_text().splitlines()[::2] == [
        r"\begin{tabular}{lrrr}",
        r"kernel & cycles & ratio & mean \\",
        rf"p192{{\_}}mul & {2**70} & 0.250 & 3 \\",
        r"\hline",
    ]
    assert r"b & $-$5 &  & 4 \\" in (tmp_path / "table.tex").read_text()


def test_mistakes_are_named_and_nothing_is_overwritten(tmp_path):
    table, path = pandas.DataFrame({"a": [1]}), tmp_path / "mine.tex"
    path.write_text("mine")
    for arguments, message in (
        ((table, path), "overwrite=True"),
        ((path, table), "and then a file's name"),
        ((table, tmp_path / "table.csv"), "End the name in .tex"),
    ):
        with pytest.raises(avrkit.InputError, match=message):
            avrkit.save_table(*arguments)
    assert path.read_text() == "mine"
