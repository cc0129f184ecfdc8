"""Every lesson: its cells can be edited and run again, and its exercises tell right from wrong.

An exercise is a code cell tagged `exercise`. The next `with avrkit.exercise():` checks it, and the
next `<summary>Solution</summary>` has a code block that replaces the whole cell.
"""

import os
import random
import re
import subprocess
import sys
from contextlib import chdir

import nbformat
import pytest
from lessons.answers import FURTHER, wrong_answers
from lessons.edits import edits_of, fault_of
from lessons.session import (
    CHECK,
    LESSONS,
    Session,
    affected_by,
    claims_of,
    code_of,
    exercises_of,
    read,
    rebound,
    set_by,
    taken_by,
)
from nbformat.v4 import new_code_cell, new_notebook
from refresh import ANSWER, PREDICT, answering_predictions
from support import CHECKOUT

# These spend seconds on sweeps, curves and proofs, so most of their trials are left to `test-all`.
SLOW = ("04", "05", "06", "13", "14", "15", "16", "17", "18", "19", "20", "21")
RUN_AGAIN = ("02", "08", "12")  # `test-all` runs every lesson twice.
every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def _marks(path, exhaustive=False):
    """A lesson's tests go to one worker, which then builds each of its kernels once."""
    return [pytest.mark.xdist_group(path.name), *[pytest.mark.exhaustive] * exhaustive]


@pytest.fixture(
    scope="module", params=[pytest.param(x, id=x.stem, marks=_marks(x)) for x in LESSONS]
)
def lesson(request, tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("lesson")):
        yield request.param, Session(code_of(request.param), folder)


def edits_in(path):
    return list(edits_of(code_of(path), skipped=[each.stub for each in exercises_of(path)]))


def faults_of(session, edits):
    return [fault for edit in edits if (fault := fault_of(session, edit))]


def verdict(session, answer, check):
    session.run(answer)
    return session.run(check).shown


@every_lesson
def test_a_lesson_has_unsolved_exercises_with_hints_and_something_to_move(path):
    cells = read(path)
    text = "\n".join(cell.source for cell in cells)
    assert text.count("<summary>Hint") >= len(exercises_of(path)) >= 2
    assert "**Predict.**" in text
    assert "avrkit.vary(" in text or "avrkit.explore(" in text
    # nbval shows that these saved outputs are what the stubs really give.
    for cell in cells:
        if cell.cell_type == "code" and CHECK in cell.source:
            assert cell.outputs[-1].data["text/plain"].startswith("Not solved yet.")


@every_lesson
def test_the_answer_to_each_prediction_is_folded_away(path):
    cells = read(path)
    text = "\n".join(cell.source for cell in cells)
    turns = re.findall(f"{re.escape(PREDICT)}|{ANSWER}", text)
    assert turns == [PREDICT, ANSWER] * text.count(PREDICT)
    folded = [cell for cell in cells if cell.metadata.get("jupyter", {}).get("outputs_hidden")]
    assert folded == list(answering_predictions(cells))
    assert len(folded) >= text.count(PREDICT)


@every_lesson
def test_only_an_exercise_asserts(path):
    assert [each for each in code_of(path) if "assert " in each and CHECK not in each] == []


@every_lesson
def test_a_name_that_is_relied_on_is_set_by_one_cell(path):
    sources = code_of(path)
    solutions = {each.stub: each.solution for each in exercises_of(path)}
    assert rebound(sources) == rebound([solutions.get(each, each) for each in sources]) == set()
    claimed = taken_by(claims_of(path).read_text(encoding="utf-8"))
    assert rebound([*sources, f"[{', '.join(claimed)}]"]) == set()


@pytest.mark.parametrize(
    "path",
    [pytest.param(x, id=x.stem, marks=_marks(x, x.stem[:2] not in RUN_AGAIN)) for x in LESSONS],
)
def test_every_cell_shows_the_same_when_run_again(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = Session(code_of(path), tmp_path)
    assert session.unrepeatable() == []


def test_an_edit_of_each_kind_draws(lesson):
    path, session = lesson
    edits = edits_in(path)
    shuffled = random.Random(path.stem).sample(edits, len(edits))
    spread = {edit.kind: edit for edit in shuffled}.values()
    if path.stem[:2] in SLOW:
        spread = [x for x in edits if not any(affected_by(session.sources, x.number))][:1]
    assert spread
    assert faults_of(session, spread) == []


@pytest.mark.exhaustive
def test_every_edit_draws(lesson):
    path, session = lesson
    assert faults_of(session, edits_in(path)) == []


def test_the_solutions_pass_and_the_advice_can_be_followed(lesson):
    path, session = lesson
    prose = "\n".join(cell.source for cell in read(path))
    for _, check, solution in exercises_of(path):
        further = [FURTHER[name] for name in set_by(solution) & FURTHER.keys()]
        session.prepare(solution, check, *further)
        with session.trying():
            assert verdict(session, solution, check).endswith("Solved.\n")
            for cell in further:
                if cell.startswith("%%avr\n"):
                    cell = cell.replace("%%avr", re.search(r"`(%%avr \w+ --as.*?)`", prose)[1])
                assert session.run(cell).error is None
                if set_by(cell) & set_by(solution):
                    assert session.run(check).shown.endswith("Solved.\n")


def _refuses_wrong_answers(lesson, *, in_assembly):
    path, session = lesson
    for exercise in exercises_of(path):
        if exercise.stub.startswith("%%") == in_assembly:
            for name, answer in wrong_answers(exercise, set_by(exercise.stub)):
                session.prepare(answer, exercise.check)
                with session.trying():
                    assert "Not solved yet. " in verdict(session, answer, exercise.check), name


def test_wrong_answers_in_python_are_refused(lesson):
    _refuses_wrong_answers(lesson, in_assembly=False)


@pytest.mark.exhaustive
def test_wrong_answers_in_assembly_are_refused(lesson):
    _refuses_wrong_answers(lesson, in_assembly=True)


def test_a_check_points_to_a_cell_that_failed_or_was_not_run(lesson):
    path, session = lesson
    for stub, check, _ in exercises_of(path):
        session.prepare(stub, check)
        with session.trying():
            assert "The cell that sets" in verdict(session, stub + "\n)oops", check)
            session.run(stub)
            for name in set_by(stub):
                del session.names[name]
            assert "Run the cell above" in session.run(check).shown


def _broken(tmp_path, *sources):
    return Session(["import random, avrkit", *sources], tmp_path)


@pytest.mark.parametrize(
    "cells",
    [
        ['run = avrkit.load("hybrid", bits=32).run(1, 1)\nassert run.instructions["mul"] == 16'],
        ["a = 2**64 - 1", 'avrkit.load("hybrid", bits=64).run(a, a)'],
        ['k = avrkit.load("hybrid", bits=32)', "{32: 'small'}[k.bits]"],
        ['avrkit.load("hybrid", 32).assembly.index("hybrid:")'],
        ["avrkit.vary(lambda bits: {32: 'small'}[bits], bits=[32])"],
    ],
    ids=["an assert", "a long operand", "a later cell", "a method's text", "a control"],
)
def test_a_cell_that_cannot_be_edited_is_found(cells, tmp_path):
    session = _broken(tmp_path, *cells)
    assert session.unrepeatable() == []
    assert faults_of(session, edits_of(session.sources))


@pytest.mark.parametrize(
    "cells",
    [["p = 7", "p * 2", "p = 11"], ["z = []", "len(z)", "z.append(1)"], ["random.random()"]],
    ids=["rebinding", "mutation", "no seed"],
)
def test_a_cell_that_cannot_be_run_again_is_found(cells, tmp_path):
    session = _broken(tmp_path, *cells)
    assert session.unrepeatable()


@pytest.mark.exhaustive
def test_a_false_claim_fails_after_the_lessons_last_cell(tmp_path):
    (path,) = CHECKOUT.glob("notebooks/08_*.ipynb")
    notebook = new_notebook(cells=[new_code_cell("folded, a, b, p = 1, 2, 3, 7")])
    nbformat.write(notebook, tmp_path / path.name)
    command = ["-m", "pytest", "-p", "lessons.conftest", "--nbval", "--nbval-current-env"]
    env = os.environ | {"PYTHONPATH": str(CHECKOUT / "tests")}
    done = subprocess.run(
        [sys.executable, *command], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert "1 failed, 1 passed" in done.stdout
    assert "AssertionError" in done.stdout


def test_a_name_that_two_cells_set_is_found():
    assert rebound(["p = 7", "p = 11", "p * 2"]) == {"p"}
    assert rebound(["p = 7\ndef f(): return p", "p = 11"]) == {"p"}
    assert rebound(["p = 7\n[p for _ in 'ab']", "p = 11\np"]) == set()
