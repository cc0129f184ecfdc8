"""A source with the files that it includes, decoded and given plain names in one flat folder.

The tools never see the author's folder. They get copies, so the cache's key covers every file, and
this is the one place that decides what may be read.
"""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from avrkit.errors import BuildError, InputError
from avrkit.sources import limits
from avrkit.sources.flags import NO_FLAGS, Flags
from avrkit.sources.names import ShownNames, plain_name, unused
from avrkit.sources.syntax import Line, read_lines
from avrkit.sources.text import decode, is_text, read_bytes, retyped

OUTSIDE = "A submission may read only files in its own folder. Copy the file there."
DEFINITIONS = "-D"  # The name that is shown for the lines that -D gives.
DEFINITIONS_COPY = "+D"  # No other copy's name has a +.
_REQUEST = re.compile(
    r"""\s*+(?P<label>\w++:\s*+)?(?P<how>\#\s*+include|\.include|\.incbin)\s*+
    (?:"(?P<name>[^"]++)"|<(?P<system>[^>]++)>)(?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class StandIn:
    """Assembly that takes the place of a missing include, if that has one of certain names."""

    names: re.Pattern[str]
    copy: str
    text: str


@dataclass
class Gathered:
    """A file has two names: that of its copy, and the one shown in messages.

    `lines` is keyed by the first, and `written` by the second. Includes are looked up beside the
    file that asks for them, in the folders of -I, and then in `folder`. If `confined`, they must
    lie within `folder`.
    """

    is_c: bool
    folder: Path | None
    confined: bool
    prelude: Path  # The target's macros, which any source may include by name.
    stand_in: StandIn | None = None
    flags: Flags = NO_FLAGS
    names: ShownNames = field(default_factory=ShownNames)  # The sources of one build share them.
    has_immediates: bool = False  # As `read_lines` means it.
    lines: dict[str, list[Line]] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    uses_stand_in: bool = False
    _copies: dict[Path, str] = field(default_factory=dict)
    _bytes: int = 0
    _line_count: int = 0

    @property
    def included(self) -> Collection[Path]:
        """The files that it asks for, even where an #if skips the request."""
        return self._copies.keys()

    def add_main(self, text: str, shown: str, copy: str, beside: Path | None) -> None:
        """Add the first file, and before its first line the definitions of -D."""
        self._add(text, shown, copy, beside)
        if rows := [each.directive for each in self.flags.definitions.values()]:
            self.written[DEFINITIONS] = "\n".join(rows)
            self.lines[DEFINITIONS_COPY] = [
                Line(DEFINITIONS, number, row, is_directive=True)
                for number, row in enumerate(rows, 1)
            ]
            include = Line(shown, 1, f'#include "{DEFINITIONS_COPY}"', is_directive=True)
            self.lines[copy].insert(0, include)

    def _add(self, text: str, shown: str, copy: str, beside: Path | None) -> None:
        self._count(shown, len(text.encode()), text.count("\n"))
        if not is_text(text):
            raise BuildError(f"{shown} is not text. Save the code as plain text, such as UTF-8.")
        self.written[shown] = text
        plain = retyped(text)
        if self.is_c:
            rows = enumerate(plain.removesuffix("\n").split("\n"), 1)
            self.lines[copy] = [Line(shown, number, row, "", True) for number, row in rows]
        else:
            self.lines[copy] = read_lines(
                plain, shown, self.flags.definitions, has_immediates=self.has_immediates
            )
            # A line can hold many labels and statements, so each counts towards the limit.
            codes = (re.sub(r"\$[0-9A-Fa-f]++\b", "", line.code) for line in self.lines[copy])
            self._count(shown, 0, sum(code.count("$") + code.count(":") for code in codes))
        for line in self.lines[copy]:
            request = _REQUEST.match(line.code)
            if request and (request["how"][0] == "#" or not line.is_directive):
                self._resolve(line, request, beside)

    def add_by_name(self, name: str) -> bool:
        """Add a file whose name was computed by a macro. Says whether anything was added."""
        if name in self.lines or not re.fullmatch(r"\w[\w.-]*", name):
            return False
        try:
            path = self._find(name, self.folder)
            return bool(path and self._copy(path, name))
        except InputError as error:
            raise BuildError(f"{name} cannot be included. {error}") from None

    def _count(self, shown: str, n_bytes: int, n_lines: int) -> None:
        self._bytes += n_bytes
        self._line_count += n_lines
        for used, limit, unit in (
            (self._bytes, limits.MAX_SOURCE_BYTES, "bytes"),
            (self._line_count, limits.MAX_SOURCE_LINES, "lines and statements"),
            (len(self.lines), limits.MAX_INCLUDED_FILES, "included files"),
        ):
            if used > limit:
                raise BuildError(
                    f"{shown} takes the source past the limit of {limit:,} {unit}. Shorten it."
                )

    def _resolve(self, line: Line, request: re.Match[str], beside: Path | None) -> None:
        """Copy the file that an include or `.incbin` asks for, and point `line` at the copy."""
        name = (request["name"] or request["system"]).replace("\\", "/")
        how, label = request["how"].lower(), request["label"] or ""
        try:
            path = self._find(name, beside, is_system=bool(request["system"]))
            if path and how == ".incbin":
                line.code = label + self._as_bytes(path, request["rest"])
                return
            if path:
                copy = self._copies.get(path) or self._copy(path)
            elif self.stand_in and self.stand_in.names.fullmatch(name) and not self.is_c:
                copy, self.uses_stand_in = self.stand_in.copy, True
                self.lines[copy] = read_lines(self.stand_in.text, copy)
            elif how[0] == ".":
                raise InputError(f"There is no file {name} to include. Put it beside the source.")
            else:
                return  # It is one of the toolchain's headers, or the preprocessor will miss it.
        except InputError as error:
            # An #if may skip this line, so the error is raised only if a tool reaches it.
            message = re.sub(r'["\\\n]', "'", str(error))
            line.code = f'{"#" if how[0] == "#" else "."}error "{message}"'
            return
        rest = request["rest"] if self.is_c else ""
        line.code, line.is_directive = f'{label and label + chr(10)}#include "{copy}"{rest}', True

    def _find(self, name: str, beside: Path | None, is_system: bool = False) -> Path | None:
        """A file's real path. A forbidden one gets the same error whether or not it exists."""
        if name.lower() == self.prelude.name:
            return self.prelude
        if self.folder is None and (os.path.isabs(name) or ".." in PurePath(name).parts):
            if self.confined:
                raise InputError(OUTSIDE)
            beside = beside or Path.cwd()
        given = self.flags.folders
        first = (*given, beside) if is_system else (beside, *given)
        for start in filter(None, (*first, self.folder)):
            for path in (start / name, None):
                real = Path(os.path.realpath(path or _in_any_case(start, name)))
                if self.confined and not (self.folder and real.is_relative_to(self.folder)):
                    raise InputError(OUTSIDE)
                if os.path.exists(real):
                    return real
        return None

    def _copy(self, path: Path, copy: str = "") -> str:
        text = decode(self._read(path))
        shown = self.names.of(path)
        # A name that ends in .S or .c would be built a second time by `avr-gcc *.[Sc]`.
        plain = re.sub(r"(?i)(\.[sc])$", r"\1.inc", plain_name(path.name))
        self._copies[path] = copy = copy or unused(plain, self.lines)
        self._add(text, shown, copy, path.parent)
        return copy

    def _read(self, path: Path) -> bytes:
        data = read_bytes(path, limits.MAX_SOURCE_BYTES)
        if len(data) > limits.MAX_SOURCE_BYTES:
            self._count(path.name, len(data), 0)
        return data

    def _as_bytes(self, path: Path, rest: str) -> str:
        data = self._read(path)
        self._count(path.name, len("255,") * len(data), 0)
        try:
            skip, count = [*(int(each, 0) for each in rest.split(",")[1:]), 0, 0][:2]
        except ValueError:
            raise InputError("Give the offset and length of .incbin as plain numbers.") from None
        if not 0 <= skip <= skip + count <= len(data):
            raise InputError(f"{path.name} has only {len(data)} bytes. Ask for fewer.")
        return ".byte " + ",".join(map(str, data[skip:][: count or None]))


def _in_any_case(folder: Path, name: str) -> Path:
    """The path that Windows, which ignores letter case, would open."""
    for part in PurePath(name).parts:
        try:
            entries = [] if os.path.lexists(folder / part) else sorted(os.listdir(folder))
        except OSError:
            entries = []
        folder /= next((e for e in entries if e.lower() == retyped(part).lower()), part)
    return folder
