"""The circuits by their names."""

import importlib
from functools import cache

from avrkit.errors import unknown
from avrkit.targets.fpga.design import Circuit


@cache
def circuits() -> dict[str, Circuit]:
    # The top-level kernels/ folder is installed as avrkit.kernels, which static tools cannot see.
    return {each.name: each for each in importlib.import_module("avrkit.kernels.fpga").CIRCUITS}


def find_circuit(name: object) -> Circuit:
    if not isinstance(name, str) or name not in circuits():
        raise unknown("circuit", name, circuits())
    return circuits()[name]
