"""Markdown as HTML: formulas become MathML, and links lead to the site's own pages."""

import re
from html import unescape
from typing import Any, NamedTuple
from urllib.parse import urldefrag

from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

HOME = "00_tour"
_ASSEMBLY_MAGICS = ("%%avr", "%%msp430")


class Heading(NamedTuple):
    level: int
    anchor: str
    html: str


def page_name(stem: str) -> str:
    return "index.html" if stem == HOME else f"{stem}.html"


def code_block(code: str, language: str) -> str:
    is_assembly = language == "asm" or code.startswith(_ASSEMBLY_MAGICS)
    lexer = get_lexer_by_name("gas" if is_assembly else language or "text")
    return str(highlight(code, lexer, HtmlFormatter(cssclass="code")))


def scrolling(html: str) -> str:
    """A box for what may be wider than a phone."""
    return f'<div class="scrolls" tabindex="0">{html}</div>'


class Markup:
    """Renders the Markdown of one page, and collects its headings."""

    def __init__(self) -> None:
        self._renderer = _Renderer(escape=False)
        self._markdown = MarkdownWithMath(self._renderer)

    @property
    def headings(self) -> list[Heading]:
        return self._renderer.headings

    def __call__(self, text: str) -> str:
        html = self._markdown.render(text)
        return re.sub(r"(?s)<table>.*?</table>", lambda table: scrolling(table[0]), html)


class _Renderer(IPythonRenderer):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.headings: list[Heading] = []

    def heading(self, text: str, level: int, **_: object) -> str:
        """Its anchor is the one that GitHub gives, which the manual's links use."""
        words = unescape(re.sub("<[^>]*>", "", text)).lower()
        anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        self.headings.append(Heading(level, anchor, text))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        path, anchor = urldefrag(url)
        if page := re.fullmatch(r"(?:\.\./(?:docs|notebooks)/)?(\w+)\.(?:md|ipynb)", path):
            url = page_name(page[1]) + f"#{anchor}" * bool(anchor)
        if url.startswith("../"):  # The site has no source files.
            return text
        return str(super().link(text, url, title))

    def block_code(self, code: str, info: str | None = None) -> str:
        return code_block(code, info or "")

    def block_math(self, body: str) -> str:
        return f'<span class="scrolls formula">{convert(body, display="block")}</span>'

    def inline_math(self, body: str) -> str:
        return convert(body)
