"""Where a figure's numbers came from."""

import importlib.metadata
import re
from collections.abc import Mapping
from functools import cache

from avrkit.host import toolchain

_CHIP = "ATmega128, simulated by simavr"
_COUNTING = (
    "cycles run from the first instruction through ret, with saving and restoring registers and "
    "without the caller's call; body is cycles less that entry and exit code"
)


def provenance(facts: Mapping[str, str]) -> dict[str, str]:
    return {**facts, "chip": _CHIP, "counting": _COUNTING, "tools": _tools()}


@cache
def _tools() -> str:
    config = toolchain.simavr().headers / "sim_core_config.h"
    text = config.read_text(encoding="utf-8", errors="replace") if config.exists() else ""
    stated = re.search(r'CONFIG_SIMAVR_VERSION\s+"([^"]+)"', text)
    simavr = stated[1] if stated else "of an unstated version"
    ours = importlib.metadata.version("avrkit")
    return f"avrkit {ours}, {toolchain.avr_gcc().version()}, simavr {simavr}"
