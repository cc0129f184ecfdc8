"""Where the numbers of a figure came from."""

import importlib.metadata
from collections.abc import Sequence
from functools import cache

from avrkit.machine.chip import Chip
from avrkit.targets.chips import target_of
from avrkit.targets.fpga.chips import ICE40
from avrkit.targets.fpga.synthesis_table import stored_tools

_COUNTING = (
    "cycles run from the first instruction through ret, with saving and restoring registers and "
    "without the caller's call; body is cycles less that entry and exit code"
)
_COUNTING_CLOCKS = (
    "a circuit's cycles are its clocks while busy, without writing operands in or z out"
)


def provenance(chips: Sequence[Chip]) -> dict[str, str]:
    simulated = "; ".join(
        f"{', '.join(chip.label for chip in chips if chip.simulator == each)}, simulated by {each}"
        for each in dict.fromkeys(chip.simulator for chip in chips)
    )
    tools = [f"avrkit {importlib.metadata.version('avrkit')}"]
    tools += dict.fromkeys(tool for chip in chips for tool in _tools(chip))
    counting = dict.fromkeys(_COUNTING_CLOCKS if chip is ICE40 else _COUNTING for chip in chips)
    return {"chip": simulated, "counting": "; ".join(counting), "tools": ", ".join(tools)}


@cache
def _tools(chip: Chip) -> list[str]:
    if chip is ICE40:
        amaranth = importlib.metadata.version("amaranth")
        return [f"Amaranth {amaranth}", *(f"any cells and MHz by {x}" for x in stored_tools())]
    return target_of(chip).tool_versions()
