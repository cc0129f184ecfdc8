"""The sources and notebook cells in one submission that could be the answer."""

import json
import os
import re
import shutil
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from avrkit.api.own import CELL, likely_entries
from avrkit.course.assignment import Assignment
from avrkit.course.magic import cell_source, read_options
from avrkit.course.marking import names
from avrkit.course.marking.helpers import Helpers
from avrkit.course.marking.submissions import Submission
from avrkit.course.marking.unpacking import FOR_A_STUDENT, MOST_NESTED_ZIPS, TooMuch, Unpacker
from avrkit.errors import InputError
from avrkit.sources.files import Given, given_file, given_text
from avrkit.sources.flags import Flags, read_flags
from avrkit.sources.text import decode, with_plain_line_ends
from avrkit.spec.named_contracts import default_bits
from avrkit.spec.numbers import read_number
from avrkit.targets.own.user_kernel import Built, build_files

MOST_CANDIDATES = 10
_MOST_CELLS = 1000
_MOST_OPTION_CHARACTERS = 4000

_MAGIC = re.compile(r"^[ \t]*%%(?:avr|msp430)(?!\S)(.*)\n?", re.MULTILINE)
_STUB_LINE = re.compile(
    r"\s*+(ret|\.lcomm \S+ \d+|raise NotImplementedError\(\)|# YOUR CODE HERE)?\s*+(;.*)?"
)
_NOT_TEXT = re.compile(rb"%PDF-|PK\x03\x04|\{\\rtf|Rar!|7z\xbc|\xd0\xcf\x11\xe0")
_INCLUDES_UPWARDS = re.compile(r'include\s*"\.\.[/\\]', re.IGNORECASE)
_ONLINE_TEXT = ("onlinetext.html", "text.html", "link.html")


@dataclass(frozen=True)
class Candidate:
    file: Path  # Within the student's folder.
    text: str
    cell: int | None = None  # Counting all of a notebook's cells from 1.
    name: str | None = None  # This and the next four are from the cell's first line.
    entry: str | None = None
    define: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    is_helper: bool = False  # Whether another candidate seems to call it.

    @property
    def is_stub(self) -> bool:
        return all(map(_STUB_LINE.fullmatch, self.text.splitlines()))

    def with_options(self, options: Namespace) -> "Candidate":
        flagged = replace(self, define=tuple(options.define), include=tuple(options.include))
        return replace(flagged, name=options.name, entry=options.entry, files=tuple(options.files))

    def __str__(self) -> str:
        return names.printable(str(self.file)) + f", cell {self.cell}" * bool(self.cell)


@dataclass
class Work:
    """A copy of one submission, away from the classmates' files."""

    home: Path
    assignment: Assignment
    candidates: list[Candidate] = field(default_factory=list)  # The likeliest first.
    # Sentences for the lecturer, each on a file that was not marked and might hold the answer.
    unread: list[str] = field(default_factory=list)  # What could not be looked into.
    unsuited: list[str] = field(default_factory=list)  # What is in a form that is not marked.
    _copies: dict[Path, dict[str, Path]] = field(default_factory=dict)  # By name, then copy mark.
    _sources: dict[Path, str] = field(default_factory=dict)  # Their texts, by file.
    _cells_read: int = 0

    def build(self, candidate: Candidate) -> Built:
        """Linked with those of the student's other sources that define what it lacks."""
        self._restore_names(candidate)
        spare = self._helpers.to_link(candidate.file, candidate.files)
        built = self._build(candidate, spare)
        # A test program is not the answer, even if it calls that.
        return self._build(candidate, []) if built.entry == "main" and spare else built

    def _build(self, candidate: Candidate, spare: list[Given]) -> Built:
        path, calling = self.home / candidate.file, self.assignment.calling
        if candidate.cell:
            given = given_text(cell_source(candidate.text), CELL, path.parent)
        elif path.parent != self.home and _INCLUDES_UPWARDS.search(candidate.text):
            # A build reads only below its first file, so this one is included from the top.
            text = f'#include "{candidate.file}"\n'
            given = given_text(text, f"submission{path.suffix}", self.home)
        else:
            given = given_file(path, confined=True)
        own = read_flags(candidate.define, [path.parent / each for each in candidate.include])
        flags = Flags({**own.definitions, **calling.flags.definitions}, own.folders)
        return build_files(
            [given],
            calling.chip,
            entry=candidate.entry,
            likely=(*filter(None, [candidate.name]), *self._likely),
            flags=flags,
            spare=spare,
            confined=True,
        )

    def linked_with(self, candidate: Candidate, built: Built) -> tuple[str, ...]:
        files = (path.relative_to(self.home.resolve()) for path in built.paths)
        return tuple(names.printable(str(file)) for file in files if file != candidate.file)

    @property
    def _likely(self) -> tuple[str, ...]:
        return likely_entries(self.assignment.contract, self.assignment.entry)

    @property
    def _helpers(self) -> Helpers:
        return Helpers(self.home, self._sources, self._likely)

    def _restore_names(self, candidate: Candidate) -> None:
        """Undo the renaming of includes: `body-1.inc` is copied back to `body.inc`.

        Of several copies, it takes the one numbered as the candidate is, or else the last.
        """
        _, mark = names.without_copy_mark(candidate.file.name)
        for original, copies in self._copies.items():
            if original.is_relative_to((self.home / candidate.file).parent):
                last = copies[max(copies, key=lambda each: (len(each), each))]
                shutil.copyfile(copies.get(mark, last), original)

    def look_through(self, files: list[Path], scratch: Path) -> None:
        others = []
        for path in files:
            kind, shown = names.kind(path.name), self.shown(path)
            if kind in names.SOURCES and _NOT_TEXT.match(path.read_bytes()):
                self.unread.append(f"{shown} is a document or an archive, not plain text.")
            elif kind in names.SOURCES and not path.stat().st_size:
                self.unsuited.append(f"{shown} is empty, as after an upload that failed.")
            elif kind in names.SOURCES:
                file = path.relative_to(self.home)
                self._sources[file] = decode(path.read_bytes())
                self.candidates.append(Candidate(file, self._sources[file]))
            elif kind == names.NOTEBOOK:
                if not self._read_notebook(path):
                    others.append(f"{shown} has no cell that starts `{self.assignment.magic}`.")
            elif kind in names.OTHER_ARCHIVES:
                self.unread.append(f"{shown} is an archive, and only zips are opened.")
            elif path.name in _ONLINE_TEXT:
                self.unsuited.append("Text or a link that is typed into the page is not marked.")
            elif kind in (*names.DOCUMENTS, ".txt", ".html") and path.name != "timestamp.txt":
                self.unsuited.append(f"{shown} is not {names.KINDS}.")
            else:
                others.append(f"{shown} is not {names.KINDS}.")
        if not self.candidates:
            self.unsuited += others
        self._keep_copies(files, scratch)
        self._choose()

    def shown(self, path: Path) -> str:
        return names.printable(str(path.relative_to(self.home)))

    def _keep_copies(self, files: list[Path], scratch: Path) -> None:
        for path in files:
            name, mark = names.without_copy_mark(path.name)
            is_included = names.kind(name) != names.NOTEBOOK and os.path.isfile(path)
            if mark and is_included and not path.with_name(name).is_dir():
                self._copies.setdefault(path.with_name(name), {})[mark] = path
        for number, (original, copies) in enumerate(self._copies.items()):
            if original.exists():  # Save it, since `_restore_names` will overwrite it.
                copies[""] = Path(shutil.copyfile(original, scratch / f"original{number}"))

    def _read_notebook(self, path: Path) -> bool:
        """Collect its candidates. False if it could be read and has none."""
        shown, entry = self.shown(path), self.assignment.entry
        try:
            cells = json.loads(decode(path.read_bytes()), strict=False)["cells"]
            texts = ["".join(cell["source"]) * (cell["cell_type"] == "code") for cell in cells]
        except (ValueError, LookupError, TypeError, RecursionError):
            self.unread.append(f"{shown} is damaged, or is no notebook.")
            return True
        found, passed_over = [], []
        for number, text in enumerate(texts, 1):
            if re.search(rf"(?m)^{entry}\s*=\s*avrkit\.", text):
                self.unread.append(f"{shown} makes {entry} in Python, which marking does not run.")
            for line, body in _magics(text):
                self._cells_read += 1
                if self._cells_read > _MOST_CELLS:
                    magic = self.assignment.calling.magic
                    self.unread.append(f"Only the limit of {_MOST_CELLS} {magic} cells were read.")
                    break
                cell = Candidate(path.relative_to(self.home), body, number)
                try:
                    options = read_options(line)
                except InputError:
                    passed_over.append(cell)
                    continue
                is_kernel = options.contract is not None or options.bits is not None
                if is_kernel and (
                    options.name == entry or self._suits(options.contract, options.bits)
                ):
                    found.append(cell.with_options(options))
                elif is_kernel or options.name == entry or re.search(r"(?im)^[ \t]*ret\b", body):
                    passed_over.append(cell)
        self.candidates += reversed(found)
        if found:
            magic = self.assignment.magic
            self.unsuited += (f"{cell} does not start `{magic}`." for cell in passed_over)
        return bool(found)

    def _suits(self, contract: str | None, bits: str | None) -> bool:
        wanted = self.assignment.contract
        try:
            size = read_number(bits or default_bits(contract, self.assignment.parameters), "bits")
        except InputError:  # Such as `--bits $n`, which Jupyter fills in.
            size = wanted.bits
        return (contract or "mul", size) == (wanted.name, wanted.bits)

    def _choose(self) -> None:
        entry = self.assignment.entry.lower()

        def unlikeliness(each: Candidate) -> tuple[bool, ...]:
            is_named = entry in (each.name or each.file.stem).lower()
            return each.is_stub, not is_named, entry not in each.text.lower()

        distinct: dict[object, Candidate] = {}
        for each in sorted(self.candidates, key=unlikeliness):
            # The same text is the same kernel, unless it includes something.
            place = each.file if re.search("(?i)inc(lude|bin)", each.text) else None
            is_c = names.kind(each.file.name) == ".c"
            distinct.setdefault((each.text.strip(), each.entry, each.define, is_c, place), each)
        self.candidates = self._helpers_last(list(distinct.values()))[:MOST_CANDIDATES]
        if len(distinct) > MOST_CANDIDATES:
            self.unread.append(
                f"Of {len(distinct)} sources and cells, only the limit of {MOST_CANDIDATES} "
                "were tried."
            )

    def _helpers_last(self, ranked: list[Candidate]) -> list[Candidate]:
        """A helper is a file that a candidate calls. Of two that call each other, the later is."""
        answers, called = list[Candidate](), set[Path]()
        for each in ranked[:MOST_CANDIDATES]:
            if each.file not in called:
                calls = self._helpers.called_by(each.file, each.text)
                answers = [*(one for one in answers if one.file not in calls), each]
                called |= calls
        answers += (each for each in ranked[MOST_CANDIDATES:] if each.file not in called)
        return answers + [replace(each, is_helper=True) for each in ranked if each.file in called]


def _magics(cell: str) -> Iterator[tuple[str, str]]:
    """Each magic's options, and the code below it, padded to keep its line numbers."""
    text = with_plain_line_ends(cell)
    lines = list(_MAGIC.finditer(text))[: MOST_CANDIDATES + 1]
    for line, end in zip(lines, [*(each.start() for each in lines[1:]), len(text)], strict=False):
        yield (
            line[1][:_MOST_OPTION_CHARACTERS],
            "\n" * text.count("\n", 0, line.start()) + text[line.end() : end],
        )


def find_candidates(submission: Submission, assignment: Assignment, scratch: Path) -> Work:
    work = Work(scratch / "work", assignment)
    work.home.mkdir()
    unpacker = Unpacker(FOR_A_STUDENT, submission.unread)
    try:
        for name, path in submission.parts:
            is_whole_folder = not name and path.is_dir() and not path.is_symlink()
            unpacker.copy(path, work.home if is_whole_folder else work.home / (name or path.name))
        for _ in range(MOST_NESTED_ZIPS):
            for path in _files(work.home, unpacker):
                if names.kind(path.name) == names.ZIP:
                    unpacker.unzip(path.replace(scratch / "zip"), path)
    except TooMuch as error:
        work.unread.append(f"The submission is {error}, and the rest was not read.")

    for path in _files(work.home, unpacker):
        if names.kind(path.name) == names.ZIP:
            unpacker.unread[path] = f"lies within {MOST_NESTED_ZIPS} zips, which is the limit"
    files = _files(work.home, unpacker)
    for path, problem in unpacker.unread.items():
        if names.kind(path.name) in (*names.READ, *names.HEADERS, ""):
            work.unread.append(f"{work.shown(path)} {problem}.")
        else:  # A file of this kind is never opened, so it does not matter that it is unread.
            files.append(path)
    work.look_through(files, scratch)

    own = {names.without_copy_mark(path.name)[0] for path in files if path.parent == work.home}
    for header in submission.headers:
        if header.name not in own and not (work.home / header.name).exists():
            Unpacker(FOR_A_STUDENT).copy(header, work.home / header.name)
    return work


def _files(home: Path, unpacker: Unpacker) -> list[Path]:
    found = (path for path in home.rglob("*") if path.is_file() and path not in unpacker.unread)
    shown = (path for path in found if names.is_shown(path.name))
    return sorted(shown, key=lambda path: (len(path.parts), path))
