"""Copies of the lessons."""

import re
from importlib.resources import files
from pathlib import Path

import nbformat

COURSE = Path(str(files("avrkit.data"))).with_name("notebooks")
_SOLUTION = re.compile(r"(?s)\n*<details><summary>Solution</summary>.*?</details>")


def lesson_files(folder: Path, with_solutions: bool = True) -> dict[Path, str]:
    texts = {path.name: path.read_text(encoding="utf-8") for path in sorted(COURSE.glob("*.ipynb"))}
    return {
        folder / name: text if with_solutions else _without_solutions(text)
        for name, text in texts.items()
    }


def _without_solutions(text: str) -> str:
    """The hints and the checks stay."""
    notebook = nbformat.reads(text, as_version=4)
    for cell in notebook.cells:
        cell.source = _SOLUTION.sub("", cell.source)
    return str(nbformat.writes(notebook)) + "\n"
