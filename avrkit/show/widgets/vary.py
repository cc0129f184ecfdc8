"""`vary`: a control for each argument of a function, above what the function returns."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import NamedTuple, SupportsIndex
from uuid import uuid4

import anywidget
import ipywidgets
import traitlets

from avrkit.errors import AvrkitError, InputError
from avrkit.show.widgets.scripts import browser_file, bundle
from avrkit.show.widgets.transcript import Transcript
from avrkit.spec.numbers import read_number

_MOST_CHOICES = 5000
_KINDS = "Give a range or list of numbers, a list or dict of other things, a bool, an int or text."
_INTERRUPTED = "Interrupted, so there is no result for these values. Move a control to go on."


class _Control(NamedTuple):
    widget: ipywidgets.ValueWidget
    read: Callable[[], object]


def vary(function: Callable[..., object], /, **choices: object) -> "ipywidgets.Widget":
    """Show what `function` prints and returns, with a control for each keyword.

    Numbers in a range or list make a slider, any other list or a dict a dropdown, a bool a
    checkbox, and an int or text a text box. A slider or dropdown starts at the function's default.
    """
    if not callable(function):
        raise InputError(
            f"vary needs a function, not a {type(function).__name__}. "
            "Write vary(lambda bits: ..., bits=[32, 64])."
        )
    if not choices:
        raise InputError("There is nothing to vary. Add a keyword, such as bits=[32, 64].")
    defaults = _defaults(function, choices)
    controls = {name: _control(name, given, defaults.get(name)) for name, given in choices.items()}
    return _Varied(function, controls)


class _Result(anywidget.AnyWidget):  # type: ignore[misc]
    """HTML, with the settings that it is for, so that `browser/vary.js` can tell if it is old.

    It is no `Output`, for that sends messages which nbval takes for the cell's.
    """

    _esm = bundle("vary.js")
    _css = browser_file("vary.css")
    ids = traitlets.Dict().tag(sync=True)
    value = traitlets.Unicode().tag(sync=True)
    settings: "traitlets.List[object]" = traitlets.List().tag(sync=True)


class _Varied(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, function: Callable[..., object], controls: dict[str, _Control]) -> None:
        self._function, self._controls, self._failure = function, controls, ""
        widgets, own_id = [control.widget for control in controls.values()], uuid4().hex
        ids = {"output": own_id, "controls": [widget.model_id for widget in widgets]}
        self._shown = _Result(ids=ids)
        self._show()  # An interrupt here stops the cell, as usual.
        wrapping = ipywidgets.Layout(flex_flow="row wrap", grid_gap="0 1.5em")
        super().__init__([ipywidgets.HBox(widgets, layout=wrapping), self._shown], model_id=own_id)
        self.add_class("ax-vary")
        for widget in widgets:
            widget.observe(lambda _: self._show(caught=BaseException), "value")

    def __repr__(self) -> str:
        """A failure is named, so that comparing a notebook's outputs finds a broken function."""
        state = self._failure or "run this cell in JupyterLab to use it"
        return f"<Vary {', '.join(self._controls)}: {state}>"

    def _show(self, caught: type[BaseException] = Exception) -> None:
        settings = [control.widget.value for control in self._controls.values()]
        self._failure, transcript = "", Transcript()
        try:
            with transcript.recording():
                arguments = {name: control.read() for name, control in self._controls.items()}
                result = self._function(**arguments)
            transcript.add(result)
        except caught as error:  # Jupyter shows nothing that a callback raises.
            self._failure = f"fails with {type(error).__name__}"
            transcript.add_error(_explained(error))
        with self._shown.hold_sync():
            self._shown.settings = settings
            self._shown.value = (
                '<div class="jp-RenderedHTMLCommon" style="line-height:1.4;overflow-x:auto">'
                f"{transcript.html()}</div>"
            )


def _explained(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return _INTERRUPTED
    return str(error) if isinstance(error, AvrkitError) else f"{type(error).__name__}: {error}"


def _defaults(function: Callable[..., object], names: Iterable[str]) -> dict[str, object]:
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some built-in functions have none.
        return {}
    try:
        signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        raise InputError(
            f"The keywords do not fit the function: {error}. Give one for each of its arguments."
        ) from None
    return {name: parameter.default for name, parameter in signature.parameters.items()}


def _control(name: str, given: object, default: object) -> _Control:
    label = {"description": name, "style": {"description_width": "initial"}}
    if isinstance(given, bool):
        box = ipywidgets.Checkbox(given, indent=False, layout={"width": "auto"}, **label)
        return _Control(box, lambda: box.value)
    if isinstance(given, str):
        field = _text_box(given, label)
        return _Control(field, lambda: field.value)
    if isinstance(given, Iterable) and not isinstance(given, bytes):
        return _selection(name, given, default, label)
    if isinstance(given, SupportsIndex):
        # As text, because ipywidgets' number boxes round big integers through a double.
        number = read_number(given, name)
        field = _text_box(str(number) if number < 256 else hex(number), label)
        return _Control(field, lambda: read_number(field.value, name))
    raise InputError(f"Cannot vary {name} over a {type(given).__name__}. {_KINDS}")


def _text_box(text: str, label: Mapping[str, object]) -> ipywidgets.Text:
    layout = {"width": f"{max(len(text), 16) + 12}ch", "max_width": "98%"}
    return ipywidgets.Text(text, continuous_update=False, layout=layout, **label)


def _selection(
    name: str, given: Iterable[object], default: object, label: Mapping[str, object]
) -> _Control:
    keys = list(islice(given, _MOST_CHOICES + 1))
    if not 0 < len(keys) <= _MOST_CHOICES:
        raise InputError(
            f"{name} has {'too many' if keys else 'no'} choices. Give 1 to {_MOST_CHOICES:,}, "
            "or one int for a text box."
        )
    values = [given[key] for key in keys] if isinstance(given, Mapping) else keys
    is_scale = all(isinstance(key, Real) and not isinstance(key, bool) for key in keys)
    kind = ipywidgets.SelectionSlider if is_scale and len(keys) > 1 else ipywidgets.Dropdown
    start = next((k for k, value in enumerate(values) if _is_same(value, default)), 0)
    options = [(getattr(key, "_title", str(key)), k) for k, key in enumerate(keys)]
    widget = kind(options=options, value=start, **label)
    return _Control(widget, lambda: values[widget.value])


def _is_same(value: object, default: object) -> bool:
    return value is default or (isinstance(value, Real | str | tuple) and value == default)
