"""Finding each student's work in a folder, and building it without trusting it."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from avrkit.coursework.assignment import Assignment
from avrkit.errors import BuildError, InputError
from avrkit.intake.sources import Built, build_file, build_text, decode
from avrkit.magic import cell_source, read_options
from avrkit.runs.own import CELL, likely_entries

_SUFFIXES = (".s", ".asm", ".c", ".ipynb")
_HEADERS = (".inc", ".h")
_KINDS = "a .S, .asm, .c or .ipynb file"
_MOST_NOTEBOOK_BYTES = 50_000_000
_MOST_HEADER_BYTES = 1_000_000


@dataclass(frozen=True)
class Submission:
    student: str
    path: Path  # A file, or the student's own folder.


def find_submissions(folder: Path, ours: Collection[Path]) -> tuple[list[Submission], list[str]]:
    """Also gives the names of the files that are no submission. `ours` are passed over."""
    try:
        own = {path.resolve() for path in ours}
        entries = [p for p in sorted(folder.iterdir()) if _is_shown(p) and p.resolve() not in own]
    except OSError as error:
        raise InputError(
            f"Cannot list {folder} ({error.strerror}). Give the folder of submissions."
        ) from None
    work = [p for p in entries if p.is_dir() or p.suffix.lower() in _SUFFIXES]
    if not work:
        raise InputError(f"{folder} has no submissions. Each is {_KINDS}, or a folder with one.")
    names = [p.name if p.is_dir() else p.stem for p in work]
    uses = Counter(name.casefold() for name in names)
    submissions = [
        Submission(_printable(name if uses[name.casefold()] == 1 else path.name), path)
        for name, path in zip(names, work, strict=True)
    ]
    others = [p for p in entries if p not in work and p.suffix.lower() not in _HEADERS]
    return submissions, [_printable(path.name) for path in others]


def _is_shown(path: Path) -> bool:
    return not path.name.startswith((".", "~$")) and path.name != "__MACOSX"


def _printable(name: str) -> str:
    return "".join(c if c.isprintable() else f"%{ord(c) & 0xFF:02X}" for c in name)


def build_submission(submission: Submission, assignment: Assignment) -> Built:
    path = submission.path
    if path.is_symlink() or not (path.is_dir() or path.is_file()):
        raise BuildError(f"{submission.student} is a link or a device. Hand in the file itself.")
    if path.is_dir():
        return _build(_main_file(path, assignment.entry), assignment)
    # Classmates' work lies beside this file, so it is built elsewhere, with just the headers.
    with tempfile.TemporaryDirectory(prefix="avrkit-") as alone:
        for header in path.parent.iterdir():
            is_header = header.suffix.lower() in _HEADERS and _is_plain_file(header)
            if is_header and header.stat().st_size <= _MOST_HEADER_BYTES:
                shutil.copyfile(header, Path(alone, header.name))
        with path.open("rb") as file:
            Path(alone, path.name).write_bytes(file.read(_MOST_NOTEBOOK_BYTES))
        return _build(Path(alone, path.name), assignment)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _main_file(folder: Path, entry: str) -> Path:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and _is_plain_file(path)
        and all(_is_shown(Path(part)) for part in path.relative_to(folder).parts)
    ]
    chosen = [path for path in files if path.stem.lower() == entry.lower()] or files
    if len(chosen) != 1:
        found = ", ".join(_printable(path.name) for path in chosen[:8]) or "none"
        raise BuildError(
            f"The folder should hold {_KINDS}, and has {found}. "
            f"Among several, name the one to mark {entry}."
        )
    return chosen[0]


def _build(path: Path, assignment: Assignment) -> Built:
    likely = likely_entries(assignment.contract, assignment.entry)
    if path.suffix.lower() != ".ipynb":
        return build_file(path, likely=likely, confined=True)
    body, entry = _answer_cell(path, assignment)
    source = cell_source(body)
    return build_text(source, CELL, entry=entry, likely=likely, folder=path.parent, confined=True)


def _answer_cell(path: Path, assignment: Assignment) -> tuple[str, str | None]:
    """The last `%%avr` cell with the assignment's name; or else, with its contract and size."""
    named, suited = [], []
    for text in _code_cells(path):
        first, _, body = text.lstrip().partition("\n")
        if first.split()[:1] != ["%%avr"]:
            continue
        with suppress(InputError):
            options = read_options(first.removeprefix("%%avr"))
            asked = options.contract or "mul", options.bits or "192"
            if options.name == assignment.entry:
                named.append((body, options.entry))
            elif asked == (assignment.contract.name, str(assignment.contract.bits)):
                suited.append((body, options.entry))
    if not named + suited:
        raise BuildError(
            "The notebook has no cell to mark. Start one with "
            f"`%%avr {assignment.entry} --as {assignment.contract.name} "
            f"--bits {assignment.contract.bits}`."
        )
    return (named or suited)[-1]


def _code_cells(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            cells = json.loads(decode(file.read(_MOST_NOTEBOOK_BYTES)))["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BuildError(
            f"This is no whole notebook of under {_MOST_NOTEBOOK_BYTES // 10**6} MB. "
            "Clear its outputs, save it in Jupyter, and hand it in again."
        ) from None
