"""The calls that the check makes."""

from itertools import islice

from support import SMALL_MUL, assemble, is_ever_wrong, load

from avrkit.arith.inputs import uniform
from avrkit.check.trials import placements
from avrkit.machine.build import build
from avrkit.machine.routine import Routine


def test_placements_reach_both_ends_of_ram_and_share_operands():
    tried = list(islice(placements(assemble(SMALL_MUL)), 40))
    assert min(min(row.values()) for row in tried) == 0x100
    assert (
        max(row[name] + size for row in tried for name, size in (("z", 4), ("a", 2), ("b", 2)))
        == 0x1100
    )
    assert any(row["a"] == row["b"] for row in tried)


def test_a_short_carry_chain_passes_uniform_inputs_but_not_ours():
    kernel = load("karatsuba", 192)
    contract = kernel._routine.contract
    lines = kernel.assembly.splitlines()
    del lines[max(n for n, line in enumerate(lines) if line.split()[:1] == ["adc"])]
    broken = Routine(build({"k.S": "\n".join(lines) + "\n"}), kernel.name, contract)
    assert all(contract.accepts(x, broken.call(x).result) for x in islice(uniform(contract), 1000))
    assert is_ever_wrong(broken, 1000)
