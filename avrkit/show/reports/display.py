"""A titled list of facts, as text for terminals and as HTML for notebooks."""

import re
from abc import ABC, abstractmethod
from html import escape


class Displayed(ABC):
    @abstractmethod
    def _facts(self) -> tuple[str, dict[str, str]]:
        """A title, and values by their names."""

    def __str__(self) -> str:
        title, facts = self._facts()
        width = max(map(len, facts))
        return "\n".join([title, *(f"  {name:<{width}}  {text}" for name, text in facts.items())])

    def _repr_html_(self) -> str:
        title, facts = self._facts()
        cell = 'style="text-align:left;overflow-wrap:anywhere"'
        rows = "".join(
            f"<tr><th>{escape(name)}</th><td {cell}>{_styled(text)}</td></tr>"
            for name, text in facts.items()
        )
        return (
            f'<b>{escape(title)}</b><table style="margin:0.4em 0;table-layout:auto">{rows}</table>'
        )


def _styled(text: str) -> str:
    return f"<code>{escape(text)}</code>" if text.startswith("0x") else with_code(text)


def with_code(text: str) -> str:
    """As HTML, with what is in backticks set as code."""
    return re.sub(r"`(.+?)`", r"<code>\1</code>", escape(text))
