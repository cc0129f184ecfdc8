"""`Parts`: the files that a user gives for one program, and which of them are linked."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from avrkit.errors import BuildError, InputError
from avrkit.machine.chip import Chip
from avrkit.machine.elf import Elf
from avrkit.sources import limits
from avrkit.sources.definitions import defines
from avrkit.sources.files import Given, is_c
from avrkit.sources.flags import Flags
from avrkit.sources.gather import Gathered
from avrkit.sources.names import ShownNames, in_one_folder, plain_name, unused
from avrkit.targets.chips import target_of
from avrkit.targets.own.toolchain import Toolchain
from avrkit.targets.own.unit import Unit

_HEADERS = (".h", ".inc")


@dataclass(frozen=True)
class ObjectFile:
    name: str
    data: bytes
    exported: set[str]


class Parts:
    """A file is *spare* if it is linked only once the others need a symbol that it defines.

    A header is spare, and so is a source that another one includes.
    """

    def __init__(
        self,
        given: Sequence[Given],
        spare: Sequence[Given],
        chip: Chip,
        flags: Flags,
        confined: bool,
    ) -> None:
        given = list({each.path or k: each for k, each in enumerate(given)}.values())
        if len(given) > limits.MAX_LINKED_FILES:
            raise InputError(f"There are more than {limits.MAX_LINKED_FILES} files. Give fewer.")
        self.chip, self.confined, self.tools = chip, confined, target_of(chip).toolchain
        self.flags = _without_toolchain(flags, self.tools)
        self._names = ShownNames([each.path for each in given if each.path])
        self.units: list[Unit] = []
        self.objects: list[ObjectFile] = []
        self._origins: dict[Unit, Given] = {}
        headers = [each for each in given if PurePath(each.name).suffix.lower() in _HEADERS]
        self.has_only_headers = len(headers) == len(given) > 0  # Then they are built as sources.
        headers = [] if self.has_only_headers else headers
        for each in given:
            if each not in headers:
                self.add(each)
        self._spare = [*headers, *spare, *self.tools.library]
        for unit, origin in list(self._origins.items()):
            if any(origin.path in other.source.included for other in self.units if other != unit):
                self.units.remove(unit)
                self._spare.insert(0, origin)
        self.chosen = list(self.units)  # The entry is looked for in these, and in the objects.
        self._headers = headers

    def add(self, given: Given) -> None:
        name = self._names.of(given.path, given.name) if given.path else self._names.new(given.name)
        if isinstance(given.content, bytes):
            self.objects.append(self._object(name, given.content))
            return
        in_c, tools = is_c(given.content, given.name), self.tools
        source = Gathered(
            in_c,
            given.folder,
            self.confined,
            tools.prelude,
            tools.stand_in,
            self.flags,
            self._names,
            tools.has_immediates,
        )
        stems = [PurePath(unit.main).stem for unit in self.units]
        stem = unused(plain_name(PurePath(given.name).stem), stems)
        source.add_main(
            given.content, name, stem + (".c" if in_c else ".S"), given.beside or given.folder
        )
        self.units.append(unit := tools.unit(source, name))
        self._origins[unit] = given

    def _object(self, name: str, data: bytes) -> ObjectFile:
        try:
            if self.tools.is_linked(data):
                raise InputError(
                    f"{name} is a linked program, so nothing can be linked with it. Give it alone, "
                    "or give its sources or object files."
                )
            return ObjectFile(name, data, Elf(data).global_symbols)
        except InputError:
            raise
        except BuildError as error:
            raise BuildError(f"{name}: {error}") from None
        except Exception:
            raise BuildError(f"{name}: It is damaged or cut short. Compile it again.") from None

    def add_spare(self, symbol: str) -> bool:
        """Link the first spare file that defines `symbol`, unless a linked one seems to."""
        if any(_has(self._origins[unit], symbol) for unit in self.units[len(self.chosen) :]):
            return False
        found = next((each for each in self._spare if _has(each, symbol)), None)
        if not found or len(self.units) >= limits.MAX_LINKED_FILES:
            return False
        self._spare.remove(found)
        self.add(found)
        return True

    @property
    def names(self) -> list[str]:
        """Of all that is linked, in the linker's order."""
        return [unit.name for unit in self.units] + [each.name for each in self.objects]

    @property
    def title(self) -> str:
        """For the start of a message about the whole program."""
        return ", ".join(self.names[:3]) + ", ..." * (len(self.names) > 3)

    @property
    def paths(self) -> list[Path]:
        """Of the sources that are linked."""
        return [path for unit in self.units if (path := self._origins[unit].path)]

    @property
    def written(self) -> dict[str, str]:
        return {name: text for unit in self.units for name, text in unit.source.written.items()}

    def files(self, *, in_macros: bool = False) -> dict[str, str]:
        return in_one_folder([unit.files(in_macros=in_macros) for unit in self.units])

    def unit_of(self, file: str) -> Unit | None:
        """The first that has a file of this shown name."""
        return next((unit for unit in self.units if file in unit.source.written), None)

    def remarks(self) -> list[str]:
        """On what was given and had no effect."""
        read = {path for unit in self.units for path in unit.source.included} | set(self.paths)
        return [
            *(
                f"-I {each}: There is no such folder."
                for each in self.flags.folders
                if not os.path.isdir(each)
            ),
            *(
                f"{self._names.of(each.path, each.name)}: Nothing includes this header, so it is "
                "left out. A header is found by its #include, and with -I if it lies elsewhere."
                for each in self._headers
                if each.path and each.path not in read
            ),
        ]


def _has(given: Given, symbol: str) -> bool:
    text = given.content
    return isinstance(text, str) and defines(text, symbol, is_c(text, given.name))


def _without_toolchain(flags: Flags, tools: Toolchain) -> Flags:
    """As gcc does, it ignores an -I of a folder that is searched anyway."""
    searched = tools.header_folders() if flags.folders else ()
    others = (each for each in flags.folders if Path(os.path.realpath(each)) not in searched)
    return replace(flags, folders=tuple(others))
