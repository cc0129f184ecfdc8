"""Stored operands that reach carries too rare to find by chance."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from avrkit.spec.contracts import Contract
from avrkit.spec.named_contracts import contract_parameters, make_contract, takes_any_field


@dataclass(frozen=True)
class HardVector:
    contract: str
    bits: int
    parameters: dict[str, int]
    operands: tuple[int, int]
    expected: int  # Fully reduced.
    reason: str

    def suits(self, contract: Contract) -> bool:
        if contract.bits != self.bits:
            return False
        own = make_contract(self.contract, self.bits, **self.parameters)
        is_alike = (contract.job, contract.shift) == (own.job, own.shift)
        return contract == own or (takes_any_field(contract.name) and is_alike)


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
