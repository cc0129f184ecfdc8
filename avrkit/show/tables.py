"""`save_table`: a table as LaTeX that needs no package."""

import os
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path

import pandas
from pylatexenc.latexencode import UnicodeToLatexEncoder

from avrkit.errors import InputError
from avrkit.host.files import write_new

_LONGEST_UNWRAPPED = 30  # Characters.
_ENCODER = UnicodeToLatexEncoder(
    replacement_latex_protection="braces-all",
    unknown_char_policy="replace",
    unknown_char_warning=False,
)
# LaTeX's default fonts lack these, or would take them for something else at the start of a row.
_PLAIN = str.maketrans({"[": "{[}", "*": "{*}", "|": r"$|$"})


def save_table(
    table: pandas.DataFrame, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    r"""Write a `.tex` file with one `tabular`, to `\input` inside a `table` of your own."""
    if not isinstance(table, pandas.DataFrame) or table.columns.empty:
        raise InputError("Give save_table a table, such as avrkit.sweep's, and then a file's name.")
    if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() != ".tex":
        raise InputError(
            f"Cannot save a table as {path!r}. End the name in .tex, or use the table's to_csv."
        )
    if any(table.index.names) or not pandas.api.types.is_integer_dtype(table.index):
        table = table.reset_index()  # Its labels say something, as after a pivot.
    header = [" ".join(map(str, x)) if isinstance(x, tuple) else x for x in table.columns]
    rows = [_row(header), r"\hline", *map(_row, table.itertuples(index=False))]
    alignments = "".join(_alignment(column) for _, column in table.items())
    lines = [rf"\begin{{tabular}}{{{alignments}}}", r"\hline", *rows, r"\hline", r"\end{tabular}"]
    text = "\n".join(lines) + "\n"
    write_new({Path(path).expanduser(): text}, overwrite, "pass overwrite=True")


def _alignment(column: pandas.Series) -> str:
    values = column.dropna()
    if all(isinstance(value, Real) or value == "" for value in values):
        return "r"
    return "l" if values.map(str).str.len().max() <= _LONGEST_UNWRAPPED else "p{5cm}"


def _row(values: Iterable[object]) -> str:
    return " & ".join(map(_cell, values)) + r" \\"


def _cell(value: object) -> str:
    if pandas.isna(value) is True:
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral):
        value = f"{float(value):.{0 if float(value).is_integer() else 3}f}"
        return value.replace("-", "$-$")
    if isinstance(value, Integral):
        return str(value).replace("-", "$-$")
    text: str = _ENCODER.unicode_to_latex(" ".join(str(value).split()))
    return text.translate(_PLAIN)
