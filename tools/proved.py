"""Reading data/proved.json, the one list of the kernels that are claimed to be proved."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import load

_GROUPS = json.loads((Path(__file__).parents[1] / "data/proved.json").read_text(encoding="utf-8"))


class Claim(NamedTuple):
    name: str
    bits: int
    options: dict[str, Any]  # For `load`.

    def load(self) -> CompiledKernel:
        kernel: CompiledKernel = load(self.name, self.bits, **self.options)
        return kernel

    def __str__(self) -> str:
        return ", ".join([f"{self.name} at {self.bits} bits", *_settings(self.options)])


def claims() -> list[Claim]:
    return [
        Claim(name, bits, group.get("with", {}))
        for group in _GROUPS
        for name in group["kernels"]
        for bits in group["bits"]
    ]


def rows() -> Iterator[Sequence[object]]:
    """The table of docs/proofs.md."""
    yield "kernels", "bits", "with"
    for group in _GROUPS:
        names = (f"`{name}`" for name in group["kernels"])
        cells = names, map(str, group["bits"]), _settings(group.get("with", {}))
        yield [", ".join(cell) for cell in cells]


def _settings(options: dict[str, Any]) -> list[str]:
    return [f"{name} {value}" for name, value in options.items()]
