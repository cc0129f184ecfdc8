"""A student's other source files, which an answer may call."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from avrkit.course.marking import names
from avrkit.sources.definitions import defines
from avrkit.sources.files import Given
from avrkit.sources.limits import MAX_SOURCE_BYTES
from avrkit.sources.names import shown_name

MOST_HELPERS = 20
_CALL_IN_C = re.compile(r"\b([A-Za-z_]\w*+) ?\(")
_CALL = re.compile(r"(?im)^[ \t]*+(?:\w++:[ \t]*+)?(?:r?call|r?jmp|br)[ \t]++#?([A-Za-z_]\w*+)")
_MOST_CALLED = 50


class Helpers:
    """`sources` has each source's text, by its path within `home`.

    A file that defines one of `entries` is an answer in itself, perhaps an older one. So it is no
    helper, and a label that is missing from one answer is never taken from another.
    """

    def __init__(self, home: Path, sources: Mapping[Path, str], entries: Collection[str]) -> None:
        self._home, self._sources, self._entries = home.resolve(), sources, entries

    def to_link(self, file: Path, named: Sequence[str] = ()) -> list[Given]:
        """Those that `file` may need: first any that are `named`, then the nearest and newest."""
        _, own_mark = names.without_copy_mark(file.name)

        def closeness(other: Path) -> tuple[object, ...]:
            name, mark = names.without_copy_mark(other.name)
            is_named = name in (Path(each).name for each in named)
            return is_named, other.parent == file.parent, mark == own_mark, len(mark), mark

        others = sorted(self._sources.keys() - {file}, key=lambda path: (len(path.name), path))
        others = sorted(others, key=closeness, reverse=True)[:MOST_HELPERS]
        sizes = accumulate(len(self._sources[each]) for each in others)
        return [
            self._given(each)
            for each, size in zip(others, sizes, strict=True)
            if size <= MAX_SOURCE_BYTES and not self._defines(each, self._entries)
        ]

    def called_by(self, file: Path, text: str) -> set[Path]:
        """The files that seem to hold what this text calls. A test program's calls do not count."""
        is_c = names.kind(file.name) == ".c"
        if not (others := self.to_link(file)) or defines(text, "main", is_c):
            return set()
        called = list(dict.fromkeys((_CALL_IN_C if is_c else _CALL).findall(text)))[:_MOST_CALLED]
        missing = [name for name in called if not defines(text, name, is_c)]
        paths = (each.path.relative_to(self._home) for each in others if each.path)
        return {path for path in paths if self._defines(path, missing)}

    def _defines(self, file: Path, symbols: Collection[str]) -> bool:
        text, is_c = self._sources[file], names.kind(file.name) == ".c"
        return any(defines(text, symbol, is_c) for symbol in symbols)

    def _given(self, file: Path) -> Given:
        path = self._home / file
        return Given(self._sources[file], shown_name(file.name), self._home, path, path.parent)
