"""`./run site DIR`: the course as a static site, from the notebooks' saved outputs."""

import argparse
import re
import sys
from html import escape
from pathlib import Path

import nbformat
from jinja2 import DictLoader
from nbconvert import HTMLExporter

from avrkit.errors import AvrkitError
from avrkit.host.files import write_new

NOTEBOOKS = sorted((Path(__file__).resolve().parents[1] / "notebooks").glob("*.ipynb"))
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


def pages(paths: list[Path]) -> dict[str, str]:
    notebooks = [nbformat.read(path, as_version=4) for path in paths]
    titles = [each.cells[0].source.splitlines()[0].lstrip("# ") for each in notebooks]
    exporter = HTMLExporter(extra_loaders=[DictLoader({"site": TEMPLATE})], template_file="site")

    def link(number: int, text: str) -> str:
        if number not in range(len(paths)):
            return "<span></span>"
        target = _page_name(paths[number].stem)
        return f'<a href="{target}">{text.format(escape(titles[number]))}</a>'

    made = {}
    for number, (path, notebook) in enumerate(zip(paths, notebooks, strict=True)):
        links = link(number - 1, "← {}"), link(0, "Contents"), link(number + 1, "{} →")
        notebook.metadata.title = titles[number]
        resources = {"navigation": f"<nav>{''.join(links)}</nav>"}
        html = exporter.from_notebook_node(notebook, resources)[0]
        made[_page_name(path.stem)] = re.sub(
            r'(?<=href=")(\w+)\.ipynb', lambda match: _page_name(match[1]), html
        )
    return made


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./run site", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--force", action="store_true", help="overwrite pages that differ")
    arguments = parser.parse_args()
    files = {arguments.folder / name: text for name, text in pages(NOTEBOOKS).items()}
    try:
        write_new(files, arguments.force, "add --force")
    except AvrkitError as error:
        sys.exit(f"avrkit: {error}")
    print(arguments.folder / "index.html")
