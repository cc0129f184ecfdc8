"""The cells of a handout, and of nbgrader's notebook, say what marking says."""

import json

import pytest
from classes import RIGHT, TASK, WRONG, notebook, write

from avrkit.course.assignment import read_assignment
from avrkit.course.handouts import assignment_files
from avrkit.course.magic import run_cell
from avrkit.course.marking.marks import mark
from avrkit.course.marking.submissions import Student, Submission
from avrkit.errors import InputError

pytestmark = pytest.mark.usefixtures("each_program_checked_once")

TIMED = TASK.replace("convention = 3", "constant_time = 3")
LEAKY = RIGHT.replace("clr r1", "clr r1\nsbrc r18, 0\nrjmp 1f\n1:")
# As format 1 was first handed out.
RELEASED_TEST = """\
assert (mul8.contract, mul8.bits) == ("mul", 8)
report = mul8.check(raises=False)
for topic in ["result", "memory", "unset", "convention"]:
    assert report.verdicts[topic], str(report)
assert report.cycles <= 18, f"It takes {report.cycles} cycles."
"""


def notebooks(tmp_path, task):
    """The assignment, and the cells of its two notebooks by their ids."""
    path = write(tmp_path, {"task.toml": task}) / "task.toml"
    texts = assignment_files(str(path), tmp_path).values()
    cells = [{c["id"]: "".join(c["source"]) for c in json.loads(t)["cells"]} for t in texts]
    return read_assignment(path), cells


def answered(line, code):
    namespace = {}
    run_cell(line.removeprefix("%%avr"), code, namespace)
    return namespace


def is_silent(cell, namespace):
    try:
        exec(cell, namespace)
    except AssertionError:
        return False
    return True


def marked(tmp_path, assignment, cell):
    folder = write(tmp_path / "ann", {"x.ipynb": notebook(cell)})
    return mark(Submission(Student("ann"), [("", folder)]), assignment)


@pytest.mark.parametrize(
    ("task", "code", "options", "total"),
    [
        (TASK, RIGHT, "--max-cycles 5 --seed 3", 10),
        (TASK, WRONG, "", 0),
        (TASK, LEAKY, "", 8),
        (TIMED, LEAKY, "--variable-time", 5),
        (TIMED, RIGHT.replace("clr r1\n", ""), "", 8),
        (TASK, f".global x, mul8\nmul8: ret\nx:\n{RIGHT}", "--entry x", 10),
    ],
    ids=["budget", "wrong", "leaky", "leaky but timed", "no convention", "entry"],
)
def test_the_cells_agree_with_the_marks(tmp_path, task, code, options, total):
    assignment, both = notebooks(tmp_path, task)
    line = f"{both[0]['answer'].splitlines()[0]} {options}"
    result, namespace = marked(tmp_path, assignment, f"{line}\n{code}"), answered(line, code)
    assert result.total == total
    for cells in both:
        assert eval(cells["check"], namespace).passed == (result.status == "passes")
        silent = [c.name for c in assignment.criteria if is_silent(cells[c.name], namespace)]
        assert silent == list(result.earned)


def test_cycles_that_depend_on_the_inputs_are_those_of_the_handout(tmp_path):
    # It waits for as long as a hash of the operands says, so the slowest call depends on the seed.
    waits = (
        f"subi r19, {n}\nmul r18, r19\neor r0, r1\nadd r18, r0\nadd r0, r19\n1: dec r0\nbrne 1b\n"
        for n in (37, 91, 150, 203, 11, 77)
    )
    code = RIGHT.replace("clr r1", "".join(waits) + "clr r1")
    line = "%%avr mul8 --bits 8 --no-check"
    namespace = answered(line, code)
    public, secret = (
        namespace["mul8"].check(seed=seed, constant_time=False).cycles for seed in (0, 90210)
    )
    assert public != secret
    assignment, both = notebooks(tmp_path, TASK.replace("18", str(min(public, secret))))
    result, speed = marked(tmp_path, assignment, f"{line}\n{code}"), assignment.criteria[-1].name
    assert result.cycles == public
    assert [is_silent(cells[speed], namespace) for cells in both] == [speed in result.earned] * 2


def test_a_changed_modulus_does_not_pass(tmp_path):
    task = 'contract = "opf_add"\nbits = 64\nseed = 5\nparameters.u = "0x9c 40"\nmarks.correct = 1'
    _, both = notebooks(tmp_path, task)
    line = both[0]["answer"].splitlines()[0]
    assert answered(line, "ret")["opf_add64"].modulus >> 48 == 40000
    for cells in both:
        with pytest.raises(AssertionError, match=r"put it back: %%avr opf_add64 .* u=0x9c40"):
            exec(cells["correct"], answered(line.replace("0x9c40", "50000"), "ret"))


def test_the_table_of_marks_names_the_convention_that_speed_needs(tmp_path):
    assert "calling convention, in at most 18" in notebooks(tmp_path, TIMED)[1][0]["task"]


def test_an_entry_that_the_cells_cannot_use_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot name the kernel"):
        notebooks(tmp_path, f'entry = "report"\n{TASK}')


def test_a_released_handout_still_runs_and_is_marked(tmp_path):
    line = "%%avr mul8 --as mul --bits 8 --no-check"
    assert is_silent(RELEASED_TEST, answered(line, RIGHT))
    assert marked(tmp_path, notebooks(tmp_path, TASK)[0], f"{line}\n{RIGHT}").total == 10
