"""An assignment as notebooks: a handout for students, and a source notebook for nbgrader."""

import json
import keyword
from pathlib import Path
from random import Random
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from avrkit.course.arguments import comments, declarations, rules
from avrkit.course.assignment import (
    Assignment,
    Criterion,
    assignment_text,
    for_chip,
    parse_assignment,
)
from avrkit.course.calling import Calling
from avrkit.course.ready import READY, model_of, ready_names, variant_of, with_new_seed
from avrkit.errors import InputError, unknown
from avrkit.spec.named_contracts import takes_any_field
from avrkit.targets.chips import family

_OWN_NAMES = ("avrkit", "cycles", "report", "str", "topic")
_UNREDUCED = " The operands may be p or more, and so may z. p is not passed: build it in."
_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def assignment_files(
    given: str, folder: Path, chip: str | None = None, variant: Random | None = None
) -> dict[Path, str]:
    """`given` names a ready assignment, which gets a new seed, or is the path of one's own.

    A `.S` file of the same name beside it is the solution. If `chip` changes the assignment, its
    TOML file is written too, so that marking uses the same chip. With `variant`, a ready assignment
    gets another size or modulus.
    """
    is_ready = given in ready_names()
    if not is_ready and not Path(given).suffix:
        raise unknown("ready assignment", given, (*ready_names(), "or a .toml file's path"))
    if variant and not is_ready:
        raise InputError(f"Only a ready assignment has variants. Change `bits` in {given} instead.")
    path = READY / f"{given}.toml" if is_ready else Path(given)
    name, original = variant_of(given, variant) if variant else (path.stem, assignment_text(path))
    text = for_chip(original, path.name, chip)
    if text != original and (folder / path.name).resolve() == path.resolve():
        raise InputError(f'Write `chip = "{chip}"` at the top of {path.name}, in place of --chip.')
    text = with_new_seed(text) if is_ready else text
    assignment, as_set = (parse_assignment(each, path.name) for each in (text, original))
    if keyword.iskeyword(assignment.entry) or assignment.entry in _OWN_NAMES:
        raise InputError(
            f"{path.name}: entry = {assignment.entry!r} cannot name the kernel in a notebook, "
            "where Python or the test cells use that name. Choose another."
        )
    solution = "\n".join([*declarations(assignment), "        ret"])
    # --chip may have moved it to a processor that the solution was not written for.
    if family(assignment.calling.chip) == family(as_set.calling.chip):
        if path.with_suffix(".S").exists() and not variant:
            solution = assignment_text(path.with_suffix(".S")).strip("\n")
        elif is_ready:
            solution = model_of(given, assignment).assembly.strip("\n")
    file_name = f"{name}.toml" if is_ready else path.name
    return {
        **({folder / file_name: text} if is_ready or text != original else {}),
        folder / "handouts" / f"{name}.ipynb": _notebook(assignment, None),
        folder / "source" / name / f"{name}.ipynb": _notebook(assignment, solution),
    }


def _notebook(assignment: Assignment, solution: str | None) -> str:
    entry, calling = assignment.entry, assignment.calling
    waste = f"`{entry}.waste()`, " * (family(calling.chip) == "avr")
    cells = {
        "task": new_markdown_cell(_task(assignment)),
        "import": new_code_cell("import avrkit"),
        "answer": new_code_cell(_answer(assignment, solution)),
        "check": new_code_cell(_check(assignment)),
        "hints": new_markdown_cell(
            f"Once it passes, try {waste}`avrkit.cycle_breakdown({entry})` and "
            f"`avrkit.explore({entry})`. Each cell below is silent if you earn its marks. "
            f"Marking repeats them on other inputs, and reads only the `{calling.magic}` cell: "
            "it runs none of your Python."
        ),
    }
    for criterion in assignment.criteria:
        cells[criterion.name] = new_code_cell(_test(assignment, criterion, solution is not None))
    points = {criterion.name: criterion.marks for criterion in assignment.criteria}
    for name, cell in cells.items():
        cell.id = name
        if solution is not None and name != "check":
            cell.metadata["nbgrader"] = _nbgrader_marks(name, points.get(name))
    notebook = new_notebook(cells=list(cells.values()), metadata={"kernelspec": _KERNELSPEC})
    return str(nbformat.writes(notebook)) + "\n"


def _nbgrader_marks(name: str, points: float | None) -> dict[str, Any]:
    return {
        "schema_version": 3,
        "grade_id": name,
        "grade": points is not None,
        "solution": name == "answer",
        "locked": name != "answer",
        "task": False,
        **({} if points is None else {"points": points}),
    }


def _task(assignment: Assignment) -> str:
    contract = assignment.contract
    marks = "".join(f"| {c.marks:g} | {c.text} |\n" for c in assignment.criteria)
    any_size = _UNREDUCED * takes_any_field(contract.name)
    return (
        f"# {assignment.title}\n\n{assignment.task.strip()}\n\n"
        f"Your function computes `{contract.equation}` at {contract.bits} bits. Numbers are stored "
        f"least significant byte first.{any_size} {rules(assignment)}\n\n"
        f"| marks | for a kernel that is |\n|--:|:--|\n{marks}"
    )


def _answer(assignment: Assignment, solution: str | None) -> str:
    return "\n".join(
        [
            f"{assignment.magic} --no-check",
            *comments(assignment),
            *(
                [*declarations(assignment), "        ; Your code here.", "        ret"]
                if solution is None
                else ["; BEGIN SOLUTION", solution, "; END SOLUTION"]
            ),
        ]
    )


def _check(assignment: Assignment, seed: str = "") -> str:
    waiver = "constant_time=False, " * (not assignment.needs_constant_time)
    return f"{assignment.entry}.check({seed}{waiver}raises=False)"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _test(assignment: Assignment, criterion: Criterion, has_seed: bool) -> str:
    """A test cell, which passes exactly when `avrkit grade` would give the criterion's marks."""
    entry, contract = assignment.entry, assignment.contract
    built, asked = f"{entry}.contract, {entry}.bits", f'"{contract.name}", {contract.bits}'
    if contract.modulus:
        built, asked = f"{built}, {entry}.modulus", f"{asked}, {contract.modulus:#x}"
    if takes_any_field(contract.name):
        built, asked = f"{built}, {entry}.shift", f"{asked}, {contract.shift}"
    if assignment.calling != Calling() or takes_any_field(contract.name):
        built += f", {entry}.chip, {entry}.built_with"
        asked += f', "{assignment.calling.chip_name}", {_quoted(assignment.calling.built_with)}'
    hidden = [
        "### BEGIN HIDDEN TESTS",
        f"report = {_check(assignment, f'seed={assignment.seed}, ')}",
        "### END HIDDEN TESTS",
    ]
    is_timed = criterion.cycles is not None
    return "\n".join(
        [
            f"# {criterion.marks:g} for: {criterion.text}",
            f"assert ({built}) == ({asked}), (",
            "    " + _quoted(f"Marking uses this first line, so put it back: {assignment.magic}"),
            ")",
            f"report = {_check(assignment)}",
            *["cycles = report.cycles"] * is_timed,
            *hidden * has_seed,
            f"for topic in {list(criterion.topics)}:".replace("'", '"'),
            "    assert report.verdicts[topic], str(report)",
            *[f'assert cycles <= {criterion.cycles}, f"It takes {{cycles}} cycles."'] * is_timed,
        ]
    )
