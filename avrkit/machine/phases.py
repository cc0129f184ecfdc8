"""Phases travel through the toolchain as symbols: `phase.7.L.row_3` starts "row 3" within "L".

The number makes each symbol unique, and orders those at one address. `avrkit.inc` has the macro
that makes the same symbols in assembly files.
"""

import re


def phase_symbol(serial: int, path: tuple[str, ...]) -> str:
    return ".".join(("phase", str(serial), *path)).replace(" ", "_")


def read_phase_symbol(symbol: str) -> tuple[int, tuple[str, ...]] | None:
    """The serial number and path in a phase's symbol, or None for any other symbol."""
    if match := re.fullmatch(r"phase\.(\d+)((?:\.\w+)*)", symbol):
        return int(match[1]), tuple(match[2].replace("_", " ").split(".")[1:])
    return None
