"""`exercise`: checks that report on an answer without stopping the notebook."""

import ast
import dis
import inspect
import linecache
import re
import traceback
from types import CodeType, TracebackType
from typing import Any

from IPython.display import display

from avrkit.course.answers import block_at, what_was_given
from avrkit.errors import AvrkitError, CheckFailed
from avrkit.show.reports.display import with_code

_DEFINED = re.compile(r"(?m)^(?:(?:def|class|%%avr|%%msp430)[ \t]+(\w+)|([\w, ]+)=(?!=))")
_AGAIN = "After you change your answer, run its cell, and then this one."
# The names whose cell failed when it was last run, and how. They may hold an older answer.
_failed: dict[str, str] = {}


def watch_cells(shell: Any) -> None:
    """Keep note of the names that a cell should have set, and did not."""
    before: dict[str, object] = {}

    def starting(info: Any) -> None:
        found = _DEFINED.findall(info.raw_cell or "")
        names = re.findall(r"\w+", " ".join(map("".join, found)))
        before.clear()
        before.update({name: shell.user_ns.get(name) for name in names})

    def ended(result: Any) -> None:
        error = result and (result.error_before_exec or result.error_in_exec)
        for name, old in before.items():
            _failed.pop(name, None)
            if error and shell.user_ns.get(name, old) is old:
                is_assembly = result.info.raw_cell.lstrip().startswith(("%%avr", "%%msp430"))
                _failed[name] = (
                    "did not build" if is_assembly else f"failed ({type(error).__name__})"
                )
        before.clear()

    _failed.clear()
    shell.events.register("pre_run_cell", starting)
    shell.events.register("post_run_cell", ended)


class _Outcome:
    def __init__(self, reason: str | None, report: Any = None) -> None:
        self._reason, self._report = reason, report
        self._heading = "Solved." if reason is None else "Not solved yet."

    def __repr__(self) -> str:
        return f"{self._heading} {self._reason or ''}".rstrip()

    def _repr_html_(self) -> str:
        colour, sign, details = "#009E73", "✓", ""
        if self._reason is not None:
            colour, sign = "#E69F00", "○"
            details = f' <span style="white-space:pre-wrap">{with_code(self._reason)}</span>'
            if self._report is not None:
                details = f"<br>{self._report._repr_html_()}"
            details += f'<div style="opacity:0.7;font-size:0.9em">{_AGAIN}</div>'
        return (
            f'<div style="border-left:4px solid {colour};padding:0.3em 0.8em;'
            'overflow-wrap:anywhere">'
            f"<b>{sign} {self._heading}</b>{details}</div>"
        )


class exercise:
    """`with avrkit.exercise():` shows whether the checks inside it hold, and never raises."""

    def __enter__(self) -> None:
        here = inspect.currentframe()
        assert here
        assert here.f_back
        self._frame = here.f_back
        self._block = block_at(self._frame)

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if error and not isinstance(error, Exception):  # Such as Jupyter's interrupt.
            return False
        if broken := self._broken_cell(error):
            display(_Outcome(broken))
        elif isinstance(error, CheckFailed):
            display(_Outcome(str(error), error.report))
        elif error and trace:
            given = what_was_given(self._block, self._frame, trace.tb_lineno) if self._block else []
            display(_Outcome(" ".join(filter(None, [_reason(error), *given]))))
        else:
            display(_Outcome(None))
        return True

    def _broken_cell(self, error: BaseException | None) -> str | None:
        names = [x for x in ast.walk(self._block) if isinstance(x, ast.Name)] if self._block else []
        own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        used = [name.id for name in names if name.id not in own]
        reached = used.copy()
        for each in reached:  # The list grows, as a lesson's function may call the student's.
            function = self._frame.f_globals.get(each)
            if inspect.isfunction(function) and function.__globals__ is self._frame.f_globals:
                reached += sorted(_globals_read_by(function.__code__) - {*reached, *own})
        missing = error.name if isinstance(error, NameError) else None
        for name in (missing, *reached):
            if name in _failed:
                return f"The cell that sets {name} {_failed[name]}. Mend it, and run it again."
        if missing in used:
            return (
                f"There is no {missing} yet. Run the cell above that sets it, and keep that name."
            )
        return None


def _globals_read_by(code: CodeType) -> set[str]:
    read = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    return read.union(*(_globals_read_by(x) for x in code.co_consts if isinstance(x, CodeType)))


def _reason(error: BaseException) -> str:
    if isinstance(error, NotImplementedError):
        return ""
    if isinstance(error, AvrkitError | AssertionError) and str(error):
        return str(error)
    own_lines = [
        linecache.getline(frame.f_code.co_filename, line).strip()
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    line = "".join(own_lines[-1:])
    if isinstance(error, AssertionError):
        return f"This fails: `{line}`." if line else "A check fails."
    reason = f"{type(error).__name__}: {error}" + f", in `{line}`." * bool(line)
    return reason + " Run the cell above that sets it, if any." * isinstance(error, NameError)
