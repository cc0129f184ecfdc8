"""What grading writes: the marks as CSV, each student's feedback, and a leaderboard."""

import csv
import io
from collections.abc import Sequence
from html import escape
from pathlib import Path

from avrkit.coursework.assignment import Assignment
from avrkit.coursework.marking import Marked
from avrkit.figures.spreadsheet import as_cell


def companions(marks_file: Path) -> tuple[Path, Path]:
    """The feedback folder and the leaderboard that go with a marks file."""
    beside = marks_file.parent
    return beside / f"{marks_file.stem}_feedback", beside / f"{marks_file.stem}_leaderboard.html"


def result_files(
    marked: Sequence[Marked], assignment: Assignment, marks_file: Path
) -> dict[Path, str]:
    folder, board = companions(marks_file)
    return {
        marks_file: _csv(rows(marked, assignment)),
        board: _leaderboard(marked, assignment),
        **{folder / f"{each.student}.txt": _feedback(each, assignment) for each in marked},
    }


def rows(marked: Sequence[Marked], assignment: Assignment) -> list[dict[str, object]]:
    return [
        {
            "student": each.student,
            "total": round(each.total, 6),
            "out_of": round(assignment.full_marks, 6),
            **{c.name: each.earned.get(c.name, 0) for c in assignment.criteria},
            "cycles": each.cycles,
            "status": each.status,
        }
        for each in marked
    ]


def _csv(table: list[dict[str, object]]) -> str:
    text = io.StringIO()
    # Names are always quoted, for some locales would split one at a semicolon.
    writer = csv.DictWriter(text, list(table[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(row | {"student": as_cell(row["student"])} for row in table)
    # Without the mark, Excel reads accents in its own code page.
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()


def _feedback(marked: Marked, assignment: Assignment) -> str:
    lines = [
        assignment.title,
        f"{marked.student}: {marked.total:g} out of {assignment.full_marks:g}",
        "",
        *(f"  {marked.earned.get(c.name, 0):g}/{c.marks:g}  {c.text}" for c in assignment.criteria),
        "",
        marked.report,
    ]
    return "\n".join(lines).encode(errors="replace").decode() + "\n"


def _leaderboard(marked: Sequence[Marked], assignment: Assignment) -> str:
    ranked = sorted(
        (m.cycles, m.student, m.flash_bytes) for m in marked if m.is_ranked and m.cycles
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
ATmega128, from the first instruction through <code>ret</code>.</p>
<table>
<tr><th>place<th>student<th>cycles<th>bytes of flash
{body}</table>
"""
