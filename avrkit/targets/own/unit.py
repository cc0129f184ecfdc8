"""`Unit`: one of a user's sources with all that it includes, which becomes one object file."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from avrkit.sources import listing
from avrkit.sources.gather import DEFINITIONS_COPY, Gathered
from avrkit.sources.syntax import Line, statements


class Unit(ABC):
    """A target's subclass knows its syntax. Where that has no dialects, most steps do nothing."""

    def __init__(self, source: Gathered, name: str) -> None:
        self.source, self.name = source, name
        self.main = next(iter(source.lines))  # The name of its first file's copy.
        self._read()

    def _read(self) -> None:
        ours = (self.source.prelude.name, DEFINITIONS_COPY)
        self._own_files = [lines for copy, lines in self.source.lines.items() if copy not in ours]
        self.lines = [line for file in self._own_files for line in file]
        self._files = self.source.lines  # What the tools are given.
        self._linted = self.lines  # What is searched for labels and doubtful code.

    @abstractmethod
    def advise(self, message: str, line: Line | None) -> str:
        """What a tool's complaint about one of its lines means, and what to do."""

    @abstractmethod
    def doubts(self) -> Iterable[tuple[Line, str]]:
        """Code that builds, but is rarely what its author meant."""

    @abstractmethod
    def is_jump(self, line: Line) -> bool:
        """Whether the line has a jump, a branch or a call."""

    def chip_doubts(self) -> Iterable[tuple[Line, str]]:
        """Signs that it was written for another chip of the target."""
        return ()

    def translate(self) -> None:  # noqa: B027
        """Turn another syntax into GNU's, if that is still to do."""

    @property
    def is_ready(self) -> bool:
        """Whether nothing is left to translate."""
        return True

    def include_late(self, name: str) -> bool:
        """Add a file whose name a macro computed. Says whether there is one."""
        if is_added := self.source.add_by_name(name):
            self._read()
        return is_added

    def fold_case(self) -> bool:
        """Spell each name as its definition does. Says whether any changed."""
        return False

    def label(self, symbol: str) -> str | None:
        """Its own spelling of a label that it defines."""
        labels = (label for _, each in statements(self._linted) for label in each.labels)
        return next((label for label in labels if label.lower() == symbol.lower()), None)

    def can_share(self, symbol: str) -> bool:
        """Whether it has that label, in a syntax that has no `.global`."""
        return False

    def share(self, symbol: str, users: Sequence["Unit"]) -> bool:
        """Make such a label global. Says whether anything changed."""
        return False

    def why_private(self, symbol: str) -> str:
        """Why another file cannot see a symbol of this one's, if it has it."""
        name, text = re.escape(symbol), "\n".join(line.code for line in self.lines)
        if self.source.is_c:
            is_static = re.search(rf"\bstatic\b[^;{{}}=]{{0,200}}\b{name}\b", text)
            return f"`{symbol}` is static in {self.name}. Remove `static` there." * bool(is_static)
        if not (label := self.label(symbol)):
            return ""
        if label != symbol:
            return f"`{symbol}` is not defined, but {self.name} has `{label}`. Spell them alike."
        if re.search(rf"(?i:\.globa?l|function)\b.*\b{name}\b", text):
            return ""
        return f"`{symbol}` is in {self.name}, but is not global. Add `.global {symbol}` there."

    def files(self, *, in_macros: bool = False) -> dict[str, str]:
        """For the tools, with marks that make them report the author's places."""
        return self._completed(
            {
                copy: listing.marked(lines, self._block_mark, in_macros=in_macros)
                for copy, lines in self._files.items()
            }
        )

    def standalone(self) -> dict[str, str]:
        return self._completed({copy: listing.plain(lines) for copy, lines in self._files.items()})

    def _block_mark(self, line: Line, in_macro: bool) -> str:
        """Statements that tell the assembler where a line of a `.rept` or a macro was written."""
        return ""

    def _completed(self, texts: dict[str, str]) -> dict[str, str]:
        """With the definitions of -D written in."""
        if definitions := texts.pop(DEFINITIONS_COPY, ""):
            is_marked = definitions.startswith("#line")
            again = f'#line 1 "{listing.marked_name(self.lines[0])}"\n' * is_marked
            include = f'#include "{DEFINITIONS_COPY}"\n'
            texts[self.main] = texts[self.main].replace(include, definitions + again, 1)
        return texts
