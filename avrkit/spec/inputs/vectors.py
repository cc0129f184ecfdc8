"""Stored operands that reach carries too rare to find by chance."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from avrkit.spec.contracts import Contract
from avrkit.spec.named_contracts import contract_parameters, make_contract


@dataclass(frozen=True)
class HardVector:
    contract: str
    bits: int
    parameters: dict[str, int]
    operands: tuple[int, int]
    expected: int  # Fully reduced.
    reason: str

    def suits(self, contract: Contract) -> bool:
        is_alike = (contract.name, contract.bits) == (self.contract, self.bits)
        return is_alike and contract == make_contract(self.contract, self.bits, **self.parameters)


@cache
def hard_vectors() -> list[HardVector]:
    stored = json.loads(files("avrkit.data").joinpath("hard_vectors.json").read_bytes())
    return [
        HardVector(
            contract,
            row["bits"],
            {name: int(row[name], 16) for name in contract_parameters(contract)},
            (int(row["a"], 16), int(row["b"], 16)),
            int(row["expected"], 16),
            row["reason"],
        )
        for contract, rows in stored.items()
        for row in rows
    ]
