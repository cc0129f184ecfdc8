"""Copying untrusted files, folders and zips into a scratch folder, within limits."""

import errno
import io
import os
import zlib
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from avrkit.course.marking import names
from avrkit.sources.limits import MAX_SOURCE_BYTES

# docs/lecturers.md states the limits.
_MOST_BYTES = {names.NOTEBOOK: 50_000_000, names.ZIP: 200_000_000}
MOST_NESTED_ZIPS = 3
_MOST_PATH_PARTS = 40
# zipfile also raises the last four for a damaged archive.
_DAMAGED = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_BAD_NAME = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EEXIST, errno.EILSEQ, errno.EINVAL)


@dataclass(frozen=True)
class Allowance:
    files: int
    bytes: int

    def __str__(self) -> str:
        return f"{self.files:,} files or {self.bytes // 10**6:,} MB"


FOR_A_CLASS = Allowance(50_000, 2_000_000_000)
FOR_A_STUDENT = Allowance(2_000, 300_000_000)


class TooMuch(Exception):
    """The allowance is used up."""


@dataclass
class Unpacker:
    """A file that cannot be read is copied as an empty one, and `unread` has the reason.

    An `OSError` comes only from the scratch folder, and so is no fault of the files.
    """

    allowance: Allowance
    known_unread: Mapping[Path, str] = field(default_factory=dict)  # From an earlier unpacking.
    unread: dict[Path, str] = field(default_factory=dict)
    _files: int = 0
    _bytes: int = 0

    def copy(self, source: Path, target: Path) -> None:
        """Copy a file, or a folder's files with those at its top first."""
        waiting = deque([(source, target)])
        while waiting:
            source, target = waiting.popleft()
            if source in self.known_unread:
                self._write(target, b"", self.known_unread[source])
            elif os.path.islink(source) or not (os.path.isdir(source) or os.path.isfile(source)):
                self._write(target, b"", "is a link or a device, or cannot be opened")
            elif source.is_file():
                self._copy_file(partial(io.FileIO, source), source.stat().st_size, target)
            elif os.access(source, os.R_OK):
                self._count(0)
                inside = filter(names.is_shown, sorted(os.listdir(source)))
                waiting += ((source / name, target / name) for name in inside)
            else:
                self._write(target / source.name, b"", "is a folder that cannot be opened")

    def unzip(self, source: Path, target: Path) -> None:
        """`target` becomes a folder of the zip's files, or else is noted as unread."""
        try:
            archive = ZipFile(source)
        except _DAMAGED:
            self.unread[target] = "is damaged, or is no zip"
            return
        with archive:
            target.mkdir(parents=True, exist_ok=True)
            for member in sorted(archive.infolist(), key=lambda each: each.filename.count("/")):
                if parts := member_path(member):
                    self._copy_member(archive, member, target.joinpath(*parts))

    def _copy_member(self, archive: ZipFile, member: ZipInfo, target: Path) -> None:
        if member.filename.endswith(("/", "\\")):
            self._count(0)
            with suppress(OSError):  # Only an empty folder needs this; a file makes its own.
                target.mkdir(parents=True, exist_ok=True)
        elif member.flag_bits & 1:
            self._write(target, b"", "is encrypted with a password")
        elif member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            # With the other methods, zipfile puts no bound on the memory that one read takes.
            self._write(target, b"", "is compressed by a method other than deflate")
        else:
            self._copy_file(partial(archive.open, member), member.file_size, target)

    def _copy_file(self, opener: Callable[[], IO[bytes]], size: int, target: Path) -> None:
        limit = _MOST_BYTES.get(names.kind(target.name), MAX_SOURCE_BYTES)
        if size > limit:
            self._write(target, b"", f"is past the limit of {limit // 10**6} MB")
            return
        try:
            with opener() as file:
                data, problem = file.read(size + 1), ""
        except _DAMAGED as error:
            self._count(size)
            data, problem = b"", f"cannot be read ({getattr(error, 'strerror', '') or 'damaged'})"
        self._write(target, data, problem)

    def _write(self, target: Path, data: bytes, problem: str) -> None:
        self._count(len(data))
        copies = (target.with_stem(f"{target.stem} ({n})") for n in count(2))
        while os.path.lexists(target):
            target = next(copies)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise
            problem = "has a name that cannot be used"
        if problem:
            self.unread[target] = problem

    def _count(self, n_bytes: int) -> None:
        self._files += 1
        self._bytes += n_bytes
        if self._files > self.allowance.files or self._bytes > self.allowance.bytes:
            raise TooMuch(f"past the limit of {self.allowance}")


def member_path(member: ZipInfo) -> list[str]:
    """The parts of its name, none of which leads out of a folder. A hidden file has none."""
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS and Linux write UTF-8 without setting this flag.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return parts[-_MOST_PATH_PARTS:] if all(map(names.is_shown, parts)) else []


def zipped_names(path: Path) -> list[str]:
    """The names of all files and folders in a zip, if it opens."""
    with suppress(*_DAMAGED), ZipFile(path) as archive:
        return list({part for member in archive.infolist() for part in member_path(member)})
    return []
