"""`-D` and `-I`. They become `#define` lines and places to look in, and never a tool's options."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

from avrkit.errors import InputError
from avrkit.sources.limits import MAX_LINE_CHARACTERS
from avrkit.sources.text import QUOTED

Define = Mapping[str, str | int | None] | Iterable[str] | str | None
Include = Iterable[str | os.PathLike[str]] | str | os.PathLike[str] | None

_DEFINITION = re.compile(
    r"\s*+((?!defined\b)[A-Za-z_]\w*+)(\([\w\s,.]*+\))?\s*+(?:=(.*))?", re.ASCII | re.DOTALL
)


@dataclass(frozen=True)
class Definition:
    name: str
    parameters: str  # With their parentheses, if it has any.
    value: str

    def __str__(self) -> str:
        """As it follows -D."""
        return f"{self.name}{self.parameters}" + f"={self.value}" * (self.value != "1")

    @property
    def directive(self) -> str:
        return f"#define {self.name}{self.parameters} {self.value}".rstrip()


@dataclass(frozen=True)
class Flags:
    definitions: Mapping[str, Definition] = field(default_factory=dict)  # By name.
    folders: tuple[Path, ...] = ()


NO_FLAGS = Flags()


def read_flags(define: Define = None, include: Include = None) -> Flags:
    """Of two definitions of a name, the later one counts."""
    if isinstance(define, Mapping):
        define = [_pair(name, value) for name, value in define.items()]
    texts = _listed(define, str, 'define as a list, such as ["FAST", "N=24"]')
    folders = _listed(include, (str, os.PathLike), "include as a list of folders")
    if any("\0" in str(folder) for folder in folders):
        raise InputError("-I: a folder's name has a zero byte. Type it again.")
    return Flags(
        {each.name: each for each in map(_definition, texts)},
        tuple(Path(os.path.expanduser(folder)) for folder in folders),
    )


def _pair(name: str, value: object) -> str:
    if not isinstance(value, str | Integral | None):
        raise InputError(f"-D {name} cannot be a {type(value).__name__}. Give text or an integer.")
    if isinstance(value, Integral):
        value = int(value) if int(value).bit_length() <= 64 else hex(value)
    return f"{name}={1 if value is None else value}"


def _listed(given: Any, kinds: type | tuple[type, ...], form: str) -> list[str]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    items: list[Any] = [] if given is None else list(given) if is_several else [given]
    if not all(isinstance(each, kinds) for each in items):
        raise InputError(f"Give {form}, not {given!r:.60}.")
    return [os.fspath(each) for each in items]


def _definition(text: str) -> Definition:
    if not (match := _DEFINITION.fullmatch(text)):
        raise InputError(
            f"-D {text!r:.60} does not define a name. Write NAME or NAME=VALUE, one to each -D."
        )
    found = Definition(match[1], match[2] or "", "1" if match[3] is None else match[3].strip())
    # Any of these would let the #define take in the line after it, or start another.
    has_open_end = found.value.endswith("\\") or "/*" in re.sub(
        rf"{QUOTED}|/\*.*?\*/", "", found.value
    )
    if has_open_end or not found.directive.expandtabs().isprintable():
        raise InputError(
            f"-D {found.name}: its value has a line end or other control character, an open /* "
            "or a final backslash. Remove that."
        )
    if len(found.directive) > MAX_LINE_CHARACTERS:
        raise InputError(
            f"-D {found.name:.60} has more than {MAX_LINE_CHARACTERS:,} characters. Shorten it."
        )
    return found
