"""Where the numbers of a figure came from."""

import importlib.metadata
import re
from collections.abc import Sequence
from functools import cache

from avrkit.host import toolchain
from avrkit.machine.chip import Chip

_COUNTING = (
    "cycles run from the first instruction through ret, with saving and restoring registers and "
    "without the caller's call; body is cycles less that entry and exit code"
)


def provenance(chips: Sequence[Chip]) -> dict[str, str]:
    simulated = f"{', '.join(chip.label for chip in chips)}, simulated by simavr"
    return {"chip": simulated, "counting": _COUNTING, "tools": _tools()}


@cache
def _tools() -> str:
    config = toolchain.simavr().headers / "sim_core_config.h"
    text = config.read_text(encoding="utf-8", errors="replace") if config.exists() else ""
    stated = re.search(r'CONFIG_SIMAVR_VERSION\s+"([^"]+)"', text)
    simavr = stated[1] if stated else "of an unstated version"
    ours = importlib.metadata.version("avrkit")
    return f"avrkit {ours}, {toolchain.avr_gcc().version()}, simavr {simavr}"
