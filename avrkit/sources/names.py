"""What files are called: in messages, and in the one flat folder that the tools are given."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from avrkit.errors import BuildError


class ShownNames:
    """Gives each file of a build one name for messages: its own, or with enough of its folders."""

    def __init__(self, given: Sequence[Path] = ()) -> None:
        self._given = given  # Namesakes among these all get their folders, and not just the later.
        self._names: dict[Path, str] = {}
        self._taken: set[str] = set()

    def of(self, path: Path, name: str = "") -> str:
        """`path` is a real path. `name` is its last part as it was given, if that was a link."""
        if path not in self._names:
            rivals = [each for each in self._given if each != path and path in self._given]
            parts = (*path.parts[:-1], name or path.name)
            endings = (
                "/".join(map(shown_name, parts[-count:]))
                for count in range(1, len(path.parts))
                if all(each.parts[-count:] != path.parts[-count:] for each in rivals)
            )
            free = (each for each in endings if each not in self._taken)
            self._names[path] = self.new(next(free, shown_name(parts[-1])))
        return self._names[path]

    def new(self, name: str) -> str:
        """A name for text that has no file."""
        name = unused(name, self._taken) if name in self._taken else name
        self._taken.add(name)
        return name


def shown_name(name: str) -> str:
    """A file's name for messages, without characters that would break a `#line` mark."""
    last = name.replace("\\", "/").rstrip("/").rpartition("/")[2].strip()
    return "".join(c if c.isprintable() and c != '"' else "_" for c in last)[:200] or "source"


def plain_name(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.]|^\.", "_", name)[-100:]


def unused(name: str, taken: Collection[str]) -> str:
    lower = {each.lower() for each in taken}
    names = (f"{count}_{name}" if count > 1 else name for count in range(1, len(taken) + 2))
    return next(each for each in names if each.lower() not in lower)


def in_one_folder(sources: Sequence[Mapping[str, str]]) -> dict[str, str]:
    """The files of several sources, whose main files come first in each and have distinct names.

    Sources share an included file if they agree on its text. Otherwise the later one's is renamed.
    """
    folder = {main: files[main] for files in sources for main in list(files)[:1]}
    for files in sources:
        _, *included = files
        texts = {name.lower(): text for name, text in folder.items()}
        if any(texts.get(name.lower(), files[name]) != files[name] for name in included):
            for name in (name for name in included if name.lower() in texts):
                if not any(f'#include "{name}"' in text for text in files.values()):
                    raise BuildError(
                        f"Two different files are included as {name}, one through a macro. "
                        "Write its name in quotes on the #include line."
                    )
                files = renamed(files, name, unused(name, [*folder, *files]))
        folder |= files
    return folder


def renamed(files: Mapping[str, str], old: str, new: str) -> dict[str, str]:
    """The same files, with one that is included under a new name."""
    return {
        new if name == old else name: text.replace(f'#include "{old}"', f'#include "{new}"')
        for name, text in files.items()
    }
