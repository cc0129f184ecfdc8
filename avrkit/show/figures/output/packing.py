"""Shrinking plotly's JSON for a notebook, which spends a line of its file on each list item."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

Json = dict[str, Any]

_FEWEST = 16  # A shorter list is as small as its packed form, and can be read.
_COLUMNS = ("x", "y", "base", "width")
_NUMBER = re.compile(r"(?<![\d,.])(0|[1-9]\d{0,8})(?![\w.]|,\d)")


def packed(figure: Json) -> Json:
    """The same picture, with long lists as plotly's typed arrays."""
    traces = [
        _with_arrays(part)
        for index, trace in enumerate(_joined(figure["data"]))
        for part in _by_wording(trace, index)
    ]
    return figure | {"data": traces}


def _joined(traces: Sequence[Json]) -> Iterator[Json]:
    """Neighbouring bars that have no name and no hover become one trace of several colours."""

    def is_plain(trace: Json) -> bool:
        return trace["type"] == "bar" and not trace["name"] and "hovertext" not in trace

    for are_plain, run in groupby(traces, is_plain):
        alike = list(run)
        if not are_plain or len(alike) == 1:
            yield from alike
            continue
        columns: Json = {key: [x for each in alike for x in _each(each, key)] for key in _COLUMNS}
        colours = [each["marker"]["color"] for each in alike for _ in each["x"]]
        yield alike[0] | columns | {"marker": alike[0]["marker"] | {"color": colours}}


def _each(trace: Json, key: str) -> list[Any]:
    value = trace[key]
    return value if isinstance(value, list) else [value] * len(trace["x"])


def _by_wording(trace: Json, index: int) -> Iterator[Json]:
    """Hover texts that differ only in their numbers become a trace with one template."""
    texts = trace.get("hovertext", ())
    if len(texts) < _FEWEST or "lines" in trace.get("mode", ""):
        yield trace
        return
    pieces = [_NUMBER.split(text) for text in texts]
    alike: dict[tuple[str, ...], list[int]] = {}
    for k, split in enumerate(pieces):
        alike.setdefault(tuple(split[::2]), []).append(k)
    parts = []
    for words, chosen in alike.items():
        if len(chosen) >= _FEWEST and len(words) > 1:
            part = _subset(trace, chosen)
            del part["hovertext"], part["hoverinfo"]
            slots = [f"%{{customdata[{k}]:d}}" for k in range(len(words) - 1)]
            pairs = zip(words, [*slots, "<extra></extra>"], strict=True)
            part["hovertemplate"] = "".join(word + slot for word, slot in pairs)
            part["customdata"] = _array([list(map(int, pieces[k][1::2])) for k in chosen])
            parts.append(part)
    if rare := [k for w, ks in alike.items() if len(ks) < _FEWEST or len(w) == 1 for k in ks]:
        parts.append(_subset(trace, rare))
    for k, part in enumerate(parts):
        yield part | {"legendgroup": str(index), "showlegend": trace["showlegend"] and k == 0}


def _subset(trace: Json, chosen: Sequence[int]) -> Json:
    def of(value: Any) -> Any:
        if isinstance(value, dict):
            return _subset(value, chosen)
        return [value[k] for k in chosen] if isinstance(value, list) else value

    return {key: of(value) for key, value in trace.items()}


def _with_arrays(trace: Json) -> Json:
    long = [key for key in _COLUMNS if isinstance(trace.get(key), list)]
    trace = trace | {key: _array(trace[key]) for key in long if len(trace[key]) >= _FEWEST}
    colours = trace.get("marker", {}).get("color")
    if isinstance(colours, list) and len(colours) >= _FEWEST:
        scale = list(dict.fromkeys(colours))
        last = len(scale) - 1
        shades = {
            "color": _array(list(map(scale.index, colours))),
            "colorscale": [[round(k / (last or 1), 4), each] for k, each in enumerate(scale)],
            "cmin": 0,
            "cmax": last,
        }
        trace["marker"] = trace["marker"] | (shades if last else {"color": scale[0]})
    return trace


def _array(values: Sequence[Any]) -> Json:
    """In the narrowest type that holds them. None, which is a gap in a line, becomes NaN."""
    numbers = np.array(values, dtype=float)
    is_natural = bool(np.all((numbers >= 0) & (numbers == np.round(numbers))))
    kinds = [f"u{size}" for size in (1, 2, 4) if is_natural and numbers.max() < 256**size]
    kind = [*kinds, "f4"][0]
    array = {"dtype": kind, "bdata": b64encode(numbers.astype(f"<{kind}").tobytes()).decode()}
    return array | ({"shape": ",".join(map(str, numbers.shape))} if numbers.ndim > 1 else {})
