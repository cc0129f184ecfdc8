"""The checker, measured: every mutant is either caught, or proved to be right after all."""

import pytest
from mutation import carry_mutants, is_caught
from support import case, load

from avrkit.verify.check.verdicts import prove


@pytest.mark.parametrize(
    "name",
    ["p192_rsr_mul", *(case(name, is_quick=False) for name in ("product_scanning", "karatsuba"))],
)
def test_no_carry_can_go_unnoticed(name):
    routine = load(name, 192).internals.routine
    mutants = [mutant for _, mutant in carry_mutants(routine)]
    assert len(mutants) > 800
    survivors = [mutant for mutant in mutants if not is_caught(mutant)]
    assert [prove(each, 120).status for each in survivors] == ["proved"] * len(survivors)
    assert not is_caught(routine)
