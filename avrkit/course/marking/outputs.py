"""Where the marks go: checked before marking starts, and then written whole or not at all."""

import csv
import io
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from avrkit.course.marking import names
from avrkit.course.marking.submissions import Student
from avrkit.errors import InputError
from avrkit.show.figures.output.spreadsheet import as_cell
from avrkit.sources.limits import MAX_SOURCE_BYTES
from avrkit.sources.text import decode, read_bytes


@dataclass(frozen=True)
class Outputs:
    marks: Path
    may_replace: bool

    @property
    def feedback(self) -> Path:
        return self.marks.parent / f"{self.marks.stem}_feedback"

    @property
    def leaderboard(self) -> Path:
        return self.marks.parent / f"{self.marks.stem}_leaderboard.html"

    def feedback_file(self, student: Student) -> Path:
        return self.feedback / f"{student.label}.txt"

    def check_place(self) -> None:
        if names.kind(self.marks.name) in (*names.READ, *names.HEADERS, ".toml"):
            raise InputError(f"{self.marks} is no name for the marks. End it in .csv.")
        for file in (self.marks, self.leaderboard):
            if os.path.isdir(file):
                raise InputError(f"{file} is a folder. Give -o a file's name, such as marks.csv.")
        for folder in (self.marks.parent, self.feedback):
            folder = folder.absolute()
            nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
            try:
                with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
                    probe.write(b"marks")
            except OSError as error:
                raise _cannot_write(nearest, error) from None

    def check_earlier_marks(self, students: Sequence[Student]) -> None:
        """Refuse now what `write` would refuse, as far as that shows before marking."""
        if self.may_replace:
            return
        files = [self.feedback_file(student) for student in students]
        for path in self._stale(files):
            raise _in_the_way(path)
        for path in (self.leaderboard, *files):
            if os.path.lexists(path) and not self._is_ours(path):
                raise _in_the_way(path)
        if os.path.lexists(self.marks) and not self._could_be_the_marks_of(students):
            raise _in_the_way(self.marks)

    def _could_be_the_marks_of(self, students: Sequence[Student]) -> bool:
        """Whether the marks file lists just these students, with the totals in their feedback."""
        with suppress(OSError, ValueError, LookupError, TypeError, csv.Error):
            rows = list(csv.DictReader(io.StringIO(decode(self.marks.read_bytes()))))
            for row, student in zip(rows, students, strict=True):
                feedback = self.feedback_file(student)
                total = f"{float(row['total']):g} out of" if row["total"] else "not marked"
                if (row["student"], row["id"]) != (as_cell(student.name), as_cell(student.id)):
                    return False
                if feedback.exists() and f": {total}" not in decode(feedback.read_bytes()):
                    return False
            return True
        return False

    def write(self, texts: Mapping[Path, str]) -> list[Path]:
        """Also removes stale feedback. Returns the new names of files that were moved aside."""
        contents = {path: text.encode(errors="replace") for path, text in texts.items()}
        try:
            changed = {path: new for path, new in contents.items() if not _holds(path, new)}
            stale = self._stale(list(contents))
            replaced = [path for path in changed if os.path.lexists(path)]
            for path in [] if self.may_replace else replaced + stale:
                raise _in_the_way(path)
            foreign = [path for path in replaced if path != self.marks and not self._is_ours(path)]
            kept = {path: _spare_name(path) for path in foreign}
            if self.marks in changed and self.marks.is_symlink():
                changed[self.marks.resolve()] = changed.pop(self.marks)
            _replace_all(changed, stale, kept)
        except OSError as error:
            raise _cannot_write(self.marks.parent, error) from None
        return list(kept.values())

    def _stale(self, current: Sequence[Path]) -> list[Path]:
        others = set(self.feedback.glob("*.txt")) - set(current)
        return sorted(filter(self._is_ours, others))

    def _is_ours(self, path: Path) -> bool:
        """Whether it starts as our leaderboard does, or as the feedback of the one it names."""
        if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
            return False
        start = decode(read_bytes(path, MAX_SOURCE_BYTES))[:2000]
        if path == self.leaderboard:
            return ": leaderboard</title>" in start
        return bool(re.search(rf"\n{re.escape(path.stem)}: (\S+ out of \S+|not marked)\n\n", start))


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _spare_name(path: Path) -> Path:
    spares = (path.with_name(f"{path.name}.{n}.bak") for n in count(1))
    return next(spare for spare in spares if not os.path.lexists(spare))


def _replace_all(
    contents: Mapping[Path, bytes], removed: Sequence[Path], kept: Mapping[Path, Path]
) -> None:
    """Write every file under a hidden name, then rename. After any error, undo each step."""
    with ExitStack() as undo:
        hidden = {}
        for folder in sorted({path.parent for path in (*contents, *removed)}):
            for missing in reversed(
                [each for each in (folder, *folder.parents) if not each.exists()]
            ):
                missing.mkdir()
                undo.callback(missing.rmdir)
            hidden[folder] = Path(tempfile.mkdtemp(prefix=".avrkit-", dir=folder))
            undo.callback(shutil.rmtree, hidden[folder])
        moves = []
        for number, path in enumerate((*removed, *contents)):
            if os.path.lexists(path):
                moves.append((path, kept.get(path, hidden[path.parent] / f"old{number}")))
        for number, (path, content) in enumerate(contents.items()):
            new = hidden[path.parent] / f"new{number}"
            new.write_bytes(content)
            if path.is_file():
                shutil.copymode(path, new)
            moves.append((new, path))
        for source, target in moves:
            if os.path.lexists(source):  # Where a disk ignores case, two names can be one file.
                os.replace(source, target)
                undo.callback(os.replace, target, source)
        undo.pop_all()
    for folder in hidden.values():
        shutil.rmtree(folder, ignore_errors=True)


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} exists and is different, so nothing was written. "
        "Choose another place, or allow it with --force."
    )


def _cannot_write(place: Path, error: OSError) -> InputError:
    return InputError(
        f"Cannot write in {place} ({error.strerror}), so nothing was written. Choose another place."
    )
