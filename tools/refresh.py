"""`./run refresh`: recompute the committed tables and notebook outputs, or just some notebooks."""

import csv
import inspect
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import field_table
import msp430_tables
import nbformat
import proved
from nbclient import NotebookClient
from nbformat import NotebookNode
from records import JOBS, Contest, Measured, contests, hardest, read_measured

import avrkit
from avrkit.api.circuits.catalogue import find_circuit
from avrkit.api.circuits.costs import sample_costs
from avrkit.api.load import catalogue
from avrkit.cli.bench import as_csv, measured_table
from avrkit.spec.curves.curve import sec_curves
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.kernel import Kernel

CHECKOUT = Path(__file__).resolve().parents[1]
FIELD_PAGE = "docs/fields.md"
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
PREDICT, ANSWER = "**Predict.**", "<summary>Check your prediction</summary>"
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
KEY_EXCHANGE = ("x25519", "p256_scalar_mul", "p256_public_key")
SCALAR_MULTIPLICATIONS = (
    *(*KEY_EXCHANGE, "p192_public_key"),
    *("p192_scalar_mul", "p192_window", "opf_ladder", "opf_glv", "opf_double_and_add"),
)
CATALOGUE_HEADER = ("name", "bits", "contract", "parameters", "method", "source")
RECORD_HEADER = ("job", "bits", "kernel", "ours", "rival's", "counted as", "record", "best rival")
CURVE_HEADER = ("kernel", "bits", "cycles", "seconds", "flash", "stack")


def _with_tables(page: str, **tables: Iterable[Sequence[object]]) -> str:
    """The page's text, with each table, header first, between the comments that bear its name."""
    text = (CHECKOUT / page).read_text(encoding="utf-8")
    for name, (header, *rows) in tables.items():
        lines = [header, ["---"] * len(header), *rows]
        table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
        start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
        text = f"{text[: text.index(start)]}{start}\n\n{table}\n{text[text.index(end) :]}"
    return text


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


def _record_row(contest: Contest) -> list[object]:
    rival, lead = contest.rival, contest.lead
    record = f"ours, by {lead}" if lead > 0 else f"**theirs**, by {-lead}" if lead else "shared"
    is_public_code = rival.source.startswith("Public code")
    return [
        *(JOBS[contest.kernel], contest.bits, f"`{contest.kernel}`"),
        *(contest.ours, rival.value, rival.convention, record),
        f"{rival.method} (public code)" if is_public_code else f"{rival.source}: {rival.method}",
    ]


def _curve_rows(measured: Measured, names: Sequence[str]) -> Iterator[Sequence[object]]:
    yield CURVE_HEADER
    for (name, bits), row in measured.items():
        if name in names:
            cycles = int(row["cycles"])
            seconds = f"{cycles / ATMEGA128.clock_hz:.2f}"
            yield [f"`{name}`", bits, f"{cycles:,}", seconds, row["flash"], row["stack"]]


def _synthesis_rows() -> Iterator[Sequence[object]]:
    yield "bits", "clocks a product", "circuit", "clocks", "cells", "MHz", "µs", "by"
    with (CHECKOUT / "data/synthesis.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            bits, name, clocks = row["bits"], row["kernel"], row["clocks_per_product"]
            cycles = sample_costs(
                find_circuit(name).configure(bits, clocks_per_product=clocks)
            ).clocks
            time = f"{cycles / float(row['mhz']):.1f}"
            yield bits, clocks, f"`{name}`", cycles, row["cells"], row["mhz"], time, row["tools"]


def _ratio_rows() -> Iterator[Sequence[object]]:
    yield "curve", "the slides", "ours"
    for row in avrkit.reproduce("bluemel2005_fpga").dropna(subset="measured").itertuples():
        yield sec_curves()[row.bits].name, f"{row.published:.3f}", f"{row.measured:.3f}"


def fresh_pages() -> dict[str, str]:
    headlines = avrkit.compare(*(avrkit.load(name, bits) for name, bits in HEADLINES))
    measured = read_measured(CHECKOUT / "data/measured.csv")
    tables: dict[str, dict[str, Iterable[Sequence[object]]]] = {
        "README.md": {
            "measured": [headlines.columns, *headlines.to_numpy()],
            "curves": _curve_rows(measured, KEY_EXCHANGE),
        },
        "docs/kernels.md": {
            "catalogue": [CATALOGUE_HEADER, *map(_catalogue_row, catalogue().values())]
        },
        "docs/records.md": {
            "records": [RECORD_HEADER, *map(_record_row, hardest(contests(measured)))]
        },
        "docs/msp430_kernels.md": msp430_tables.page_tables(),
        "docs/proofs.md": {"proved": proved.rows()},
        "docs/fpga.md": {"synthesis": _synthesis_rows(), "ratios": _ratio_rows()},
        "docs/curves.md": {"curves": _curve_rows(measured, SCALAR_MULTIPLICATIONS)},
    }
    return {page: _with_tables(page, **of_page) for page, of_page in tables.items()}


def fresh_field_page() -> str:
    """It is apart from the others, since generating its kernels takes some seconds."""
    return _with_tables(FIELD_PAGE, fields=field_table.rows())


def answering_predictions(cells: Iterable[NotebookNode]) -> Iterator[NotebookNode]:
    """The code cells between a request to predict and the prose that gives the answer."""
    is_open = False
    for cell in cells:
        if cell.cell_type == "markdown":
            is_open = PREDICT in cell.source or (is_open and ANSWER not in cell.source)
        elif is_open:
            yield cell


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
    for cell in answering_predictions(notebook.cells):
        # JupyterLab unfolds outputs when their cell runs. Until then it previews the first.
        cell.metadata["jupyter"] = {"outputs_hidden": True}
        cell.outputs.insert(0, nbformat.v4.new_output("display_data"))
    nbformat.write(notebook, path)


def refresh_tables() -> None:
    (CHECKOUT / "data/measured.csv").write_text(as_csv(measured_table()))
    msp430_tables.FILE.write_text(as_csv(msp430_tables.measured_rows()))
    for name, content in fresh_pages().items():
        (CHECKOUT / name).write_text(content, encoding="utf-8")
    (CHECKOUT / FIELD_PAGE).write_text(fresh_field_page(), encoding="utf-8")
    figure = avrkit.rhombus(avrkit.load("p192_rsr_mul"))
    figure.save(CHECKOUT / "docs/rhombus.svg", overwrite=True)


if __name__ == "__main__":
    if not (chosen := list(map(Path, sys.argv[1:]))):
        refresh_tables()
    for notebook_path in chosen or sorted(CHECKOUT.glob("notebooks/*.ipynb")):
        refresh_notebook(notebook_path)
