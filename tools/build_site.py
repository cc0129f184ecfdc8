"""`./run site DIR`: the course and the manual as a static site, from the saved outputs."""

import argparse
import re
import sys
from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path

import nbformat
from jinja2 import DictLoader
from nbconvert import HTMLExporter
from nbformat.v4 import new_markdown_cell, new_notebook

from avrkit.errors import AvrkitError
from avrkit.host.files import write_new

CHECKOUT = Path(__file__).resolve().parents[1]
NOTEBOOKS = sorted(CHECKOUT.glob("notebooks/*.ipynb"))
MANUAL = sorted(CHECKOUT.glob("docs/*.md"))
TEMPLATE = """\
{% extends "lab/index.html.j2" %}
{% block html_head_js_requirejs %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}
<style>
body.jp-Notebook { max-width: 62em; margin: auto; --jp-content-font-size1: 16px }
.jp-InputPrompt, .jp-OutputPrompt, .jp-Collapser { display: none !important }
.jp-RenderedSVG img { max-width: 100% }
nav { display: flex; justify-content: space-between; gap: 2em; padding: 1em 0.6em;
      font: 15px var(--jp-content-font-family) }
nav a { color: var(--jp-content-link-color) }
summary { cursor: pointer }
</style>
{% endblock %}
{% block body_header %}{{ super() }}{{ resources.navigation }}{% endblock %}
{% block body_footer %}{{ resources.navigation }}{{ super() }}{% endblock %}
{% block data_svg scoped %}
<div class="jp-RenderedSVG jp-OutputArea-output">
<img alt="{{ output.data['text/plain'] | escape_html }}"
     src="data:image/svg+xml;base64,{{ output.data['image/svg+xml'] | text_base64 }}">
</div>
{% endblock %}
"""


def _page_name(stem: str) -> str:
    return "index.html" if stem == NOTEBOOKS[0].stem else f"{stem}.html"


@cache
def _exporter() -> HTMLExporter:
    return HTMLExporter(extra_loaders=[DictLoader({"site": TEMPLATE})], template_file="site")


def _page(notebook: nbformat.NotebookNode, links: Iterable[str]) -> str:
    notebook.metadata.title = _title(notebook)
    resources = {"navigation": f"<nav>{''.join(links)}</nav>"}
    html = _exporter().from_notebook_node(notebook, resources)[0]
    html = re.sub(r'(?<=href=")(\w+)\.ipynb', lambda match: _page_name(match[1]), html)
    html = re.sub(r'(?<=href=")(?:\.\./docs/)?(\w+)\.md', r"\1.html", html)
    html = re.sub(r'(?s)<a href="\.\./[^"]*">(.*?)</a>', r"\1", html)  # The site has no sources.
    # The manual's links name headings as GitHub does.
    anchor = r'(?:(?<=<h\d id=")|(?<=anchor-link" href="#))[^"]*'
    return re.sub(anchor, lambda match: match[0].lower().replace(",", ""), html)


def _title(notebook: nbformat.NotebookNode) -> str:
    return str(notebook.cells[0].source.splitlines()[0].lstrip("# "))


def manual_pages(paths: list[Path]) -> dict[str, str]:
    cells = {path.stem: new_markdown_cell(path.read_text(encoding="utf-8")) for path in paths}
    return {
        f"{stem}.html": _page(new_notebook(cells=[cell]), ['<a href="index.html">The course</a>'])
        for stem, cell in cells.items()
    }


def lesson_pages(paths: list[Path]) -> dict[str, str]:
    notebooks = [nbformat.read(path, as_version=4) for path in paths]

    def link(number: int, text: str) -> str:
        if number not in range(len(paths)):
            return "<span></span>"
        target = _page_name(paths[number].stem)
        return f'<a href="{target}">{text.format(escape(_title(notebooks[number])))}</a>'

    made = {}
    for number, (path, notebook) in enumerate(zip(paths, notebooks, strict=True)):
        links = link(number - 1, "← {}"), link(0, "Contents"), link(number + 1, "{} →")
        made[_page_name(path.stem)] = _page(notebook, links)
    return made


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./run site", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--force", action="store_true", help="overwrite pages that differ")
    arguments = parser.parse_args()
    pages = lesson_pages(NOTEBOOKS) | manual_pages(MANUAL)
    files = {arguments.folder / name: text for name, text in pages.items()}
    try:
        write_new(files, arguments.force, "add --force")
    except AvrkitError as error:
        sys.exit(f"avrkit: {error}")
    print(arguments.folder / "index.html")
