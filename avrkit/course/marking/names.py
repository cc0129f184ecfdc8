"""What a file's name says: whose it is, in a download from Moodle or Canvas, and what it holds."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

SOURCES = (".s", ".asm", ".c")
NOTEBOOK = ".ipynb"
HEADERS = (".inc", ".h")
ZIP = ".zip"
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".png", ".jpg", ".jpeg", ".heic")
READ = (*SOURCES, NOTEBOOK, ZIP)
KINDS = "a .S, .asm, .c or .ipynb file"

# A folder, `Ann Lee_123_assignsubmission_file_`. Without folders, a file's own name follows.
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)_?(?P<rest>.*)")
# `leeann_LATE_123_4567_mul24-1.S`, where 4567 numbers the file; or `leeann_123_text.html`.
_CANVAS = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>(?:LATE|late)_)?(?P<id>\d+)_"
    r"(?:(?P<number>\d+)_|(?=(?:text|link)\.html$))(?P<rest>.+)"
)
# A browser saves a name that is taken as `x (1)`, and Canvas as `x-1` or with a UUID.
_BROWSER_COPY = r" ?\(\d+\)"
_COPY = re.compile(rf"(?:{_BROWSER_COPY}|-[0-9a-f]{{8}}(?:-[0-9a-f]{{4,12}}){{4}}|-\d+)$")


@dataclass(frozen=True)
class Label:
    """What Moodle or Canvas added to a name."""

    student: str
    id: str
    rest: str  # The student's own name for the file. It is empty for a folder of their files.
    is_late: bool = False
    number: int = 0  # A later upload has a larger one.


def read_labels(names: Sequence[str]) -> dict[str, Label]:
    """The labels among the names in one folder.

    `mul_24_2_final.S` only looks like a name from Canvas. One with such short numbers counts if
    most of the names have that form.
    """
    canvas = {name: match for name in names if (match := _CANVAS.fullmatch(name))}
    owners = {(each["name"], each["id"]) for each in canvas.values()}
    sources = {without_copy_mark(each["rest"])[0] for each in canvas.values()}
    if len(owners) == 1 and sum(kind(name) in SOURCES for name in sources) > 3:
        canvas = {}  # A whole class has one prefix, as in `lab_1_2026_ann.S`.
    is_usual = 2 * len(canvas) > len(names)
    labels = {
        name: Label(
            found["name"] or "Anonymous",
            found["id"],
            found["rest"],
            bool(found["late"]),
            int(found["number"] or 0),
        )
        for name, found in canvas.items()
        if is_usual or len(found["number"] or found["id"]) > 3
    }
    for name in names:
        if found := _MOODLE.fullmatch(name):
            labels[name] = Label(found["name"] or "Anonymous", found["id"], found["rest"])
    return labels


def is_download(names: Sequence[str]) -> bool:
    """Whether a folder or zip of these holds a class, and so is not itself one student's."""
    labels = read_labels(names)
    students = {label.student for name, label in labels.items() if kind(name) in READ}
    return any(map(_MOODLE.fullmatch, labels)) or (
        len(students) > 1 and 2 * len(labels) > len(names)
    )


def kind(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_shown(name: str) -> bool:
    """Whether it is a person's file, and not one that a system or an editor left."""
    if name.startswith("."):  # Moodle users who have only one name give a full stop as the other.
        return not name.startswith("._") and bool(_MOODLE.fullmatch(name))
    return not name.startswith("~$") and name not in ("__MACOSX", "__pycache__", "Thumbs.db")


def without_copy_mark(name: str) -> tuple[str, str]:
    """`body-1.inc` gives `body.inc` and `-1`."""
    path = PurePath(name)
    mark = _COPY.search(path.stem, 1)
    return (path.stem[: mark.start()] + path.suffix, mark[0]) if mark else (name, "")


def owner(name: str, is_folder: bool) -> str:
    """The student after whom an unlabelled file or folder is named."""
    stem = name if is_folder else PurePath(name).stem.removesuffix(".tar")
    return re.sub(rf"(?<=.){_BROWSER_COPY}$", "", stem).rstrip() or name


def printable(name: str) -> str:
    """With accents as one character, which macOS stores as two, and no control characters."""
    composed = unicodedata.normalize("NFC", name)
    spaced = "".join(" " if unicodedata.category(c) == "Zs" else c for c in composed)
    return "".join(
        c if c.isprintable() or c in "\u200c\u200d" else f"%{ord(c) & 0xFF:02X}" for c in spaced
    )
