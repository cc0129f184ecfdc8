"""`avrkit assign`, `lessons` and `grade`."""

import sys
import tempfile
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from tqdm import tqdm

from avrkit.cli.report import report
from avrkit.course.assignment import Assignment, read_assignment
from avrkit.course.marking.marks import NOT_MARKED, Marked, mark_all
from avrkit.course.marking.outputs import Outputs
from avrkit.course.marking.results import result_files, rows
from avrkit.course.marking.submissions import Submission, find_submissions
from avrkit.errors import SetupError
from avrkit.host.files import write_new


def assign(arguments: Namespace) -> int:
    from avrkit.course.handouts import assignment_files

    variant = Random() if arguments.variant else None
    files = assignment_files(arguments.assignment, arguments.output, arguments.chip, variant)
    return _write(files, arguments)


def lessons(arguments: Namespace) -> int:
    from avrkit.course.lessons import lesson_files

    return _write(lesson_files(arguments.output, not arguments.no_solutions), arguments)


def _write(files: Mapping[Path, str], arguments: Namespace) -> int:
    write_new(files, arguments.force, "allow it with --force")
    names = [str(path) for path in files]
    report(arguments, {"files": names}, "\n".join(names))
    return 0


def grade(arguments: Namespace) -> int:
    assignment = read_assignment(arguments.assignment, arguments.chip)
    outputs = Outputs(arguments.output, arguments.force)
    outputs.check_place()
    places = {
        "marks": outputs.marks,
        "feedback": outputs.feedback,
        "leaderboard": outputs.leaderboard,
    }
    try:
        with tempfile.TemporaryDirectory(prefix="avrkit-", ignore_cleanup_errors=True) as scratch:
            ours = (arguments.assignment, *places.values())
            download = find_submissions(arguments.folder, ours, Path(scratch))
            outputs.check_earlier_marks([each.student for each in download.submissions])
            if outputs.marks.exists() and not arguments.force:
                _warn(f"{outputs.marks} exists. If any mark has changed, this needs --force")
            for name in download.skipped:
                _warn(f"skipping {name}, which is no .S, .asm, .c or .ipynb")
            marked = _mark(download.submissions, assignment)
    except OSError as error:
        raise SetupError(
            f"Marking stopped, and nothing was written: {error}. "
            "If the disk is full, free some space, or set TMPDIR to another folder."
        ) from None
    kept = outputs.write(result_files(marked, assignment, outputs))
    notes = download.notes + [f"A file that was in the way is now {path}." for path in kept]

    statuses = Counter(each.status for each in marked)
    unmarked = [each for each in marked if each.status == NOT_MARKED]
    notes += (f"{m.student.label}: {m.note}" for m in marked if m.note and m.status != NOT_MARKED)
    lines = [f"{count:>5}  {status}" for status, count in statuses.most_common()]
    lines += (f"not marked: {each.student.label}: {each.note}" for each in unmarked)
    lines += (f"skipped: {name}" for name in download.skipped)
    lines += (f"note: {note}" for note in notes)
    lines += (f"{what}: {path}" for what, path in places.items())
    facts = {
        "students": rows(marked, assignment),
        "not_marked": [
            {"student": each.student.name, "id": each.student.id, "note": each.note}
            for each in unmarked
        ],
        "skipped": download.skipped,
        "notes": notes,
    }
    report(arguments, facts | {what: str(path) for what, path in places.items()}, "\n".join(lines))
    return 0


def _mark(submissions: Sequence[Submission], assignment: Assignment) -> list[Marked]:
    pace = 0.1 if sys.stderr.isatty() else 10
    marking = mark_all(submissions, assignment)
    progress = tqdm(marking, "marking", len(submissions), unit=" submissions", mininterval=pace)
    by_student = {each.student: each for each in progress}
    marked = [by_student[each.student] for each in submissions]
    failures = [each for each in marked if each.is_our_failure]
    if failures and not any(each.status in ("passes", "fails") for each in marked):
        raise SetupError(f"Nothing could be marked, so nothing was written: {failures[0].note}")
    return marked


def _warn(text: str) -> None:
    print(f"avrkit: {text}", file=sys.stderr)
