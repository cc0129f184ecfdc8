"""`Figure`: what the drawing functions return."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avrkit.errors import InputError
from avrkit.figures.interactive import to_plotly_json
from avrkit.figures.scene import Scene
from avrkit.figures.svg import to_svg
from avrkit.host.files import write_new

if TYPE_CHECKING:
    import plotly.graph_objects


class Figure:
    """Shows as plotly in JupyterLab. The notebook also keeps it as SVG, for static viewers."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def to_plotly(self) -> "plotly.graph_objects.Figure":
        """A plotly figure of your own, to restyle or to combine with others."""
        import plotly.graph_objects

        return plotly.graph_objects.Figure(to_plotly_json(self._scene))

    def to_svg(self) -> str:
        return to_svg(self._scene)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write an `.svg` file, or an `.html` page that works offline."""
        file = Path(path)
        if file.suffix.lower() not in (".svg", ".html"):
            raise InputError(f"Cannot save a figure as {file.name}. End the name in .svg or .html.")
        is_svg = file.suffix.lower() == ".svg"
        text = self.to_svg() if is_svg else self.to_plotly().to_html(div_id="figure")
        write_new({file: text}, overwrite, "pass overwrite=True")

    def __repr__(self) -> str:
        return f"<Figure: {self._scene.description}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        config = {"displaylogo": False, "modeBarButtonsToRemove": ["select2d", "lasso2d"]}
        return {
            "application/vnd.plotly.v1+json": to_plotly_json(self._scene) | {"config": config},
            "image/svg+xml": self.to_svg(),
            "text/plain": repr(self),
        }
