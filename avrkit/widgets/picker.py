"""Pick a method and a size, and see its figures."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from html import escape

import ipywidgets

from avrkit.errors import AvrkitError
from avrkit.figures.figure import Figure
from avrkit.runs.compiled import CompiledKernel
from avrkit.runs.tables import compare
from avrkit.runs.views import cycle_breakdown, register_usage, rhombus

_VIEWS: dict[str, Callable[[CompiledKernel], Figure]] = {
    "Rhombus": rhombus,
    "Registers": register_usage,
    "Cycles": cycle_breakdown,
}


class Picker(ipywidgets.VBox):  # type: ignore[misc]
    """Figures are SVG in an HTML widget: plotly's own widget takes seconds to appear."""

    def __init__(
        self,
        sizes: Mapping[str, Sequence[int]],
        load: Callable[[str, int], CompiledKernel],
        first: CompiledKernel,
    ) -> None:
        self._sizes = sizes
        self._load = lru_cache(maxsize=16)(load)
        narrow = ipywidgets.Layout(width="12em")
        self._method = ipywidgets.Dropdown(
            options=list(sizes), value=first.name, description="Method"
        )
        self._bits = ipywidgets.Dropdown(
            options=list(sizes[first.name]), value=first.bits, description="Bits", layout=narrow
        )
        self._view = ipywidgets.ToggleButtons(options=list(_VIEWS), style={"button_width": "7em"})
        self._status, self._picture = ipywidgets.HTML(), ipywidgets.HTML()
        wrapping = ipywidgets.Layout(flex_flow="row wrap", grid_gap="0 1em")
        controls = ipywidgets.HBox([self._method, self._bits, self._view], layout=wrapping)
        super().__init__([controls, self._status, self._picture])

        self._method.observe(self._offer_sizes, "value")
        self._bits.observe(self._draw, "value")
        self._view.observe(self._draw, "value")
        self._draw()

    def __repr__(self) -> str:
        return "<Picker of method and size: run this cell in JupyterLab to use it>"

    def _offer_sizes(self, _: object) -> None:
        sizes, wanted = self._sizes[self._method.value], self._bits.value
        self._bits.unobserve(self._draw, "value")
        self._bits.options = list(sizes)
        self._bits.value = min(sizes, key=lambda size: abs(size - wanted))
        self._bits.observe(self._draw, "value")
        self._draw()

    def _draw(self, _: object = None) -> None:
        self._status.value = "Compiling and running…"
        try:
            kernel = self._load(self._method.value, self._bits.value)
            self._picture.value = _VIEWS[self._view.value](kernel).to_svg()
            self._status.value = escape(_summary(kernel))
        except AvrkitError as error:  # Jupyter shows nothing that a callback raises.
            self._status.value, self._picture.value = escape(str(error)), ""


def _summary(kernel: CompiledKernel) -> str:
    rows = compare(kernel).to_dict("records")
    measured = f"Measured: {rows[0]['cycles']:,} cycles, {rows[0]['body']:,} body."
    cited = [
        f"{row['published']:,} {row['compare with']} in {row['source']} ({row['method']})"
        for row in rows
        if row["source"]
    ]
    return f"{measured} Published: {'; '.join(cited) or 'none at this size'}."
