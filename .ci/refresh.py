"""`./run refresh`: rewrite everything that is committed but computed."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import avrkit
from avrkit.commands.bench import as_csv, measured_table

CHECKOUT = Path(__file__).resolve().parents[1]
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
HEADLINES = (
    ("operand_scanning", 160),
    ("product_scanning", 160),
    ("karatsuba", 192),
    ("p192_rsr_mul", 192),
    ("opf_mul", 160),
)


def fresh_readme() -> str:
    table = avrkit.compare(*(avrkit.load(name, bits) for name, bits in HEADLINES))
    rows = [table.columns, ["---"] * len(table.columns), *table.itertuples(index=False)]
    text = "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    return re.sub(r"(?s)(?<=<!-- measured -->).*(?=<!-- /measured -->)", f"\n\n{text}\n", readme)


def refresh_notebook(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, record_timing=False, store_widget_state=False).execute()
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            # A saved widget reopens as "model not found". Without it, its text shows.
            output.get("data", {}).pop(WIDGET_VIEW, None)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    (CHECKOUT / "data/measured.csv").write_text(as_csv(measured_table()))
    (CHECKOUT / "README.md").write_text(fresh_readme(), encoding="utf-8")
    figure = avrkit.rhombus(avrkit.load("p192_rsr_mul"))
    figure.save(CHECKOUT / "docs/rhombus.svg", overwrite=True)
    for notebook_path in sorted(CHECKOUT.glob("notebooks/*.ipynb")):
        refresh_notebook(notebook_path)
