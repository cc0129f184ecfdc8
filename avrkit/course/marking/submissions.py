"""Sorting a class's folder or zip, as it was downloaded, into one submission for each student."""

import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from avrkit.course.marking import names
from avrkit.course.marking.names import Label
from avrkit.course.marking.unpacking import (
    FOR_A_CLASS,
    MOST_NESTED_ZIPS,
    TooMuch,
    Unpacker,
    zipped_names,
)
from avrkit.errors import InputError

_HANDED_IN = (*names.READ, *names.OTHER_ARCHIVES, *names.DOCUMENTS)
_MOST_LABEL_BYTES = 200


@dataclass(frozen=True)
class Student:
    name: str
    id: str = ""
    is_late: bool = False
    suffix: str = ""  # Tells namesakes apart.

    @property
    def label(self) -> str:
        """Unique in the class, and fit to name a file."""
        return self.name.encode()[:_MOST_LABEL_BYTES].decode(errors="ignore") + self.suffix


@dataclass(frozen=True)
class Submission:
    student: Student
    # Each file or folder, after the student's own name for it. Their whole folder has none.
    parts: Sequence[tuple[str, Path]]
    headers: Sequence[Path] = ()  # The lecturer's, which it may include.
    unread: Mapping[Path, str] = field(default_factory=dict)  # Files that did not unzip, and why.


@dataclass
class Download:
    submissions: list[Submission] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # Files that are no student's.
    notes: list[str] = field(default_factory=list)


def find_submissions(given: Path, ours: Collection[Path], scratch: Path) -> Download:
    """`given` is a folder or a zip, and `ours` are passed over. Zips are unpacked in `scratch`."""
    finder = _Finder({path.resolve() for path in ours}, scratch)
    try:
        found = list(finder.labelled(finder.top(given)))
    except TooMuch as error:
        raise InputError(f"{given} is {error}. Unpack it, and give its folder.") from None

    by_student: dict[tuple[str, str], list[tuple[Label, Path]]] = {}
    for label, path in sorted(found, key=lambda each: each[0].number):
        by_student.setdefault((names.printable(label.student), label.id), []).append((label, path))
    if not by_student:
        raise InputError(
            f"{given} has no submissions. Each is {names.KINDS}, or a folder or zip with one."
        )
    submissions = [
        Submission(
            Student(name, id, any(label.is_late for label, _ in parts)),
            [(label.rest, path) for label, path in parts],
            finder.headers if any(label.rest for label, _ in parts) else (),
            finder.unread_within([path for _, path in parts]),
        )
        for (name, id), parts in sorted(by_student.items())
    ]
    notes = []
    if len(found) == 1 and not found[0][0].id and len(finder.entries_within(found[0][1])) > 1:
        notes.append(
            f"{names.printable(found[0][1].name)} was read as one student's work. "
            "If it holds the class, grade that instead."
        )
    return Download(list(_told_apart(submissions)), finder.skipped, notes)


def _told_apart(submissions: Sequence[Submission]) -> Iterator[Submission]:
    """Some disks take Ann and ann for one file, so those are namesakes too."""
    uses = Counter(each.student.label.casefold() for each in submissions)
    seen: Counter[str] = Counter()
    for each in submissions:
        student, key = each.student, each.student.label.casefold()
        if uses[key] > 1:
            seen[key + student.id] += 1
            repeat = seen[key + student.id]
            suffix = f" ({student.id})" * bool(student.id) + f" [{repeat}]" * (repeat > 1)
            student = replace(student, suffix=suffix)
        yield replace(each, student=student)


class _Finder:
    def __init__(self, ours: Collection[Path], scratch: Path) -> None:
        self.skipped: list[str] = []
        self.headers: list[Path] = []
        self._ours = ours
        self._scratch = scratch
        self._unpacker = Unpacker(FOR_A_CLASS)

    def top(self, given: Path) -> Path:
        """The folder of submissions, inside any lone folders or zips that wrap it."""
        is_zip = os.path.isfile(given) and names.kind(given.name) == names.ZIP
        folder = self._unzipped(given) if is_zip else given
        for _ in range(MOST_NESTED_ZIPS):
            entries = self._entries(folder)
            if len(entries) != 1 or names.read_labels([entries[0].name]):
                break
            (only,) = entries
            if is_zip and self._is_zip(only):
                folder = self._unzipped(only)
            elif len(self.entries_within(only)) < 2:
                break
            elif _is_folder(only) and (is_zip or only.name == folder.resolve().name):
                folder = only
        return folder

    def labelled(self, folder: Path, depth: int = 0) -> Iterator[tuple[Label, Path]]:
        entries = self._entries(folder)
        labels = names.read_labels([path.name for path in entries])
        for path in entries:
            is_folder, kind = os.path.isdir(path), names.kind(path.name)
            if label := labels.get(path.name):
                yield label, path
            elif depth < MOST_NESTED_ZIPS and names.is_download(self.entries_within(path)):
                yield from self.labelled(path if is_folder else self._unzipped(path), depth + 1)
            elif is_folder or kind in _HANDED_IN:
                yield (
                    Label(names.owner(path.name, is_folder), "", path.name * (not is_folder)),
                    path,
                )
            elif kind not in names.HEADERS:
                self.skipped.append(names.printable(path.name))
            elif not path.is_symlink():
                self.headers.append(path)

    def unread_within(self, paths: Collection[Path]) -> dict[Path, str]:
        unread = self._unpacker.unread
        return {path: why for path, why in unread.items() if any(map(path.is_relative_to, paths))}

    def entries_within(self, path: Path) -> list[str]:
        """The names in a zip or folder, or in the lone zip or folder that it holds."""
        found: list[str] = []
        while _is_folder(path) and os.access(path, os.R_OK):
            entries = self._entries(path)
            found = [entry.name for entry in entries]
            if len(entries) != 1 or names.is_download(found):
                break
            (path,) = entries
        return zipped_names(path) if self._is_zip(path) else found

    def _is_zip(self, path: Path) -> bool:
        is_plain = os.path.isfile(path) and not path.is_symlink()
        return is_plain and names.kind(path.name) == names.ZIP and path not in self._unpacker.unread

    def _unzipped(self, path: Path) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        self._unpacker.unzip(path, folder)
        if problem := self._unpacker.unread.get(folder):
            raise InputError(f"{path.name} {problem}. Download it again.")
        return folder

    def _entries(self, folder: Path) -> list[Path]:
        try:
            listed = set(filter(names.is_shown, os.listdir(folder)))
        except OSError as error:
            raise InputError(
                f"Cannot list {folder} ({error.strerror}). Give the folder or zip of submissions."
            ) from None
        # An earlier run may have written its marks here under another name.
        earlier = {f"{name[:-4]}_feedback" for name in listed if name.endswith(".csv")}
        paths = (folder / name for name in sorted(listed - earlier))
        return [path for path in paths if Path(os.path.realpath(path)) not in self._ours]


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not path.is_symlink()
