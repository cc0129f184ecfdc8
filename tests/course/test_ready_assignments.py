"""The ready assignments, through `avrkit grade` and through real nbgrader."""

import csv
import shutil
import subprocess
import sys

import nbformat
import pytest

from avrkit.cli.main import main
from avrkit.course.assignment import read_assignment
from avrkit.course.handouts import READY
from avrkit.course.marking.marks import mark
from avrkit.course.marking.submissions import Student, Submission

NAMES = ["msp430_mul48", "mul24", "reduce192", "sqr64"]
pytestmark = pytest.mark.xdist_group("nbgrader")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    home = tmp_path_factory.mktemp("course")
    assert sorted(path.stem for path in READY.glob("*.toml")) == NAMES
    for name in NAMES:
        assert main(["assign", name, "-o", str(home)]) == 0
    (home / "nbgrader_config.py").write_text(
        "c = get_config()\nc.CourseDirectory.course_id = 'avr'\nc.Execute.timeout = 300\n"
    )
    nbgrader(home, "generate_assignment", "*")
    return home


def nbgrader(home, *words):
    command = [sys.executable, "-m", "nbgrader", *words]
    done = subprocess.run(command, cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", NAMES)
def test_neither_solution_nor_seed_leaks(course, name):
    seed = read_assignment(course / f"{name}.toml").seed
    assert seed != read_assignment(READY / f"{name}.toml").seed
    solution = [line.strip() for line in (READY / f"{name}.S").read_text().splitlines()]
    secrets = [str(seed), *(line for line in solution if len(line) > 8)]
    source = (course / f"source/{name}/{name}.ipynb").read_text()
    assert str(seed) in source
    assert sum(secret in source for secret in secrets) > 20
    for given in (f"release/{name}/{name}.ipynb", f"handouts/{name}.ipynb"):
        text = (course / given).read_text()
        assert [secret for secret in secrets if secret in text] == []


@pytest.mark.parametrize("name", NAMES)
def test_avrkit_gives_the_solution_full_marks_and_the_stubs_none(course, name):
    assignment = read_assignment(course / f"{name}.toml")
    places = (f"source/{name}", f"release/{name}", f"handouts/{name}.ipynb")
    solved, *stubs = (
        mark(Submission(Student("s"), [("", course / place)]), assignment) for place in places
    )
    assert (solved.total, assignment.full_marks) == (10, 10)
    assert "warning" not in solved.report
    assert [stub.total for stub in stubs] == [0, 0]


@pytest.mark.exhaustive
def test_nbgrader_gives_the_solution_full_marks_and_the_stub_none(course):
    for name in NAMES:
        for student in ("stub", "solved"):
            shutil.copytree(course / "release" / name, course / "submitted" / student / name)
        path = course / f"submitted/solved/{name}/{name}.ipynb"
        notebook = nbformat.read(path, as_version=4)
        (answer,) = (cell for cell in notebook.cells if cell.source.startswith("%%"))
        solution = (READY / f"{name}.S").read_text()
        answer.source = answer.source.replace("raise NotImplementedError()", solution)
        nbformat.write(notebook, path)
    nbgrader(course, "autograde", "*")
    nbgrader(course, "export")
    with (course / "grades.csv").open() as file:
        scores = {(r["assignment"], r["student_id"]): r["score"] for r in csv.DictReader(file)}
    assert scores == {(n, s): x for n in NAMES for s, x in (("solved", "10.0"), ("stub", "0.0"))}


def test_a_lecturers_own_assignment_gets_notebooks(tmp_path):
    (tmp_path / "own.toml").write_text(
        'contract = "opf_add"\nbits = 64\nseed = 5\n[parameters]\nu = 40000\n[marks]\ncorrect = 1'
    )
    assert main(["assign", str(tmp_path / "own.toml"), "-o", str(tmp_path)]) == 0
    handout = (tmp_path / "handouts/own.ipynb").read_text()
    assert "%%avr opf_add64 --as opf_add --bits 64 --set u=40000" in handout
    assert main(["assign", "mul25", "-o", str(tmp_path)]) == 2
