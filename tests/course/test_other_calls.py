"""Assignments with a chip, a placement, definitions or a field; and answers in several files."""

import json

import pytest
from classes import MAGIC, ONE_BYTE, RIGHT, TASK, notebook, write

from avrkit.cli.main import main
from avrkit.course.assignment import parse_assignment, read_assignment
from avrkit.course.handouts import assignment_files
from avrkit.course.magic import run_cell
from avrkit.course.marking.marks import mark
from avrkit.course.marking.submissions import Student, Submission
from avrkit.errors import InputError

pytestmark = pytest.mark.usefixtures("each_program_checked_once")

IN_MEMORY = """\
.lcomm numbers, 2
lds r2, numbers
lds r3, numbers + SECOND
mul r2, r3
movw r24, r0
ret
"""
# 256 = 1 modulo 255, so a carry goes back in at the bottom.
MODULO_255 = "mul r22, r24\nadd r0, r1\nclr r1\nadc r0, r1\nmov r24, r0\nret\n"
FIELD = TASK.replace('"mul"\nbits = 8', '"field_mul"')
KINDS = {
    "at": (
        f'chip = "atmega2560"\ndefine = {{ SECOND = "(2 - 1)" }}\n{TASK}'
        '[at]\na = "numbers"\nb = "numbers+1"\nz = "r25:r24"\n',
        IN_MEMORY,
        ["r25:r24 must return z", ".lcomm numbers, 2", "may change any register", "ATmega2560"],
        ("--chip atmega2560", ""),
    ),
    "field": (
        f'by_value = true\n{FIELD}parameters = {{ modulus = "2^8 - 1", shift = 8 }}',
        MODULO_255,
        ["r22 holds b", "a * b / 2^8 (mod p), p = 255", "give back r2 to r17"],
        ("shift=8", "shift=0"),
    ),
}


def marked(tmp_path, files, assignment=ONE_BYTE):
    return mark(Submission(Student("ann"), [("", write(tmp_path / "ann", files))]), assignment)


@pytest.mark.parametrize(("task", "code", "phrases", "change"), KINDS.values(), ids=KINDS)
def test_the_handout_is_true_and_agrees_with_the_marks(tmp_path, task, code, phrases, change):
    path = write(tmp_path, {"task.toml": task}) / "task.toml"
    assignment, (handout, _) = read_assignment(path), assignment_files(str(path), tmp_path).values()
    cells = {cell["id"]: "".join(cell["source"]) for cell in json.loads(handout)["cells"]}
    assert [each for each in phrases if each not in cells["task"] + cells["answer"]] == []
    line, _, stub = cells["answer"].removeprefix("%%avr").partition("\n")
    namespace = {}
    run_cell(line, stub, namespace)
    run_cell(line, code, namespace)
    for criterion in assignment.criteria:
        exec(cells[criterion.name], namespace)
    assert marked(tmp_path, {"x.ipynb": notebook(f"%%avr{line}\n{code}")}, assignment).total == 10
    assert marked(tmp_path / "c", {"x.S": RIGHT}, assignment).total == 0

    for changed in (line.replace(*change), f"{line} --at r9=0"):
        run_cell(changed, code, namespace)
        with pytest.raises(AssertionError, match="put it back"):
            exec(cells["correct"], namespace)


def test_with_at_the_convention_marks_are_for_interrupts(tmp_path):
    assignment = parse_assignment(KINDS["at"][0], "task.toml")
    assert assignment.criteria[1].text == "right, and is safe under interrupts"
    assert marked(tmp_path, {"x.S": "sei\n" + IN_MEMORY}, assignment).earned == {"correct": 5}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('chip = "atmega8"', "no chip 'atmega8'"),
        ('at = { a = "r19:r18" }', "is given 2 registers"),
        ('chip = "atmega2560"\nat = { a = 0x100 }', "must lie in the ATmega2560's RAM"),
        ("at = { a = true }", "Write it in the form"),
        ('by_value = "yes"', "by_value = true"),
        ('define = "N={n}"', "Jupyter would take"),
    ],
)
def test_what_no_kernel_could_meet_is_refused_at_once(keys, words):
    with pytest.raises(InputError, match=words):
        parse_assignment(f"{keys}\n{TASK}", "task.toml")


def test_a_chip_on_the_command_line_is_kept_for_marking(tmp_path, capsys):
    assert main(["assign", "mul24", "--chip", "atmega2560", "-o", str(tmp_path)]) == 0
    assert read_assignment(tmp_path / "mul24.toml").calling.chip_name == "atmega2560"
    words = [str(tmp_path / "mul24.toml"), str(tmp_path), "-o", str(tmp_path / "marks.csv")]
    assert main(["grade", *words, "--chip", "atmega328p"]) == 2
    assert "is for the atmega2560" in capsys.readouterr().err


TOP = RIGHT.replace("mul r18, r19", "rcall core")
CORE = ".global core\ncore: mul r18, r19\nret\n"


@pytest.mark.parametrize(
    ("files", "linked"),
    [
        ({"main.S": TOP, "lib/core.S": CORE, "notes.c": "int unused;"}, "lib/core.S"),
        ({"x.ipynb": notebook(MAGIC + TOP), "core.S": CORE}, "core.S"),
        ({"main.asm": TOP, "core.asm": CORE.partition("\n")[2]}, "core.asm"),
        ({"x.S": TOP, "core-2.S": CORE, "core-1.S": CORE.replace("mul", "add")}, "core-2.S"),
    ],
)
def test_files_that_call_each_other_are_linked(tmp_path, files, linked):
    result = marked(tmp_path, files)
    assert (result.status, result.total, result.linked) == ("passes", 8, (linked,))


def test_the_feedback_is_on_the_caller_and_not_on_its_helper(tmp_path):
    result = marked(tmp_path, {"main.S": "typo\n" + TOP, "core.S": CORE})
    assert (result.status, str(result.candidate)) == ("does not build", "main.S")


def test_a_helper_reads_nothing_outside_the_submission(tmp_path):
    write(tmp_path, {"secret.inc": "mul r18, r19\n"})
    helper = '.global core\ncore:\n#include "../secret.inc"\nret\n'
    assert "only files in its own folder" in marked(tmp_path, {"x.S": TOP, "core.S": helper}).report
