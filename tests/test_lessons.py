"""Each lesson's exercises: the stubs do not pass, and the solutions that it reveals do.

An exercise is a code cell tagged `exercise`. The next `with avrkit.exercise():` checks it, and the
next `<summary>Solution</summary>` has a code block that replaces the whole cell.
"""

import re
from symtable import symtable

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from support import CHECKOUT

import avrkit
from avrkit.widgets import exercise

LESSONS = sorted(CHECKOUT.glob("notebooks/*.ipynb"))
CHECK = "with avrkit.exercise():"
SOLUTION = re.compile(r"<summary>Solution</summary>.*?```\w*\n(.*?)```", re.DOTALL)


def read(path):
    return nbformat.read(path, as_version=4).cells


def is_stub(cell):
    return "exercise" in cell.metadata.get("tags", ())


def defined_by(source):
    if source.startswith("%%avr"):
        return {source.split()[1]}
    symbols = symtable(source, "cell", "exec").get_symbols()
    return {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}


def needed_by_the_checks(sources):
    """The checks, and the cells that set a name which they come to use. nbval runs the rest."""
    kept, wanted = [], set()
    for source in reversed(sources):
        if CHECK in source or defined_by(source) & wanted:
            kept.insert(0, source)
            wanted |= set(re.findall(r"\w+", source))
    return kept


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
    code = [cell for cell in cells if cell.cell_type == "code"]
    for source in needed_by_the_checks([next(left) if is_stub(c) else c.source for c in code]):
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
