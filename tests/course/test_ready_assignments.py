"""The ready assignments, through `avrkit grade` and through real nbgrader."""

import csv
import shutil
import subprocess
import sys
from random import Random

import nbformat
import pytest

from avrkit.cli.main import main
from avrkit.course.assignment import read_assignment
from avrkit.course.handouts import assignment_files
from avrkit.course.marking.marks import mark
from avrkit.course.marking.submissions import Student, Submission
from avrkit.course.ready import READY, ready_names, variant_of
from avrkit.host.files import write_new

NAMES = ["msp430_mul48", "mul24", "reduce192", "sqr64"]
BY_THE_CATALOGUE = ["karatsuba96", "opf64", "rsr64"]  # These have no solution of their own.
VARIED = [name for name in NAMES + BY_THE_CATALOGUE if name != "reduce192"]
pytestmark = pytest.mark.xdist_group("nbgrader")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    home = tmp_path_factory.mktemp("course")
    assert ready_names() == sorted(NAMES + BY_THE_CATALOGUE)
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


def marks_of_model_and_stub(name, folder, variant=None):
    files = assignment_files(name, folder, variant=variant)
    write_new(files, False, "")
    toml, handout, source = files
    assignment = read_assignment(toml)
    totals = [
        mark(Submission(Student("s"), [("", x)]), assignment).total for x in (source, handout)
    ]
    return assignment, totals


@pytest.mark.parametrize(
    "name",
    [pytest.param(x, marks=[pytest.mark.exhaustive] * (x != "rsr64")) for x in BY_THE_CATALOGUE],
)
def test_the_catalogue_solves_the_others_for_full_marks(name, tmp_path):
    assert marks_of_model_and_stub(name, tmp_path)[1] == [10, 0]


@pytest.mark.parametrize(
    ("name", "seed"),
    [
        pytest.param(x, k, marks=[pytest.mark.exhaustive] * ((x, k) != ("mul24", 0)))
        for x in VARIED
        for k in (0, 1, 5)
    ],
)
def test_a_variant_can_be_solved_but_not_by_the_public_solution(name, seed, tmp_path):
    assignment, totals = marks_of_model_and_stub(name, tmp_path, Random(seed))
    assert totals == [10, 0]
    assert f" {assignment.contract.bits}-bit " in assignment.title
    *_, solved = assignment_files(name, tmp_path).values()
    (cell,) = (x.source for x in nbformat.reads(solved, 4).cells if x.source.startswith("%%"))
    (public := tmp_path / "public.S").write_text(cell.partition("\n")[2])
    marked = mark(Submission(Student("s"), [("", public)]), assignment)
    assert (marked.status, marked.total) == ("fails", 0)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", VARIED)
def test_every_draw_has_a_model_solution(name):
    assert len({variant_of(name, Random(seed)) for seed in range(40)}) >= 3


def test_variants_differ_and_those_that_cannot_be_drawn_are_refused(tmp_path, capsys):
    assert len({variant_of("opf64", Random(seed))[1] for seed in range(2)}) == 2
    assert main(["assign", "mul24", "--variant", "-o", str(tmp_path)]) == 0
    (own,) = tmp_path.glob("mul*_variant.toml")
    for given, remedy in (("reduce192", "These have: mul24"), (own, "Change `bits`")):
        assert main(["assign", str(given), "--variant", "-o", str(tmp_path)]) == 2
        assert remedy in capsys.readouterr().err
