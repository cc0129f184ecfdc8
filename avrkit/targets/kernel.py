"""`Kernel`: one entry of a catalogue, and the source that it gives at one size."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol, Self

from avrkit.errors import InputError, unknown
from avrkit.machine.chip import Chip
from avrkit.sources.source import Source
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.spec.named_contracts import contract_parameters, make_contract
from avrkit.spec.numbers import Number, read_number

_INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)


class Builder(Protocol):
    """What a generator is given, once it has run."""

    def function(self, symbol: str, generator: Callable[..., None]) -> tuple[str, str]:
        """The assembly for people, and for the assembler."""

    def generator_texts(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class Kernel(ABC):
    """`source` is a `.S` or `.c` file, or a generator.

    A generator is called with the builder and the size in bytes. Its keyword-only arguments are
    the method's options, which are whole numbers.

    What a source file includes is found beside it, or in the folder common/ next to its own.
    """

    prelude: ClassVar[Path]  # The target's macros, which a source file may include.
    builder_options: ClassVar[tuple[str, ...]] = ()  # Any generator takes these, for its builder.

    name: str
    title: str
    reference: str
    contract: str
    sizes: Sequence[int]
    source: Callable[..., None] | Path
    constant_time: bool = True
    about: str = ""  # Heads a generator's assembly; by default, its module's docstring does.
    # Given the size and the contract's parameters, it adds those that the kernel itself chooses.
    settle: Callable[[int, Mapping[str, Number]], Mapping[str, Number]] = lambda bits, given: given

    @abstractmethod
    def builder(self, contract: Contract, options: Mapping[str, int]) -> Builder:
        """A new one of its target's."""

    def on(self, chip: Chip) -> Self | None:
        """The entry for one of its target's chips, unless that chip cannot run it."""
        return self

    def takes(self, options: Mapping[str, int]) -> bool:
        """Whether it has a version for these of its `builder_options`."""
        return True

    @property
    def is_rolled(self) -> bool:
        """Whether one routine serves every size, taking the size as an argument."""
        return isinstance(self.source, Path)

    @property
    def is_c(self) -> bool:
        """Whether its costs depend on the compiler."""
        return isinstance(self.source, Path) and self.source.suffix == ".c"

    @property
    def is_curve(self) -> bool:
        """Whether it works on points, by calling field kernels. It may take millions of cycles."""
        return False

    @property
    def options(self) -> tuple[str, ...]:
        if isinstance(self.source, Path):
            return ()
        return tuple(dict.fromkeys((*(self.source.__kwdefaults__ or ()), *self.builder_options)))

    @property
    def parameters(self) -> tuple[str, ...]:
        return (*contract_parameters(self.contract), *self.options)

    @property
    def sizes_text(self) -> str:
        if isinstance(self.sizes, range):
            return f"{self.sizes[0]} to {self.sizes[-1]} in steps of {self.sizes.step}"
        return ", ".join(map(str, self.sizes))

    def arguments_read(self, contract: Contract) -> tuple[Argument, ...]:
        """What a caller must pass. A kernel of one size ignores the settings that come last."""
        arguments = contract.arguments
        while not self.is_rolled and arguments[-1].role is Role.SETTING:
            arguments = arguments[:-1]
        return arguments

    def configure(self, bits: Number, **parameters: Number) -> tuple[Contract, dict[str, int]]:
        """The contract at a size, and those of `parameters` that are options of the method."""
        try:
            size = read_number(bits, "bits", 32)
        except InputError:
            size = None
        if size is None or size not in self.sizes:
            lacks = "that size" if size is None else f"a {size}-bit version"
            raise InputError(
                f"{self.name} does not have {lacks}. Choose bits from: {self.sizes_text}."
            )
        for name in sorted(parameters.keys() - self.parameters):
            raise unknown(f"{self.name} parameter", name, ("bits", *self.parameters))
        options = {
            name: int(value) if isinstance(value, bool) else read_number(value, name, 16)
            for name in self.options
            if (value := parameters.pop(name, None)) is not None
        }
        return make_contract(self.contract, size, **self.settle(size, parameters)), options

    def files(self) -> list[Path]:
        """The source file, and all that it includes."""
        assert isinstance(self.source, Path)
        folders = (self.source.parent, self.source.parent.with_name("common"), self.prelude.parent)
        found = {self.source.name: self.source}
        unread = list(found.values())
        while unread:
            for name in _INCLUDE.findall(unread.pop(0).read_text(encoding="utf-8")):
                # A name that is in no folder is generated, or is for the compiler to report.
                path = next((each / name for each in folders if (each / name).exists()), None)
                if path and name not in found:
                    found[name] = path
                    unread.append(path)
        return list(found.values())

    def write(self, contract: Contract, options: Mapping[str, int]) -> Source:
        if isinstance(self.source, Path):
            files = read_files(*self.files())
            standalone = {self.name + self.source.suffix: inlined(self.source.name, dict(files))}
            return Source(files, standalone, files)
        asm = self.builder(contract, options)
        own = {name: options[name] for name in self.source.__kwdefaults__ or () if name in options}
        self.source(asm, contract.n_bytes, **own)
        listing, marked = asm.function(self.name, self.source)
        about = self.about or inspect.getdoc(inspect.getmodule(self.source)) or self.title
        header = "".join(f" * {line}".rstrip() + "\n" for line in about.splitlines())
        standalone = {f"{self.name}.S": f"/*\n{header} */\n{listing}"}
        return Source({f"{self.name}.s": marked}, standalone, asm.generator_texts())


def read_files(*paths: Path) -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


def inlined(name: str, unused: dict[str, str]) -> str:
    """A file's text, with each file that it includes set in place once."""
    return _INCLUDE.sub(lambda match: inlined(match[1], unused), unused.pop(name, ""))
