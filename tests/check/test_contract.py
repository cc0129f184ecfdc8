"""Each part of the contract test must reject a kernel that breaks just that part."""

from itertools import islice

import pytest
from support import SMALL_MUL, altered, assemble, load

from avrkit.arith.inputs import uniform
from avrkit.check.contract import contract_breaches, placements, wrong_results
from avrkit.machine.build import build
from avrkit.machine.routine import Routine


def test_a_right_kernel_passes():
    assert list(contract_breaches(assemble(SMALL_MUL), 200)) == []


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("adc r25, r27 ; second", "", "Wrong result 0x"),
        ("clr r27", "", "Wrong result"),
        ("clr r1\n", "", "r1 must be zero on return, but `mul r22, r21` at k.S:17"),
        (
            "clr r1\n",
            "clr r1\nldi r17, 7\n",
            "r17 belongs to the caller, but `ldi r17, 7` at k.S:26",
        ),
        ("clr r1\n", "clr r1\nadiw r28, 1\n", "r28 belongs to the caller"),
        ("clr r1\n", "clr r1\ncli\n", "returns with interrupts off"),
        ("clr r1\n", "clr r1\nin r0, 0x3e\nout 0x3e, r0\n", "k.S:27 sets half of SP"),
        (
            "adc r25, r27 ; first",
            "brcc 1f\ninc r25\n1:",
            "k.S:16: the path of `brcc .+2` depends on a and b",
        ),
    ],
)
def test_a_broken_kernel_is_rejected(old, new, complaint):
    assert any(complaint in breach for breach in contract_breaches(altered(old, new), 200))


def test_a_kernel_that_needs_aligned_buffers_is_rejected():
    # Wrong, yet within bounds, only when a's two bytes lie in different pages.
    routine = altered("ldd r23, Z+1", "ldd r23, Z+1\ncpi r30, 0xff\nbrne 1f\nld r23, Z\n1:")
    (breach,) = contract_breaches(routine, 200)
    assert breach.startswith("Wrong result with")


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
    assert any(wrong_results(broken, 1000))
