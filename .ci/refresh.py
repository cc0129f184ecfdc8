"""`./run refresh`: rewrite everything that is committed but computed, or just some notebooks."""

import inspect
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import avrkit
from avrkit import catalogue
from avrkit.asm.kernel import Kernel
from avrkit.commands.bench import as_csv, measured_table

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
)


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
        f"[`{kernel.name}`](../kernels/{file.parent.name}/{file.name})",
        kernel.sizes_text,
        f"`{kernel.contract}`",
        ", ".join(f"`{name}`" for name in kernel.parameters),
        kernel.title + " (**variable time**)" * (not kernel.constant_time),
        kernel.reference,
    ]


def fresh_pages() -> dict[str, str]:
    table = avrkit.compare(*(avrkit.load(name, bits) for name, bits in HEADLINES))
    header = ("name", "bits", "contract", "parameters", "method", "after")
    kernels = map(_catalogue_row, catalogue.entries().values())
    return {
        "README.md": _with_table("README.md", "measured", table.columns, table.to_numpy()),
        "docs/kernels.md": _with_table("docs/kernels.md", "catalogue", header, kernels),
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
