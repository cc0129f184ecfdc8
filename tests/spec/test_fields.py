"""Each named contract is an operation over a field, and agrees with arithmetic in that field."""

import operator
from random import Random

import pytest

from avrkit.spec.contracts import Operation
from avrkit.spec.named_contracts import (
    contract_parameters,
    default_bits,
    field_contract,
    make_contract,
    number_contracts,
)

ON_ELEMENTS = {
    Operation.MULTIPLY: operator.mul,
    Operation.SQUARE: operator.mul,
    Operation.ADD: operator.add,
    Operation.SUBTRACT: operator.sub,
}
NEEDED = {"modulus": "2^130 - 5", "shift": 40}
CONTRACTS = [
    make_contract(name, default_bits(name, {}), **(NEEDED if name.startswith("field_") else {}))
    for name in number_contracts()
]
OVER_FIELDS = [each for each in CONTRACTS if each.field]


@pytest.mark.parametrize(
    "contract", [c for c in OVER_FIELDS if c.operation in ON_ELEMENTS], ids=lambda c: c.name
)
def test_operands_in_the_fields_form_give_a_result_in_that_form(contract):
    field, random = contract.field, Random(0)

    def stored(x):
        return (x << field.shift) % field.modulus

    plain = [random.getrandbits(8 * each.n_bytes) for each in contract.operands]
    operands = [stored(x) if x >> 16 else x for x in plain]  # A 16-bit b is a plain integer.
    wanted = ON_ELEMENTS[contract.operation](plain[0], plain[-1])
    assert contract.expected(operands) == stored(wanted)


@pytest.mark.parametrize("contract", OVER_FIELDS, ids=lambda c: c.name)
def test_a_fields_parameters_give_the_same_contract_again(contract):
    parameters = contract.field.parameters
    assert tuple(parameters) == contract_parameters(contract.name)
    assert {contract} == {make_contract(contract.name, contract.bits, **parameters)}


def test_the_kernels_under_a_curve_work_in_its_field():
    ladder = make_contract("ladder_scalar_mul", 160, u=65356)
    assert field_contract("opf_mul", ladder) == make_contract("opf_mul", 160, u=65356)
    assert field_contract("opf_mul", ladder).field == ladder.field
    assert field_contract("mul", make_contract("scalar_mul", 192)).field is None
