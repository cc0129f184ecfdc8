"""Big-number and modular multiplication on 8-bit AVR: compiled, run on simavr, and drawn.

    run = avrkit.load("karatsuba", bits=192).run(a, b)
    run.result, run.cycles
    avrkit.rhombus(run)

The names in `__all__` are the public interface. The subpackages are internal.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from avrkit.errors import AvrkitError, BuildError, CheckFailed, InputError, KernelFault, SetupError

if TYPE_CHECKING:
    from avrkit.api.excerpt import excerpt
    from avrkit.api.experiments import look_ahead_ratios, reproduce, sweep
    from avrkit.api.figures.of_long_runs import leakage, profile
    from avrkit.api.figures.of_runs import (
        carry_ripple,
        cycle_breakdown,
        fold_diagram,
        memory_traffic,
        register_usage,
        rhombus,
        waterfall,
    )
    from avrkit.api.figures.of_tables import (
        cycles_against_flash,
        published_beside_measured,
        size_sweep,
    )
    from avrkit.api.load import explore, load, sizes
    from avrkit.api.measurements import compare
    from avrkit.api.own import build
    from avrkit.api.schedule import schedule
    from avrkit.api.snippet import snippet
    from avrkit.course.exercise import exercise
    from avrkit.show.widgets.vary import vary
    from avrkit.spec.forms import from_montgomery, from_rsr, to_montgomery, to_rsr
    from avrkit.spec.look_ahead import look_ahead_model
    from avrkit.spec.primes import find_opf_u

__all__ = [
    "AvrkitError",
    "BuildError",
    "CheckFailed",
    "InputError",
    "KernelFault",
    "SetupError",
    "build",
    "carry_ripple",
    "compare",
    "cycle_breakdown",
    "cycles_against_flash",
    "excerpt",
    "exercise",
    "explore",
    "find_opf_u",
    "fold_diagram",
    "from_montgomery",
    "from_rsr",
    "leakage",
    "load",
    "look_ahead_model",
    "look_ahead_ratios",
    "memory_traffic",
    "profile",
    "published_beside_measured",
    "register_usage",
    "reproduce",
    "rhombus",
    "schedule",
    "size_sweep",
    "sizes",
    "snippet",
    "sweep",
    "to_montgomery",
    "to_rsr",
    "vary",
    "waterfall",
]

# Imported on first use, because `./run` loads this package before its dependencies exist.
_HOMES = (
    "spec.forms",
    "spec.look_ahead",
    "spec.primes",
    "api.load",
    "api.excerpt",
    "api.own",
    "api.schedule",
    "api.snippet",
    "api.measurements",
    "api.experiments",
    "api.figures.of_tables",
    "api.figures.of_long_runs",
    "api.figures.of_runs",
    "course.exercise",
    "show.widgets.vary",
)


def load_ipython_extension(shell: object) -> None:
    """Add the `%%avr` magic. Importing avrkit in a notebook does so too."""
    importlib.import_module("avrkit.course.magic").register(shell)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            if found := getattr(importlib.import_module(f"avrkit.{home}"), name, None):
                return found
        raise AttributeError(f"module 'avrkit' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
