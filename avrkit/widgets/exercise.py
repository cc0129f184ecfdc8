"""`exercise`: checks that report on an answer without stopping the notebook."""

import linecache
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

from IPython.display import display

from avrkit.errors import AvrkitError, CheckFailed


class _Outcome:
    def __init__(self, error: Exception | None) -> None:
        self._error = error
        self._heading = "Not solved yet." if error else "Solved."

    def __repr__(self) -> str:
        return f"{self._heading} {_reason(self._error)}" if self._error else self._heading

    def _repr_html_(self) -> str:
        error = self._error
        if isinstance(error, CheckFailed) and error.report is not None:
            details = f"<br>{error.report._repr_html_()}"
        else:
            details = f' <span style="white-space:pre-wrap">{escape(_reason(error))}</span>'
        colour, sign = ("#E69F00", "○") if error else ("#009E73", "✓")
        return (
            f'<div style="border-left:4px solid {colour};padding:0.3em 0.8em">'
            f"<b>{sign} {self._heading}</b>{details}</div>"
        )


def _reason(error: Exception | None) -> str:
    if error is None or isinstance(error, NotImplementedError):
        return ""
    if isinstance(error, AvrkitError | AssertionError) and str(error):
        return str(error)
    own_lines = [
        linecache.getline(frame.f_code.co_filename, line).strip()
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    cause = (
        "This fails" if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
    )
    return ": ".join([cause, *own_lines[-1:]])


@contextmanager
def exercise() -> Iterator[None]:
    """`with avrkit.exercise():` shows whether the checks inside it hold, and never raises."""
    try:
        yield
    except Exception as error:
        display(_Outcome(error))
    else:
        display(_Outcome(None))
