"""Printing a report for people, or as JSON."""

import json
from argparse import Namespace
from collections.abc import Mapping, Sequence


def report(arguments: Namespace, facts: Mapping[str, object], text: str) -> None:
    """The JSON names the chip, unless that is the default."""
    if (chip := (getattr(arguments, "chip", None) or "").lower()) not in ("", "atmega128"):
        facts = {"chip": chip, **facts}
    print(json.dumps(facts, indent=2) if arguments.json else text)


def table(rows: Sequence[Mapping[str, object]]) -> str:
    """Aligned columns under their names, with numbers to the right."""
    columns = []
    for name, first in rows[0].items():
        cells = [name, *(str(row[name]) for row in rows)]
        justify = str.rjust if isinstance(first, int) else str.ljust
        columns.append([justify(cell, max(map(len, cells))) for cell in cells])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
