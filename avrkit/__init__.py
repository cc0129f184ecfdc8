"""Big-number and modular multiplication on 8-bit AVR: compiled, run on simavr, and drawn.

    run = avrkit.load("karatsuba", bits=192).run(a, b)
    run.result, run.cycles
    avrkit.rhombus(run)

`__init__.pyi` lists the public names. Of the modules inside, only `builder` is public.
"""

import importlib
import re
import sys
from pathlib import Path

# The module of each public name. It is imported on the name's first use, because `./run` loads
# this package before its dependencies exist.
_STUB = Path(__file__).with_suffix(".pyi").read_text(encoding="utf-8")
_MODULES = {name: module for module, name in re.findall(r"from (\S+) import \(?\s*(\w+)", _STUB)}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'avrkit' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: object) -> None:
    """Add the `%%avr` and `%%msp430` magics. Importing avrkit in a notebook does so too."""
    importlib.import_module("avrkit.course.magic").register(shell)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
