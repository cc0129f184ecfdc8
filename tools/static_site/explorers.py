"""Recordings of a lesson's explorers, which the browser steps through with no Python."""

import tempfile
from copy import deepcopy
from typing import Any

from nbclient import NotebookClient
from nbformat import NotebookNode

_VIEW = "application/vnd.jupyter.widget-view+json"
_STATE = "application/vnd.jupyter.widget-state+json"


def is_explorer(output: NotebookNode) -> bool:
    return str(output.get("data", {}).get("text/plain")).startswith("<Explorer of ")


def record(lesson: NotebookNode) -> dict[int, dict[str, Any]]:
    """Each explorer's state, by the number of its cell. The lesson runs as far as the last."""
    numbers = [
        k for k, cell in enumerate(lesson.cells) if any(map(is_explorer, cell.get("outputs", ())))
    ]
    if not numbers:
        return {}
    lesson = deepcopy(lesson)
    del lesson.cells[numbers[-1] + 1 :]
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(lesson, store_widget_state=True).execute(cwd=folder)
    models = lesson.metadata.widgets[_STATE].state
    shown = {k: next(filter(is_explorer, lesson.cells[k].outputs)) for k in numbers}
    return {k: _state(models[each.data[_VIEW].model_id]) for k, each in shown.items()}


def _state(model: NotebookNode) -> dict[str, Any]:
    """A widget keeps its bytes apart, in base64. Each side's recording goes back in its place."""
    state: dict[str, Any] = model.state["_state"]
    for buffer in model.buffers:
        _, _, side, name = buffer["path"]
        state["sides"][side][name] = buffer["data"]
    return state
