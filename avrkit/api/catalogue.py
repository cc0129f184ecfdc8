"""Finding the catalogue's kernels by name."""

import importlib
from functools import cache

from avrkit.errors import unknown
from avrkit.targets.avr.kernel import Kernel


@cache
def entries() -> dict[str, Kernel]:
    # The top-level kernels/ folder is installed as avrkit.kernels, which static tools cannot see.
    return {kernel.name: kernel for kernel in importlib.import_module("avrkit.kernels").KERNELS}


def find(name: str) -> Kernel:
    if not isinstance(name, str) or name not in entries():
        raise unknown("kernel", name, entries())
    return entries()[name]
