"""Every lesson: its prose is true, its cells can be edited and run again, and its exercises judge.

An exercise is a code cell tagged `exercise`. The next `with avrkit.exercise():` checks it, and the
next `<summary>Solution</summary>` has a code block that replaces the whole cell.
"""

import random
import re
from contextlib import chdir

import pytest
from lessons.answers import FURTHER, wrong_answers
from lessons.edits import edits_of, fault_of
from lessons.session import (
    CHECK,
    LESSONS,
    Session,
    claims_of,
    code_of,
    exercises_of,
    read,
    rebound,
    set_by,
    taken_by,
)

# These spend seconds on curves and proofs, so only the exhaustive tests run a cell of theirs twice.
SLOW = ("13_key_exchange", "14_proof", "15_papers", "16_beat_it")
every_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


@pytest.fixture(
    scope="module",
    params=[pytest.param(x, id=x.stem, marks=pytest.mark.xdist_group(x.stem)) for x in LESSONS],
)
def lesson(request, tmp_path_factory):
    """A lesson's path, and its session after Run All."""
    with chdir(folder := tmp_path_factory.mktemp("lesson")):
        session = Session(code_of(request.param), folder)
        assert [each.error for each in session.first if each.error] == []
        yield request.param, session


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
def test_only_an_exercise_asserts(path):
    assert [each for each in code_of(path) if "assert " in each and CHECK not in each] == []


@every_lesson
def test_a_name_that_is_relied_on_is_set_by_one_cell(path):
    sources = code_of(path)
    solutions = {each.stub: each.solution for each in exercises_of(path)}
    assert rebound(sources) == rebound([solutions.get(each, each) for each in sources]) == set()
    claimed = taken_by(claims_of(path).read_text(encoding="utf-8"))
    assert rebound([*sources, f"[{', '.join(claimed)}]"]) == set()


def test_the_claims_of_the_prose_hold(lesson):
    path, session = lesson
    claims = claims_of(path)
    exec(compile(claims.read_text(encoding="utf-8"), claims, "exec"), dict(session.names))


def test_a_cell_that_could_spoil_another_shows_the_same_when_run_again(lesson):
    path, session = lesson
    risk = r"random\." if path.stem in SLOW else r"random\.|\.append\(|\] \S?= |\w \S= "
    numbers = [k for k, source in enumerate(session.sources) if re.search(risk, source)]
    assert session.unrepeatable(numbers) == []


@pytest.mark.exhaustive
def test_every_cell_shows_the_same_when_run_again(lesson):
    _, session = lesson
    assert session.unrepeatable(range(len(session.sources))) == []


def test_an_edit_of_each_kind_draws(lesson):
    path, session = lesson
    edits = edits_in(path)
    random.Random(path.stem).shuffle(edits)
    spread = list({edit.kind: edit for edit in edits}.values())
    assert spread
    assert faults_of(session, spread[:1] if path.stem in SLOW else spread) == []


@pytest.mark.exhaustive
def test_every_edit_draws(lesson):
    path, session = lesson
    assert faults_of(session, edits_in(path)) == []


def test_the_solutions_pass_and_the_advice_can_be_followed(lesson):
    path, session = lesson
    prose = "\n".join(cell.source for cell in read(path))
    for _, check, solution in exercises_of(path):
        with session.trying():
            assert verdict(session, solution, check).endswith("Solved.\n")
            for cell in (FURTHER[name] for name in set_by(solution) & FURTHER.keys()):
                if cell.startswith("%%avr\n"):
                    cell = cell.replace("%%avr", re.search(r"`(%%avr \w+ --as.*?)`", prose)[1])
                assert session.run(cell).error is None
                if set_by(cell) & set_by(solution):
                    assert session.run(check).shown.endswith("Solved.\n")


def _refuses_wrong_answers(lesson, *, in_assembly):
    path, session = lesson
    for exercise in exercises_of(path):
        if exercise.stub.startswith("%%avr") == in_assembly:
            for name, answer in wrong_answers(exercise, set_by(exercise.stub)):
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
    assert not any(each.error for each in session.first)
    assert faults_of(session, edits_of(session.sources))


@pytest.mark.parametrize(
    "cells",
    [["p = 7", "p * 2", "p = 11"], ["z = []", "len(z)", "z.append(1)"], ["random.random()"]],
    ids=["rebinding", "mutation", "no seed"],
)
def test_a_cell_that_cannot_be_run_again_is_found(cells, tmp_path):
    session = _broken(tmp_path, *cells)
    assert session.unrepeatable([k for k, each in enumerate(session.sources) if "=" not in each])


def test_a_name_that_two_cells_set_is_found():
    assert rebound(["p = 7", "p = 11", "p * 2"]) == {"p"}
    assert rebound(["p = 7\ndef f(): return p", "p = 11"]) == {"p"}
    assert rebound(["p = 7\n[p for _ in 'ab']", "p = 11\np"]) == set()
