"""`avrkit assign` and `grade`."""

import sys
from argparse import Namespace
from collections import Counter

from tqdm import tqdm

from avrkit.commands.report import report
from avrkit.coursework.assignment import read_assignment
from avrkit.coursework.marking import mark_all
from avrkit.coursework.results import companions, result_files, rows
from avrkit.coursework.submissions import find_submissions
from avrkit.host.files import write_new

_FORCE = "allow it with --force"


def assign(arguments: Namespace) -> int:
    from avrkit.coursework.handouts import assignment_files

    files = assignment_files(arguments.assignment, arguments.output)
    write_new(files, arguments.force, _FORCE)
    names = [str(path) for path in files]
    report(arguments, {"files": names}, "\n".join(names))
    return 0


def grade(arguments: Namespace) -> int:
    assignment = read_assignment(arguments.assignment)
    feedback, board = companions(arguments.output)
    ours = (arguments.assignment, arguments.output, feedback, board)
    submissions, skipped = find_submissions(arguments.folder, ours)
    for name in skipped:
        print(f"avrkit: skipping {name}, which is no .S, .asm, .c or .ipynb", file=sys.stderr)

    pace = 0.1 if sys.stderr.isatty() else 10
    marking = mark_all(submissions, assignment)
    progress = tqdm(marking, "marking", len(submissions), unit=" submissions", mininterval=pace)
    marked = sorted(progress, key=lambda each: each.student)
    write_new(result_files(marked, assignment, arguments.output), arguments.force, _FORCE)

    statuses = Counter(each.status for each in marked)
    places = {"marks": arguments.output, "feedback": feedback, "leaderboard": board}
    lines = [f"{count:>5}  {status}" for status, count in statuses.most_common()]
    lines += (f"{what}: {path}" for what, path in places.items())
    facts = {"students": rows(marked, assignment), "skipped": skipped}
    report(arguments, facts | {what: str(path) for what, path in places.items()}, "\n".join(lines))
    return 0
