"""`Kernel`: one entry of the catalogue, and the source that it gives at one size."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from avrkit.arith.contracts import Contract, make_contract
from avrkit.arith.numbers import Number, read_number
from avrkit.asm.builder import Asm
from avrkit.errors import InputError

PRELUDE = Path(__file__).with_name("avrkit.inc")
_INCLUDE = re.compile(r'^#include "(.+)"\n', re.MULTILINE)


@dataclass(frozen=True)
class Source:
    files: dict[str, str]  # What is built, by file name.
    listing: str  # The same code as one assembly file that stands alone, for people.


@dataclass(frozen=True)
class Kernel:
    """`source` is a generator, called with the builder and the size in bytes, or a `.S` file."""

    name: str
    title: str
    reference: str
    contract: str
    sizes: Sequence[int]
    source: Callable[[Asm, int], None] | Path
    includes: tuple[Path, ...] = ()

    @property
    def is_rolled(self) -> bool:
        """Whether one routine serves every size, taking the size as an argument."""
        return isinstance(self.source, Path)

    @property
    def sizes_text(self) -> str:
        if isinstance(self.sizes, range):
            return f"{self.sizes[0]} to {self.sizes[-1]} in steps of {self.sizes.step}"
        return ", ".join(map(str, self.sizes))

    def contract_at(self, bits: Number, **parameters: Number) -> Contract:
        try:
            size = read_number(bits, "bits", 32)
        except InputError:
            size = None
        if size is None or size not in self.sizes:
            lacks = "that size" if size is None else f"a {size}-bit version"
            raise InputError(
                f"{self.name} does not have {lacks}. Choose bits from: {self.sizes_text}."
            )
        return make_contract(self.contract, size, **parameters)

    def write(self, contract: Contract) -> Source:
        if isinstance(self.source, Path):
            paths = (self.source, *self.includes, PRELUDE)
            files = {path.name: path.read_text(encoding="utf-8") for path in paths}
            return Source(files, _inlined(self.source.name, dict(files)))
        asm = Asm(contract)
        self.source(asm, contract.n_bytes)
        listing, marked = asm.function(self.name, self.source)
        about = inspect.getdoc(inspect.getmodule(self.source)) or self.title
        header = "".join(f" * {line}".rstrip() + "\n" for line in about.splitlines())
        return Source({f"{self.name}.s": marked}, f"/*\n{header} */\n{listing}")


def _inlined(name: str, unused: dict[str, str]) -> str:
    """A file's text, with each file that it includes set in place once."""
    return _INCLUDE.sub(lambda match: _inlined(match[1], unused), unused.pop(name, ""))
