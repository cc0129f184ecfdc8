"""What `avrkit grade` writes and says. Marking runs in this process, to save time."""

import csv
import errno
import io
import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
from classes import MAGIC, RIGHT, SLOW, TASK, notebook, write, zipped

from avrkit.cli import coursework
from avrkit.cli.main import main
from avrkit.course.marking import marks
from avrkit.errors import SetupError

pytestmark = pytest.mark.usefixtures("each_program_checked_once")


@pytest.fixture
def started(tmp_path, monkeypatch):
    """A class of two in the working folder. Gives the students whose marking has begun."""
    begun = []

    def mark_all(submissions, assignment):
        begun.extend(submissions)
        return (marks.mark(each, assignment) for each in submissions)

    monkeypatch.setattr(coursework, "mark_all", mark_all)
    monkeypatch.chdir(write(tmp_path, {"task.toml": TASK, "in/ann.S": RIGHT, "in/bob.S": SLOW}))
    return begun


def grade(*more, given="in", output="marks.csv"):
    return main(["grade", "task.toml", given, "-o", output, *more])


def everything():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def feedback():
    return sorted(os.listdir("marks_feedback"))


def test_a_download_gives_one_row_and_one_file_for_each_student(started, capsys):
    files = {
        "leeann_LATE_4711_901_=late.S": RIGHT,
        "leeann_4712_902_try.S": SLOW,
        "leeann_4712_903_best.ipynb": notebook("1", MAGIC + RIGHT),
        "kimbo_0047_904_scan.pdf": "",
    }
    write(Path(), {"in.zip": zipped(files)})
    assert grade(given="in.zip") == 0
    with open("marks.csv", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert ",".join(header) == (
        "student,total,out_of,correct,convention,at_most_18,cycles,status,id,late,file,cell,note"
    )
    why = "scan.pdf is not a .S, .asm, .c or .ipynb file."
    assert [",".join(row) for row in rows] == [
        f"kimbo,,10,,,,,not marked,'0047,,,,{why}",
        "leeann,10,10,5,3,2,18,passes,4711,yes,'=late.S,,",
        "leeann,10,10,5,3,2,18,passes,4712,,best.ipynb,2,",
    ]
    assert f"not marked: kimbo: {why}" in capsys.readouterr().out
    assert feedback() == ["kimbo.txt", "leeann (4711).txt", "leeann (4712).txt"]
    text = Path("marks_feedback/leeann (4712).txt").read_text()
    assert "Marked: best.ipynb, cell 2, as the best of those tried\nAlso tried: try.S" in text
    assert "out of" not in Path("marks_feedback/kimbo.txt").read_text()
    board = Path("marks_leaderboard.html").read_text().lower()
    assert board.count("<th>leeann<td>") == 2
    assert [word for word in ("471", "late", "901", "best", "ipynb") if word in board] == []

    assert grade("--json", given="in.zip") == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["not_marked"] == [{"student": "kimbo", "id": "0047", "note": why}]
    assert [row["total"] for row in facts["students"]] == [None, 10, 10]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"marks.csv": "mine"}, []),
        ({"marks_leaderboard.html": "mine"}, []),
        ({"marks_feedback/ann.txt": "mine"}, []),
        ({"marks_feedback": "mine"}, ["--force"]),
        ({"marks.csv/mine": ""}, ["--force"]),
        ({"mine": ""}, ["--force", "-o", "mine/new/marks.csv"]),
        ({}, ["--force", "-o", "task.toml"]),
        ({}, ["--force", "-o", "in/ann.S"]),
        ({}, ["--force", "-o", "."]),
    ],
)
def test_the_output_is_checked_before_marking_starts(started, files, words):
    write(Path(), files)
    before = everything()
    assert (grade(*words), started, everything()) == (2, [], before)


def test_a_second_run_needs_force_only_if_something_differs(started):
    assert (grade(), grade()) == (0, 0)
    write(Path(), {"in/bob.S": RIGHT})
    before = everything()
    assert (grade(), everything()) == (2, before)
    started.clear()
    write(Path(), {"marks.csv": before["marks.csv"].replace(b'"bob",8', b'"bob",9')})
    assert (grade(), started) == (2, [])


def test_stale_feedback_goes_and_the_lecturers_files_stay(started):
    assert grade() == 0
    Path("in/bob.S").rename("in/cy.S")
    mine = {"notes.txt": "mine", "cy.txt": "mine too"}
    mine["bob copy.txt"] = Path("marks_feedback/bob.txt").read_text()
    mine["di.txt"] = "Released\ndi: 0 out of 10\n\n  0/5  right\n"
    write(Path("marks_feedback"), mine)
    before = everything()
    assert (grade(), everything()) == (2, before)
    assert grade("--force") == 0
    assert feedback() == ["ann.txt", "bob copy.txt", "cy.txt", "cy.txt.1.bak", "notes.txt"]
    assert Path("marks_feedback/cy.txt.1.bak").read_text() == "mine too"


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(("owner", "step"), [(Path, "write_bytes"), (os, "replace")])
def test_a_failure_while_writing_leaves_all_as_it_was(started, monkeypatch, is_first, owner, step):
    if not is_first:
        assert grade(output="new/marks.csv") == 0
        Path("in/bob.S").rename("in/cy.S")
    before, real, calls = everything(), getattr(owner, step), []

    def failing(path, other):
        calls.extend([path] * str(path).count("new/"))
        if len(calls) == 3:
            calls.append(None)
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, other)

    monkeypatch.setattr(owner, step, failing)
    assert (grade("--force", output="new/marks.csv"), everything()) == (2, before)


def test_if_nothing_can_be_marked_nothing_is_written(started, monkeypatch, capsys):
    def adopt(built, contract, **options):
        raise SetupError("Free some space.")

    monkeypatch.setattr(marks, "adopt", adopt)
    before = everything()
    assert (grade(), everything()) == (1, before)
    assert "Free some space." in capsys.readouterr().err
    monkeypatch.setattr(tempfile, "tempdir", "missing")
    assert (grade(), everything(), "TMPDIR" in capsys.readouterr().err) == (1, before, True)


def test_the_summary_prints_a_name_that_the_terminal_lacks(started, monkeypatch):
    write(Path(), {"in/Zoë.pdf": ""})
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert grade() == 0
    assert b"not marked: Zo\\xeb: " in sys.stdout.buffer.getvalue()
