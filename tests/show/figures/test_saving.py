import json
import shutil
import subprocess
from base64 import b64decode
from xml.etree import ElementTree

import nbformat
import numpy as np
import pandas
import pytest
from nbconvert import HTMLExporter
from support import load

import avrkit
from avrkit.api.curves import sample_run
from avrkit.api.figures.of_runs import carry_ripple, fold_diagram, memory_traffic
from avrkit.show.figures.output.packing import packed
from avrkit.show.figures.output.plotly_json import to_plotly_json

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def figure():
    return avrkit.rhombus(load("product_scanning", 32).run(0xBEEF, 0xCAFE))


@pytest.mark.parametrize("kind", ["svg", "pdf", "html", "csv"])
def test_each_file_is_repeatable_and_has_the_provenance(figure, tmp_path, kind):
    files = [tmp_path / f"{name}.{kind}" for name in ("one", "two")]
    for file in files:
        figure.save(file)
    content = files[0].read_bytes()
    assert content == files[1].read_bytes()
    for fact in ("ATmega128", "a = 0xbeef, b = 0xcafe", "through ret", figure.provenance["tools"]):
        assert fact.encode() in content


def test_no_version_is_in_what_a_notebook_keeps(figure):
    kept, tools = json.dumps(figure._repr_mimebundle_()), figure.provenance["tools"].split(", ")
    assert [tool.split()[0] for tool in tools] == ["avrkit", "avr-gcc", "simavr"]
    assert not any(tool in kept for tool in tools)


def test_the_csv_reads_back_as_the_data(figure, tmp_path):
    figure.save(tmp_path / "data.csv")
    assert pandas.read_csv(tmp_path / "data.csv", comment="#").equals(figure.data)
    assert figure.data.column.tolist() == sorted(i + j for i in range(4) for j in range(4))


def test_the_text_alternative_stays_when_the_heading_goes(figure, tmp_path):
    figure.save(tmp_path / "bare.svg", heading=False)
    figure.save(tmp_path / "page.html")
    bare, full = ElementTree.parse(tmp_path / "bare.svg"), ElementTree.fromstring(figure.to_svg())
    title, description = bare.findtext(SVG + "title"), bare.findtext(SVG + "desc")
    assert "the last (a[3] × b[3])" in description
    shown = [[text.text for text in svg.iter(SVG + "text")] for svg in (bare, full)]
    assert (title in shown[0], title in shown[1]) == (False, True)
    assert f'aria-label="{title}. {description}"' in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_the_pdf_has_real_text_in_an_embedded_font(figure, tmp_path):
    figure.save(pdf := tmp_path / "figure.pdf")
    assert "a[3]·b[0]" in subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8")
    content = pdf.read_bytes()
    assert content.count(b"/BaseFont") == content.count(b"/FontFile2") == 1
    assert b"/Subtype /Image" not in content


@pytest.mark.parametrize("path", ["figure.png", "figure", "", None])
def test_other_kinds_of_file_are_refused(figure, path):
    with pytest.raises(avrkit.InputError, match="Cannot save"):
        figure.save(path)


def test_ten_figures_make_a_small_notebook_that_shows_without_running():
    kernel = load("p192_rsr_mul")
    figures = [avrkit.rhombus(load(name)) for name in ("mont_hfips", "mont_sos", "opf_mul")]
    figures += [avrkit.register_usage(load("mont_hfips")), memory_traffic(load("mont_sos"))]
    views = (avrkit.rhombus, avrkit.register_usage, avrkit.cycle_breakdown, fold_diagram)
    figures += [*(view(kernel) for view in views), carry_ripple(sample_run(kernel))]
    outputs = [nbformat.v4.new_output("display_data", f._repr_mimebundle_()) for f in figures]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)])
    assert len(nbformat.writes(notebook).encode()) < 700_000
    html, _ = HTMLExporter(template_name="basic").from_notebook_node(notebook)
    assert html.count("data:image/svg+xml;base64") == 10


def unpacked(value, length):
    if isinstance(value, dict):
        numbers = np.frombuffer(b64decode(value["bdata"]), "<" + value["dtype"])
        return numbers.reshape(length, -1).tolist() if "shape" in value else numbers.tolist()
    return value if isinstance(value, list) else [value] * length


def marks(plot):
    """Each dot or bar's place, colour and hover text, as plotly would read them."""
    for trace in (each for each in plot["data"] if "marker" in each):
        xs = unpacked(trace["x"], 0)
        ys, colours = (unpacked(v, len(xs)) for v in (trace["y"], trace["marker"]["color"]))
        if scale := trace["marker"].get("colorscale"):
            colours = [scale[k][1] for k in colours]
        texts = unpacked(trace.get("hovertext", ""), len(xs))
        if template := trace.get("hovertemplate"):
            form = template.removesuffix("<extra></extra>").replace("%{", "{")
            texts = [form.format(customdata=row) for row in unpacked(trace["customdata"], len(xs))]
        yield from zip(np.float32(xs), np.float32(ys), colours, texts, strict=True)


@pytest.mark.parametrize("view", [avrkit.rhombus, avrkit.register_usage, memory_traffic])
def test_packing_changes_no_mark(view):
    plain = to_plotly_json(view(load("opf_mul", 96))._scene)
    assert sorted(marks(packed(plain))) == sorted(marks(plain))
    assert len(json.dumps(packed(plain), indent=1)) < 0.8 * len(json.dumps(plain, indent=1))
