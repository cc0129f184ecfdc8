"""All that a function prints, displays and returns, as one piece of HTML."""

import io
import re
import sys
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from html import escape
from typing import Any, TextIO

import ipywidgets
from IPython import get_ipython
from IPython.core.formatters import DisplayFormatter
from IPython.display import DisplayObject

from avrkit.errors import InputError
from avrkit.show.figures.figure import Figure

_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;margin:0.4em 0"
_ERROR = "border-left:4px solid var(--jp-error-color1,#c00);padding:0.4em 0.8em"
_NO_PLOTLY = "vary cannot draw a plotly figure. Return an avrkit figure or a table."
_NO_WIDGET = "vary cannot show another widget. Give that a cell of its own."
_OVERWRITTEN = re.compile(r"^.*\r(?=.)", re.MULTILINE)  # As a progress bar does to its line.


class _Stream(io.StringIO):
    """Stands in for stdout or stderr. A log handler may keep it, so later it passes text on."""

    def __init__(self, name: str, printed: io.StringIO) -> None:
        super().__init__()
        self._name, self._printed = name, printed

    def write(self, text: str) -> int:
        current: TextIO = getattr(sys, self._name)
        return (self._printed if current is self else current).write(text)


class Transcript:
    def __init__(self) -> None:
        self._printed = io.StringIO()
        self._parts: dict[object, str] = {}  # By display ID, for a display that may be updated.

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Within this, nothing reaches the cell's own output, where it would outlive the call."""
        out, err = (_Stream(name, self._printed) for name in ("stdout", "stderr"))
        with redirect_stdout(out), redirect_stderr(err), ExitStack() as stack:
            publisher: Any = getattr(get_ipython(), "display_pub", None)
            if hasattr(publisher, "register_hook"):  # Outside Jupyter, `display` prints.
                publisher.register_hook(self._take)
                stack.callback(publisher.unregister_hook, self._take)
                stack.callback(ipywidgets.widgets.interaction.show_inline_matplotlib_plots)
            yield

    def add(self, value: object) -> None:
        self._append(_as_html(value))

    def add_error(self, message: str) -> None:
        self._append(_alert(message))

    def html(self) -> str:
        self._append("")
        return "".join(self._parts.values())

    def _append(self, html: str, display_id: str | None = None) -> None:
        printed = _OVERWRITTEN.sub("", self._printed.getvalue())
        self._printed.seek(0)
        self._printed.truncate()
        if printed.strip():
            self._parts[object()] = _as_html(printed)
        self._parts[display_id or object()] = html

    def _take(self, message: Mapping[str, Any]) -> None:
        """Returning no message tells Jupyter to send none."""
        content = message["content"]
        if message["msg_type"] == "clear_output":
            self._append("")
            self._parts.clear()
        else:
            self._append(_displayed(content["data"]), content["transient"].get("display_id"))


def _as_html(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Figure):
        return f"<div>{value.to_svg()}</div>"
    if isinstance(value, tuple | list) and any(map(_is_rich, value)):
        return "".join(map(_as_html, value))
    if type(value).__module__.startswith("plotly."):
        raise InputError(_NO_PLOTLY)
    if isinstance(value, ipywidgets.Widget):
        raise InputError(_NO_WIDGET)
    if isinstance(value, DisplayObject):
        return _displayed(DisplayFormatter().format(value)[0])
    if not isinstance(value, type) and (html := getattr(value, "_repr_html_", lambda: None)()):
        return _fitted(html)
    return f'<pre style="{_TEXT}">{escape(str(value))}</pre>'


def _is_rich(value: object) -> bool:
    return isinstance(value, Figure | DisplayObject) or hasattr(value, "_repr_html_")


def _displayed(data: Mapping[str, Any]) -> str:
    """The best that can be made of a display's data, which is by MIME type."""
    if "image/svg+xml" in data:
        return f"<div>{data['image/svg+xml']}</div>"
    if "application/vnd.plotly.v1+json" in data:
        return _alert(_NO_PLOTLY)
    if "application/vnd.jupyter.widget-view+json" in data:
        return _alert(_NO_WIDGET)
    if "text/html" in data:
        return _fitted(data["text/html"])
    for kind in ("image/png", "image/jpeg"):
        if image := data.get(kind):
            digits = b64encode(image).decode() if isinstance(image, bytes) else image
            return f'<div><img src="data:{kind};base64,{escape(digits)}"></div>'
    for kind in ("text/markdown", "text/latex"):
        if kind in data:  # The browser sets this as Jupyter would.
            return f'<div data-markup="{kind}">{_as_html(data[kind])}</div>'
    return _as_html(data.get("text/plain"))


def _fitted(html: str) -> str:
    return f'<div style="width:fit-content;max-width:100%">{html}</div>'


def _alert(message: str) -> str:
    return f'<div role="alert" style="{_TEXT};{_ERROR}">{escape(message)}</div>'
