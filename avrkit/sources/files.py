"""Opening the file that a user names, and telling what it holds."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePath

from avrkit.errors import BuildError, InputError
from avrkit.sources import limits
from avrkit.sources.names import shown_name
from avrkit.sources.text import QUOTED, decode, read_bytes, retyped, with_plain_line_ends

_NOT_SOURCE = {
    rb"%PDF-": "a PDF document",
    rb"PK\x03\x04": "a zip archive or an office document",
    rb"\{\\rtf": "rich text",
    rb":[0-9A-Fa-f]{10}": "an Intel HEX image, which names no function",
    rb"!<arch>": "a library",
}


@dataclass(frozen=True, eq=False)
class Given:
    """A source's text, or an ELF file's bytes, as a user gives it."""

    content: str | bytes
    name: str
    folder: Path | None = None  # Where its includes lie. In grading, it may read nowhere else.
    path: Path | None = None  # If it is a file. All three paths are real ones, free of links.
    beside: Path | None = None  # The file's own folder, if that lies deeper than `folder`.


def given_text(text: str, name: str, folder: Path | None) -> Given:
    return Given(with_plain_line_ends(text), shown_name(name), folder and _real(folder))


def given_file(path: Path, confined: bool = False, root: Path | None = None) -> Given:
    """With a `root`, it may include what lies anywhere in that folder."""
    content, beside = read_file(path, confined), _real(path.parent)
    return Given(content, shown_name(path.name), _real(root or beside), _real(path), beside)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def read_file(path: Path, confined: bool) -> str | bytes:
    """The text of a source file, or the bytes of an ELF file."""
    name = shown_name(path.name)
    if confined and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(path.parent)):
        raise InputError(f"{name} is a link to a file outside its folder. Hand in the file itself.")
    data = read_bytes(path, limits.MAX_ELF_BYTES)
    if len(data) > limits.MAX_ELF_BYTES:
        raise BuildError(f"{name} is past the limit of {limits.MAX_ELF_BYTES:,} bytes. Shorten it.")
    if data.startswith(b"\x7fELF") or path.suffix.lower() in (".elf", ".o"):
        return data
    for pattern, kind in _NOT_SOURCE.items():
        if re.match(pattern, data):
            raise BuildError(f"{name} is {kind}. Give the source as plain text, or an ELF file.")
    return decode(data[: 4 * limits.MAX_SOURCE_BYTES + 8])  # Any more is too long in any encoding.


def is_c(text: str, name: str) -> bool:
    """Whether a source is C and not assembly: by its suffix, or else by how its code looks."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".c", ".s", ".asm"):
        return suffix == ".c"
    text = retyped(text[: limits.MAX_SOURCE_BYTES])
    bare = re.sub(rf"{QUOTED}|(?:[;#]|//).*|/\*(?s:.*?)(?:\*/|\Z)", " ", text)
    return bool(re.search(r"(?m)\)\s*+\{|^[ \t]*+(void|typedef|static|u?int\d*+(_t)?) ", bare))
