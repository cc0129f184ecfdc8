"""Stored operands that reach carries too rare to find by chance."""

import json
from dataclasses import dataclass
from importlib.resources import files


@dataclass(frozen=True)
class HardVector:
    contract: str
    bits: int
    parameters: dict[str, int]
    operands: tuple[int, int]
    expected: int  # Fully reduced.
    reason: str


def hard_vectors() -> list[HardVector]:
    stored = json.loads(files("avrkit.data").joinpath("hard_vectors.json").read_bytes())
    return [
        HardVector(
            contract,
            row["bits"],
            {"u": int(row["u"], 16)} if "u" in row else {},
            (int(row["a"], 16), int(row["b"], 16)),
            int(row["expected"], 16),
            row["reason"],
        )
        for contract, rows in stored.items()
        for row in rows
    ]
