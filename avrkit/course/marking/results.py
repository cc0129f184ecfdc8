"""What grading writes: the marks as CSV, each student's feedback, and a leaderboard."""

import csv
import io
from collections.abc import Sequence
from html import escape
from pathlib import Path

from avrkit.course.assignment import Assignment
from avrkit.course.marking import names
from avrkit.course.marking.marks import Marked
from avrkit.course.marking.outputs import Outputs
from avrkit.show.figures.output.spreadsheet import as_cell


def result_files(
    marked: Sequence[Marked], assignment: Assignment, outputs: Outputs
) -> dict[Path, str]:
    return {
        outputs.marks: _csv(rows(marked, assignment)),
        outputs.leaderboard: _leaderboard(marked, assignment),
        **{outputs.feedback_file(each.student): _feedback(each, assignment) for each in marked},
    }


def rows(marked: Sequence[Marked], assignment: Assignment) -> list[dict[str, object]]:
    return [
        {
            "student": each.student.name,
            "total": each.total,
            "out_of": round(assignment.full_marks, 6),
            **{
                c.name: None if each.total is None else each.earned.get(c.name, 0)
                for c in assignment.criteria
            },
            "cycles": each.cycles,
            "status": each.status,
            "id": each.student.id,
            "late": "yes" * each.student.is_late,
            "file": names.printable(str(each.candidate.file)) if each.candidate else "",
            "cell": each.candidate.cell if each.candidate else None,
            "note": each.note,
        }
        for each in marked
    ]


def _csv(table: list[dict[str, object]]) -> str:
    text = io.StringIO()
    # Names are always quoted, for some locales would split one at a semicolon.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(table[0])
    writer.writerows(map(as_cell, row.values()) for row in table)
    # Without a byte order mark, Excel reads accents in its own code page.
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()


def _feedback(marked: Marked, assignment: Assignment) -> str:
    """`Outputs` knows a feedback file by the line that follows the title."""
    start = f"{assignment.title}\n{marked.student.label}:"
    if marked.total is None:
        remedy = f"Hand in {names.KINDS}, or ask the lecturer to look at it."
        if marked.is_our_failure:
            remedy = "Ask the lecturer to mark it again."
        return f"{start} not marked\n\n{marked.note}\n{remedy}\n"
    lines = [
        f"{start} {marked.total:g} out of {assignment.full_marks:g}",
        "",
        *(f"  {marked.earned.get(c.name, 0):g}/{c.marks:g}  {c.text}" for c in assignment.criteria),
        "",
        f"Marked: {marked.candidate}" + ", as the best of those tried" * bool(marked.others),
        *(f"Linked with: {file}" for file in marked.linked),
        *(
            f"Also tried: {each.candidate} ({each.status}, {each.total:g})"
            for each in marked.others
        ),
        *filter(None, [marked.note]),
        "",
        marked.report,
    ]
    return "\n".join(lines) + "\n"


def _leaderboard(marked: Sequence[Marked], assignment: Assignment) -> str:
    ranked = sorted(
        (m.cycles, m.student.name, m.flash_bytes) for m in marked if m.is_ranked and m.cycles
    )
    counts = [cycles for cycles, _, _ in ranked]
    body = "".join(
        f"<tr><td>{counts.index(cycles) + 1}<th>{escape(name)}<td>{cycles:,}<td>{flash:,}\n"
        for cycles, name, flash in ranked
    )
    return f"""\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{escape(assignment.title)}: leaderboard</title>
<style>
:root {{ color-scheme: light dark; font-family: sans-serif }}
body {{ max-width: 40em; margin: 2em auto; padding: 0 1em }}
table {{ border-collapse: collapse }}
td, th {{ padding: 0.3em 1em; border-bottom: 1px solid #8884; text-align: right }}
th:nth-child(2) {{ text-align: left }}
</style>
<h1>{escape(assignment.title)}</h1>
<p>{len(ranked)} of {len(marked)} kernels pass the check. Cycles are those of the slowest call on an
{assignment.calling.chip.label}, from the first instruction through <code>ret</code>.</p>
<table>
<tr><th>place<th>student<th>cycles<th>bytes of flash
{body}</table>
"""
