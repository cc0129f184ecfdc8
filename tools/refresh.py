"""`./run refresh`: rewrite everything that is committed but computed, or just some notebooks."""

import csv
import inspect
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import avrkit
from avrkit.api import catalogue
from avrkit.api.published import published_tables
from avrkit.cli.bench import as_csv, measured_table
from avrkit.targets.avr.chips import CLOCK_HZ
from avrkit.targets.avr.kernel import Kernel

CHECKOUT = Path(__file__).resolve().parents[1]
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
LANGUAGE = {"name": "python", "pygments_lexer": "ipython3"}
HEADLINES = (
    ("product_scanning", 160),
    ("operand_caching", 160),
    ("sqr_sliding_block", 160),
    ("karatsuba", 192),
    ("p192_rsr_mul", 192),
    ("mont_hfips", 160),
    ("opf_mul", 160),
    ("opf_mul_unrolled", 160),
)
RECORDS = (
    *("p192_rsr_mul", "p192_rsr_sqr", "p192_mul", "karatsuba", "sqr_karatsuba"),
    *("opf_mul_unrolled", "opf_sqr_unrolled"),
)
RECORD_HEADER = ("kernel", "bits", "cycles", "body", "theirs", "counted as", "difference", "source")
SCALAR_MULTIPLICATIONS = (
    *("p192_scalar_mul", "p192_window", "opf_ladder", "opf_glv", "opf_double_and_add"),
)
CURVE_HEADER = ("kernel", "bits", "cycles", "seconds", "flash", "stack")


def _with_table(
    page: str, marker: str, header: Sequence[str], rows: Iterable[Sequence[object]]
) -> str:
    """The page's text, with a new table between its pair of marker comments."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    return re.sub(rf"(?s)(?<=<!-- {marker} -->).*(?=<!-- /{marker} -->)", f"\n\n{table}\n", text)


def _catalogue_row(kernel: Kernel) -> list[str]:
    file = (
        kernel.source if isinstance(kernel.source, Path) else Path(inspect.getfile(kernel.source))
    )
    return [
        f"[`{kernel.name}`](../kernels/avr/{file.parent.name}/{file.name})",
        kernel.sizes_text,
        f"`{kernel.contract}`",
        ", ".join(f"`{name}`" for name in kernel.parameters),
        kernel.title + " (**variable time**)" * (not kernel.constant_time),
        kernel.reference,
    ]


def _measured() -> dict[tuple[str, int], dict[str, str]]:
    with (CHECKOUT / "data/measured.csv").open(encoding="utf-8") as file:
        return {(row["kernel"], int(row["bits"])): row for row in csv.DictReader(file)}


def _record_rows() -> Iterator[list[object]]:
    measured = _measured()
    figures = [row for table in published_tables().values() for row in table]
    for name in RECORDS:
        own = [row for row in figures if row.kernel == name and row.quantity == "cycles"]
        for row in sorted(own, key=lambda row: (row.bits, row.value)):
            if row.bits and not row.options and (ours := measured.get((name, row.bits))):
                source = "public code" if row.source.startswith("Public") else row.source
                yield [
                    *(f"`{name}`", row.bits, ours["cycles"], ours["body"], row.value),
                    *(row.convention, f"{int(ours[row.our_column]) - row.value:+}"),
                    f"{source}: {row.method}"
                    + " (wrong on some inputs)" * ("Wrong" in row.erratum),
                ]


def _curve_rows() -> Iterator[list[object]]:
    for (name, bits), row in _measured().items():
        if name in SCALAR_MULTIPLICATIONS:
            cycles = int(row["cycles"])
            seconds = f"{cycles / CLOCK_HZ:.2f}"
            yield [f"`{name}`", bits, f"{cycles:,}", seconds, row["flash"], row["stack"]]


def fresh_pages() -> dict[str, str]:
    table = avrkit.compare(*(avrkit.load(name, bits) for name, bits in HEADLINES))
    header = ("name", "bits", "contract", "parameters", "method", "after")
    kernels = map(_catalogue_row, catalogue.entries().values())
    return {
        "README.md": _with_table("README.md", "measured", table.columns, table.to_numpy()),
        "docs/kernels.md": _with_table("docs/kernels.md", "catalogue", header, kernels),
        "docs/records.md": _with_table("docs/records.md", "records", RECORD_HEADER, _record_rows()),
        "docs/curves.md": _with_table("docs/curves.md", "curves", CURVE_HEADER, _curve_rows()),
    }


def refresh_notebook(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = {"kernelspec": KERNELSPEC}
    with tempfile.TemporaryDirectory() as folder:  # For the files that a lesson exports.
        client = NotebookClient(notebook, record_timing=False, store_widget_state=False)
        client.execute(cwd=folder)
    notebook.metadata = {"kernelspec": KERNELSPEC, "language_info": LANGUAGE}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        for output in cell.get("outputs", ()):
            # A saved widget reopens as "model not found". Without it, its text shows.
            output.get("data", {}).pop(WIDGET_VIEW, None)
    nbformat.write(notebook, path)


def refresh_tables() -> None:
    (CHECKOUT / "data/measured.csv").write_text(as_csv(measured_table()))
    for name, content in fresh_pages().items():
        (CHECKOUT / name).write_text(content, encoding="utf-8")
    figure = avrkit.rhombus(avrkit.load("p192_rsr_mul"))
    figure.save(CHECKOUT / "docs/rhombus.svg", overwrite=True)


if __name__ == "__main__":
    if not (chosen := list(map(Path, sys.argv[1:]))):
        refresh_tables()
    for notebook_path in chosen or sorted(CHECKOUT.glob("notebooks/*.ipynb")):
        refresh_notebook(notebook_path)
