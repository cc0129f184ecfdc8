"""Every file of the site."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import nbformat
from jinja2 import Environment, FileSystemLoader
from plotly.offline import get_plotlyjs
from pygments.formatters import HtmlFormatter

from avrkit.show.widgets.scripts import browser_file, bundle
from static_site import explorers
from static_site.cells import lesson_body
from static_site.markup import Heading, Markup, page_name

_HERE = Path(__file__).parent
_MATH_FONT = "STIXTwoMath-Regular.ttf"
Recorder = Callable[[nbformat.NotebookNode], Mapping[int, object]]


@dataclass(frozen=True)
class Page:
    name: str
    body: str
    headings: list[Heading]
    has_explorer: bool = False

    @property
    def title(self) -> str:
        return self.headings[0].html


def _lesson(path: Path, record: Recorder) -> Page:
    lesson, markup = nbformat.read(path, as_version=4), Markup()
    recordings = record(lesson)
    body = "\n".join(lesson_body(lesson, markup, recordings))
    return Page(page_name(path.stem), body, markup.headings, bool(recordings))


def _chapter(path: Path) -> Page:
    markup = Markup()
    return Page(page_name(path.stem), markup(path.read_text(encoding="utf-8")), markup.headings)


def site_files(
    lessons: list[Path], manual: list[Path], record: Recorder = explorers.record
) -> dict[str, str | bytes]:
    parts = {
        "Lessons": [_lesson(path, record) for path in lessons],
        "Manual": sorted(map(_chapter, manual), key=lambda page: page.title),
    }
    template = Environment(loader=FileSystemLoader(_HERE)).get_template("page.html")
    styles = [
        HtmlFormatter(style="default").get_style_defs(".code"),
        browser_file("explorer.css"),
        (_HERE / "site.css").read_text(encoding="utf-8"),
    ]
    made: dict[str, str | bytes] = {
        "site.css": "\n".join(styles),
        "site.js": (_HERE / "site.js").read_text(encoding="utf-8"),
        "plotly.min.js": get_plotlyjs(),
        # Browsers lay formulas out badly without such a font, which many systems lack.
        _MATH_FONT: (files("ziamath") / "fonts" / _MATH_FONT).read_bytes(),
    }
    for pages in parts.values():
        for before, page, after in zip([None, *pages], pages, [*pages[1:], None], strict=False):
            made[page.name] = template.render(
                page=page, before=before, after=after, parts=parts, explorer=bundle("explorer.js")
            )
    return made
