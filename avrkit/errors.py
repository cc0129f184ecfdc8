"""The errors that avrkit raises. Each message names a cause and a remedy."""

import difflib
import linecache
import traceback
from collections.abc import Collection
from typing import Any


class AvrkitError(Exception):
    """The base of every error that avrkit raises on purpose."""

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the reader's own lines and the message, not avrkit's insides."""
        texts = [
            (line, linecache.getline(frame.f_code.co_filename, line).strip())
            for frame, line in traceback.walk_tb(self.__traceback__)
            if frame.f_globals.get("__name__") == "__main__"
        ]
        # IPython turns a `%%avr` cell into a call, which the reader did not write.
        own_lines = [
            f"line {n}: {text}" for n, text in texts if not text.startswith("get_ipython(")
        ]
        return [*own_lines, f"{type(self).__name__}: {self}"]


class InputError(AvrkitError, ValueError):
    """An operand, name, size or option that cannot be used."""


class SetupError(AvrkitError):
    """A tool that this computer lacks, or that does not work."""


class BuildError(AvrkitError):
    """A kernel that cannot be generated, assembled or loaded."""


class UnclearEntry(BuildError):
    """A source with several functions, and nothing to say which of them is the kernel."""


class DoesNotFit(BuildError, InputError):
    """A kernel that needs more flash or RAM than its chip has."""


class KernelFault(AvrkitError):
    """A kernel that the guard stopped. `reason` is a short name, `line` is "file:number"."""

    def __init__(self, message: str, reason: str = "", line: str = "") -> None:
        super().__init__(message)
        self.reason = reason
        self.line = line


class CheckFailed(AvrkitError, AssertionError):
    """A kernel that did not pass `check`. `report` is what `check(raises=False)` returns."""

    def __init__(self, message: str, report: Any = None) -> None:
        super().__init__(message)
        self.report = report


def unknown(what: str, given: object, choices: Collection[str]) -> InputError:
    """The error for a name that is not among `choices`."""
    close = difflib.get_close_matches(str(given).lower(), choices, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"There is no {what} {given!r}.{guess} Choose from: {', '.join(choices)}.")
