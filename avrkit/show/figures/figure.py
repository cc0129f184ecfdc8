"""`Figure`: what the drawing functions return."""

import csv
import os
import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from avrkit.errors import InputError
from avrkit.host.files import write_new
from avrkit.show.figures.drawing.scene import Draw, Row, Scene, drawn_at
from avrkit.show.figures.output.packing import packed
from avrkit.show.figures.output.paper import ON_SCREEN, for_print
from avrkit.show.figures.output.plotly_json import CONFIG, to_plotly_json
from avrkit.show.figures.output.spreadsheet import as_cell, as_comment
from avrkit.show.figures.output.svg import to_svg

if TYPE_CHECKING:
    import pandas
    import plotly.graph_objects


class Figure:
    """Shows as plotly in JupyterLab. The notebook also keeps it as SVG, for static viewers."""

    def __init__(self, draw: Draw, provenance: Callable[[], dict[str, str]]) -> None:
        self._draw = draw
        self._scene, self._source = draw()
        self._provenance = provenance  # It asks the tools for their versions, so it waits for need.

    @property
    def _rows(self) -> Sequence[Row]:
        return self._source() if callable(self._source) else self._source

    @property
    def data(self) -> "pandas.DataFrame":
        """The numbers that were drawn, in full even where the picture merges them."""
        import pandas

        return pandas.DataFrame(list(self._rows))

    @property
    def provenance(self) -> dict[str, str]:
        """The kernels and operands, the chip, how cycles are counted, and each tool's version."""
        return self._provenance()

    def to_plotly(self) -> "plotly.graph_objects.Figure":
        """A plotly figure of your own, to restyle or to combine with others."""
        import plotly.graph_objects

        return plotly.graph_objects.Figure(to_plotly_json(self._scene))

    def to_svg(self) -> str:
        """SVG text that is the same on every machine, and so names no tool's version."""
        return to_svg(self._scene)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        width: str | None = None,
        heading: bool = True,
        overwrite: bool = False,
    ) -> None:
        """Write `.svg`, `.pdf`, `.html` that works offline, or the data as `.csv`.

        Each holds the provenance. For a paper, `width` is "ieee" (one column), "lncs" or a length
        such as "8.5cm", and `heading=False` leaves out the title and subtitle.
        """
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"Cannot save to {path!r}. Give a file's name, such as 'figure.pdf'.")
        file = Path(path).expanduser()
        scene, scale = self._scene, ON_SCREEN
        if width is not None:
            pixels, scale = for_print(width)
            scene = drawn_at(pixels, self._draw).scene
        scene = scene if heading else scene.without_heading()
        content: str | bytes
        match file.suffix.lower():
            case ".svg":
                content = to_svg(scene, self.provenance, scale)
            case ".pdf":
                from avrkit.show.figures.output.pdf import to_pdf

                content = to_pdf(scene, self.provenance, scale)
            case ".html":
                content = _to_html(scene, self.provenance)
            case ".csv":
                content = _to_csv(self._rows, {"figure": scene.title} | self.provenance)
            case _:
                raise InputError(
                    f"Cannot save a figure as {file.name!r}. "
                    "End the name in .svg, .pdf, .html or .csv."
                )
        write_new({file: content}, overwrite, "pass overwrite=True")

    def __repr__(self) -> str:
        return f"<Figure: {self._scene.description}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        interactive = packed(to_plotly_json(self._scene))
        return {
            "application/vnd.plotly.v1+json": interactive | {"config": CONFIG},
            "image/svg+xml": self.to_svg(),
            "text/plain": repr(self),
        }


def _to_csv(rows: Sequence[Row], facts: Mapping[str, str]) -> str:
    text = StringIO()
    text.writelines(as_comment(f"{name}: {fact}") for name, fact in facts.items())
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    columns = list(rows[0]) if rows else []
    lines: list[Sequence[object]] = [columns, *([row.get(x) for x in columns] for row in rows)]
    for values in filter(None, lines):
        # Outside quotes, # starts a comment, and in some locales a semicolon ends a cell.
        is_risky = any(isinstance(x, str) and re.search("[#;\t\r]", x) for x in values)
        (quoted if is_risky else plain).writerow(map(as_cell, values))
    return text.getvalue()


def _to_html(scene: Scene, facts: Mapping[str, str]) -> str:
    import plotly.io

    plot = plotly.io.to_html(
        to_plotly_json(scene), CONFIG, full_html=False, validate=False, div_id="figure"
    )
    terms = "\n".join(f"<dt>{escape(k)}</dt><dd>{escape(v)}</dd>" for k, v in facts.items())
    return f"""<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>{escape(scene.title)}</title></head>
<body style="font-family:sans-serif;max-width:{scene.width}px;margin:auto;overflow-wrap:anywhere">
<noscript>{to_svg(scene)}</noscript>
<div role="img" aria-label="{escape(scene.description)}">{plot}</div>
<p>{escape(scene.alt)}</p>
<details><summary>Provenance</summary><dl>
{terms}
</dl></details>
</body>
</html>
"""
