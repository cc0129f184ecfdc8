"""Each lesson's exercises: the stubs do not pass, and the solutions that it reveals do.

An exercise is a code cell tagged `exercise`. The next `with avrkit.exercise():` checks it, and the
next `<summary>Solution</summary>` has a code block that replaces the whole cell.
"""

import ast
import re

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from support import CHECKOUT

import avrkit
from avrkit.widgets import exercise

LESSONS = sorted(CHECKOUT.glob("notebooks/*.ipynb"))[1:]
CHECK = "with avrkit.exercise():"
SOLUTION = re.compile(r"<summary>Solution</summary>.*?```\w*\n(.*?)```", re.DOTALL)


def read(path):
    return nbformat.read(path, as_version=4).cells


def is_stub(cell):
    return "exercise" in cell.metadata.get("tags", ())


def only_shows(source):
    return not source.startswith("%") and all(
        isinstance(statement, ast.Expr | ast.Assert) and "seed(" not in ast.unparse(statement)
        for statement in ast.parse(source).body
    )


@pytest.fixture
def outcomes(monkeypatch):
    shown = []
    monkeypatch.setattr(exercise, "display", lambda outcome: shown.append(repr(outcome)))
    return shown


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_unsolved_exercises_with_hints_and_something_to_move(path):
    cells = read(path)
    text = "\n".join(cell.source for cell in cells)
    stubs = sum(map(is_stub, cells))
    assert stubs >= 2
    assert text.count(CHECK) == len(SOLUTION.findall(text)) == stubs
    assert text.count("<summary>Hint") >= stubs
    assert "**Predict.**" in text
    assert "avrkit.vary(" in text or "avrkit.explore(" in text
    # nbval shows that these saved outputs are what the stubs really give.
    for cell in cells:
        if cell.cell_type == "code" and CHECK in cell.source:
            assert cell.outputs[-1].data["text/plain"].startswith("Not solved yet.")


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_solutions_pass(path, outcomes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = read(path)
    solutions = SOLUTION.findall("\n".join(cell.source for cell in cells))
    left = iter(solutions)
    shell = InteractiveShell(ast_node_interactivity="none", ipython_dir=str(tmp_path))
    avrkit.load_ipython_extension(shell)
    for cell in cells:
        if cell.cell_type == "code" and len(outcomes) < len(solutions):
            source = next(left) if is_stub(cell) else cell.source
            if not only_shows(source):
                shell.run_cell(source).raise_error()
    assert outcomes == ["Solved."] * len(solutions)


def test_an_exercise_reports_and_never_raises(outcomes):
    with avrkit.exercise():
        pass
    with avrkit.exercise():
        raise AssertionError("Count again.")
    with avrkit.exercise():
        raise KeyError("x")
    assert outcomes == ["Solved.", "Not solved yet. Count again.", "Not solved yet. KeyError: 'x'"]
