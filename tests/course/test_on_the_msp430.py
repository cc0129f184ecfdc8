"""Assignments, handouts and marking for the second processor."""

import json

import pytest
from classes import RIGHT, notebook, write
from msp430_sources import MUL16
from support import case

from avrkit.course.assignment import parse_assignment
from avrkit.course.handouts import assignment_files
from avrkit.course.marking.marks import mark
from avrkit.course.marking.submissions import Student, Submission
from avrkit.errors import InputError

TASK = """\
chip = "msp430f5529"
contract = "mul"
bits = 16
parameters = { multiplier = 16 }
seed = 7
marks = { correct = 5, convention = 3 }
"""
MAGIC = "%%msp430 mul16 --as mul --bits 16 --chip msp430f5529 --set multiplier=16"


def cells(files, name):
    (text,) = (text for path, text in files.items() if name in path.parts)
    return {cell["id"]: "".join(cell["source"]) for cell in json.loads(text)["cells"]}


def test_the_handout_speaks_of_its_own_processor(tmp_path):
    (tmp_path / "own.toml").write_text(TASK)
    handout = cells(assignment_files(str(tmp_path / "own.toml"), tmp_path), "handouts")
    assert handout["answer"].startswith(f"{MAGIC} --no-check\n; r12 points at z, 4 bytes\n; r13 ")
    assert "r4 to r10" in handout["task"]
    assert "waste" not in handout["hints"]
    assert '"msp430f5529", "--set multiplier=16"' in handout["correct"]


def test_an_avrs_solution_is_left_out_when_the_chip_changes(tmp_path):
    source = cells(assignment_files("sqr64", tmp_path, "msp430f1611"), "source")
    assert source["answer"].startswith("%%msp430 sqr64 --as sqr --bits 64 --no-check\n")
    assert source["answer"].endswith("; BEGIN SOLUTION\n        ret\n; END SOLUTION")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("= 16\n", "= 24\n", "not whole words"), ("= 16 }", "= 64 }", "multiplier=16 or 32")],
)
def test_an_impossible_assignment_is_refused(old, new, words):
    with pytest.raises(InputError, match=words):
        parse_assignment(TASK.replace(old, new), "own.toml")


@pytest.mark.parametrize(
    ("files", "total", "words"),
    [
        case({"a.ipynb": notebook(f"{MAGIC}\nclr r4\n{MUL16}")}, 5, "at cell:2", is_quick=False),
        ({"mul16.S": MUL16.replace("MPY", "MPY32L")}, 0, "With multiplier=16"),
        ({"mul16.S": RIGHT}, 0, "This looks like AVR assembly, but the chip is the MSP430F5529.\n"),
        case(
            {"mul16.S": "call #f\nret", "f.S": f".global f\nf:\n{MUL16}"},
            8,
            "passes",
            is_quick=False,
        ),
    ],
)
def test_marking(files, total, words, tmp_path):
    submission = Submission(Student("Ann"), [("", write(tmp_path, files))])
    marked = mark(submission, parse_assignment(TASK, "own.toml"))
    assert (marked.total, words in marked.report) == (total, True)
