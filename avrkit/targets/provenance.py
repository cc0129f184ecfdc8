"""Where the numbers of a figure came from."""

import importlib.metadata
from collections.abc import Sequence
from functools import cache

from avrkit.machine.chip import Chip
from avrkit.targets.chips import target_of

_COUNTING = (
    "cycles run from the first instruction through ret, with saving and restoring registers and "
    "without the caller's call; body is cycles less that entry and exit code"
)


def provenance(chips: Sequence[Chip]) -> dict[str, str]:
    simulated = "; ".join(
        f"{', '.join(chip.label for chip in chips if chip.simulator == each)}, simulated by {each}"
        for each in dict.fromkeys(chip.simulator for chip in chips)
    )
    tools = [f"avrkit {importlib.metadata.version('avrkit')}"]
    tools += dict.fromkeys(tool for chip in chips for tool in _tools(chip))
    return {"chip": simulated, "counting": _COUNTING, "tools": ", ".join(tools)}


@cache
def _tools(chip: Chip) -> list[str]:
    return target_of(chip).tool_versions()
