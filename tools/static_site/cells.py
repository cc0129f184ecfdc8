"""A lesson's cells as HTML, from their saved outputs."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from html import escape

from jinja2.utils import htmlsafe_json_dumps
from nbformat import NotebookNode

from static_site.explorers import is_explorer
from static_site.markup import Markup, code_block, scrolling

_PLOTLY = "application/vnd.plotly.v1+json"
_NEEDS_PYTHON = '<p class="needs-python">To use {}, open this lesson in JupyterLab.</p>'


def lesson_body(
    lesson: NotebookNode, markup: Markup, recordings: Mapping[int, object]
) -> Iterator[str]:
    for number, cell in enumerate(lesson.cells):
        if cell.cell_type == "markdown":
            yield markup(cell.source)
            continue
        yield code_block(cell.source, "python")
        outputs = "".join(_output(each, recordings.get(number)) for each in cell.outputs)
        if cell.metadata.get("jupyter", {}).get("outputs_hidden"):
            outputs = f"<details><summary>Predict, then see the output</summary>{outputs}</details>"
        yield outputs and f'<div class="outputs">{outputs}</div>'


def _output(output: NotebookNode, recording: object) -> str:
    data = output.get("data", {})
    text = output.get("text") or data.get("text/plain", "")
    if _PLOTLY in data:
        picture = b64encode(data["image/svg+xml"].encode()).decode()
        image = f'<img alt="{escape(text)}" src="data:image/svg+xml;base64,{picture}">'
        return scrolling(f'<div class="figure">{image}{_json(data[_PLOTLY])}</div>')
    if is_explorer(output):
        if not recording:
            return _NEEDS_PYTHON.format("the explorer")
        return scrolling(f'<div class="recorded">{_json(recording)}</div>')
    if text.startswith("<Vary "):
        return _NEEDS_PYTHON.format("these controls")
    return text and scrolling(data.get("text/html") or f"<pre>{escape(text)}</pre>")


def _json(value: object) -> str:
    text = htmlsafe_json_dumps(value, separators=(",", ":"))
    return f'<script type="application/json">{text}</script>'
