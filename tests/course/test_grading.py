import csv
import json
import os

import pytest
from classes import notebook
from support import SMALL_MUL

from avrkit.cli.main import main
from avrkit.course.assignment import parse_assignment
from avrkit.course.marking.marks import mark_all
from avrkit.course.marking.submissions import Student, Submission
from avrkit.errors import InputError

# Format 1, as it was released. It must always open.
ASSIGNMENT = """\
format = 1
title = "Two bytes"
contract = "mul"
bits = 16
seed = 90210

[marks]
correct = 5
convention = 2
constant_time = 1.5

[[cycles]]
at_most = 41
marks = 1

[[cycles]]
at_most = 60
marks = 0.5
"""
IN_C = "void mul16(unsigned long *z, unsigned *a, unsigned *b) { *z = (unsigned long)*a * *b; }"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home = tmp_path_factory.mktemp("course")
    (home / "task.toml").write_text(ASSIGNMENT)
    (home / "solution.S").write_text(SMALL_MUL)
    work = {
        "right.S": SMALL_MUL,
        "slow.asm": "nop\n" + SMALL_MUL,
        "no_clr.S": SMALL_MUL.replace("clr r1\n", ""),
        "leaky.S": SMALL_MUL.replace("adc r25, r27 ; first", "brcc 1f\ninc r25\n1:"),
        "stub.S": "ret",
        "endless.S": "1: rjmp 1b",
        "typo.S": "mull r1, r2",
        "empty.c": "",
        "in_c.c": IN_C,
        "copies.S": '#include "right.S"',
        "peeks.S": f'.include "{home}/solution.S"',
        "=1+1.S": SMALL_MUL,
        "<b>Zoë.S": SMALL_MUL,
        "twice.S": "ret",
        "twice.c": IN_C,
        "notes.pdf": "",
        "cells.ipynb": notebook(
            f"open({str(home / 'ran')!r}, 'w')",
            f"%%avr mul16 --as mul --bits 16\n{SMALL_MUL}",
            "%%avr other --bits 16\nret",
        ),
        "no_cell.ipynb": notebook("1"),
        "broken.ipynb": "{",
        "folder/src/mine.S": '#include "body.inc"',
        "folder/src/body.inc": SMALL_MUL,
        "folder/.ipynb_checkpoints/mine.S": "ret",
    }
    for name, text in work.items():
        (home / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (home / "in" / name).write_text(text, encoding="utf-8")
    (home / "in/link.S").symlink_to(home / "solution.S")
    words = ["grade", str(home / "task.toml"), str(home / "in"), "-o", str(home / "marks.csv")]
    assert main(words) == 0
    return home


def test_marks(graded):
    with (graded / "marks.csv").open(encoding="utf-8-sig") as file:
        totals = {
            row["student"]: row["total"] and float(row["total"]) for row in csv.DictReader(file)
        }
    assert totals == {
        **dict.fromkeys(("right", "'=1+1", "'<b>Zoë", "cells", "folder"), 10),
        **{"slow": 9, "no_clr": 6.5, "leaky": 7},
        **dict.fromkeys(("in_c", "twice"), totals["in_c"]),
        **dict.fromkeys(("stub", "endless", "typo", "copies", "peeks"), 0),
        **dict.fromkeys(("no_cell", "broken", "link", "notes", "empty"), ""),
    }
    assert totals["in_c"] >= 8.5
    assert not (graded / "ran").exists()


def test_feedback_teaches_and_keeps_the_seed(graded):
    feedback = {p.stem: p.read_text(encoding="utf-8") for p in graded.glob("marks_feedback/*")}
    assert "6.5 out of 10" in feedback["no_clr"]
    assert "at no_clr.S:17" in feedback["no_clr"]
    assert "%%avr mul16 --as mul --bits 16" in feedback["no_cell"]
    assert not any("90210" in text for text in feedback.values())


def test_the_leaderboard_ranks_only_kernels_that_pass(graded):
    board = (graded / "marks_leaderboard.html").read_text(encoding="utf-8")
    assert "<td>1<th>&lt;b&gt;Zoë<td>41" in board
    assert "<td>6<th>slow<td>42" in board
    assert "no_clr" not in board


def test_marks_that_a_lecturer_edited_are_kept(tmp_path, capsys):
    (tmp_path / "task.toml").write_text(ASSIGNMENT)
    (tmp_path / "right.S").write_text(SMALL_MUL)
    marks = tmp_path / "marks.csv"
    marks.write_text("edited")
    words = ["grade", str(tmp_path / "task.toml"), str(tmp_path), "-o", str(marks), "--json"]
    assert (main(words), marks.read_text()) == (2, "edited")
    assert main([*words, "--force"]) == 0
    (row,) = json.loads(capsys.readouterr().out)["students"]
    assert (row["student"], row["total"], row["cycles"]) == ("right", 10, 41)


class Fatal:
    """Ends the worker process that unpickles it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_dead_worker_costs_only_its_own_submission(tmp_path):
    (tmp_path / "right.S").write_text(SMALL_MUL)
    submissions = [
        Submission(Student("fatal"), [("", Fatal())]),
        Submission(Student("right"), [("", tmp_path / "right.S")]),
    ]
    marked = mark_all(submissions, parse_assignment(ASSIGNMENT, "task.toml"), workers=1)
    assert {m.student.name: m.status for m in marked} == {"fatal": "not marked", "right": "passes"}


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("seed = 90210", "", "seed is missing"),
        ("format = 1", "format = 2", "Update it"),
        ("bits = 16", 'bits = "16"', "`bits = 32`"),
        ("format = 1", 'format = "1"', "`format = 1`"),
        ("bits = 16", "bits = 12", "no 12-bit form"),
        ("bits = 16", "bit = 16", "Did you mean 'bits'"),
        ('"mul"', "“mul”", "straight double quotes"),
        ("correct = 5", "corect = 5", "Did you mean 'correct'"),
        ("correct = 5", "correct = -5", "0 or more"),
        ("correct = 5", "correct = nan", "0 or more"),
        ("at_most = 60", "at_most = 41", "Merge them"),
        ("seed = 90210", 'seed = 1\nentry = "my kernel"', "cannot name a function"),
    ],
)
def test_a_bad_assignment(old, new, complaint):
    with pytest.raises(InputError, match=r"^task\.toml") as caught:
        parse_assignment(ASSIGNMENT.replace(old, new), "task.toml")
    assert complaint in str(caught.value)
