"""A titled list of facts, as text for terminals and as HTML for notebooks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from html import escape
from typing import TypeVar

from avrkit.results import as_html, as_text

Shown = TypeVar("Shown")
Facts = tuple[str, dict[str, str]]  # A title, and values by their names.


def facts_text(title: str, facts: dict[str, str]) -> str:
    width = max(map(len, facts))
    return "\n".join([title, *(f"  {name:<{width}}  {text}" for name, text in facts.items())])


def facts_html(title: str, facts: dict[str, str]) -> str:
    cell = 'style="text-align:left;overflow-wrap:anywhere"'
    rows = (
        f"<tr><th>{escape(name)}</th><td {cell}>{_styled(text)}</td></tr>"
        for name, text in facts.items()
    )
    return titled_table(title, rows)


def titled_table(title: str, rows: Iterable[str]) -> str:
    table = f'<table style="margin:0.4em 0;table-layout:auto">{"".join(rows)}</table>'
    return f"<b>{escape(title)}</b>{table}"


def show_as_facts(kind: type[Shown], describe: Callable[[Shown], Facts]) -> None:
    as_text.register(kind, lambda result: facts_text(*describe(result)))
    as_html.register(kind, lambda result: facts_html(*describe(result)))


class Displayed(ABC):
    @abstractmethod
    def _facts(self) -> Facts: ...

    def __str__(self) -> str:
        return facts_text(*self._facts())

    def _repr_html_(self) -> str:
        return facts_html(*self._facts())


def _styled(text: str) -> str:
    return f"<code>{escape(text)}</code>" if text.startswith("0x") else with_code(text)


def with_code(text: str) -> str:
    """As HTML, with what is in backticks set as code."""
    return re.sub(r"`(.+?)`", r"<code>\1</code>", escape(text))
