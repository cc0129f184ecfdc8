"""The calls that the check makes."""

from itertools import islice, permutations

import pytest
from support import SMALL_MUL, assemble, is_ever_wrong, load

from avrkit.spec.inputs.factors import factored
from avrkit.spec.inputs.general import uniform
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.toolchain.build import build
from avrkit.verify.check.trials import trials


def test_callers_vary_in_every_way():
    tried = [trial.caller for trial in islice(trials(assemble(SMALL_MUL), 0), 1600)]
    rows = [caller.addresses for caller in tried if caller.addresses]
    sizes = {"z": 4, "a": 2, "b": 2}
    assert min(min(row.values()) for row in rows) == 0x100
    assert max(row[name] + size for row in rows for name, size in sizes.items()) == 0x1100
    for name, size in sizes.items():  # A page border lies before each byte, and after the last.
        assert {-row[name] % 256 for row in rows} >= set(range(size + 1))
    for first, second in permutations(sizes, 2):
        distances = {row[second] - row[first] for row in rows}
        assert {sizes[first], 256} <= distances
        assert max(distances) > 3000
    assert any(row["a"] == row["b"] for row in rows)
    assert {caller.sp_low for caller in tried} == {None, *range(256)}
    assert {caller.interrupts for caller in tried} == {True, False}


@pytest.mark.parametrize("bits", [24, 48, 192])
def test_factored_operands_give_runs_longer_than_themselves(bits):
    operands = list(islice(factored(make_contract("mul", bits)), 500))
    assert max(map(max, operands)) < 2**bits
    products = [f"{a * b:b}".rstrip("0") for a, b in operands]
    for digit in "01":
        assert any(digit * (bits * 3 // 2) in product for product in products)


def test_a_short_carry_chain_passes_uniform_inputs_but_not_ours():
    kernel = load("karatsuba", 192)
    contract = kernel.internals.contract
    lines = kernel.assembly.splitlines()
    del lines[max(n for n, line in enumerate(lines) if line.split()[:1] == ["adc"])]
    broken = AvrRoutine(build({"k.S": "\n".join(lines) + "\n"}), kernel.name, contract)
    assert all(contract.accepts(x, broken.call(x).result) for x in islice(uniform(contract), 1000))
    assert is_ever_wrong(broken, 1000)
