"""What the prover says when it does not say "proved"."""

import pytest
from support import SMALL_MUL, case, load

import avrkit


def test_a_refutation_really_fails():
    broken = avrkit.build(SMALL_MUL.replace("adc r25, r27 ; first", ""), "mul", 16)
    proof = broken.prove()
    assert (proof.status, bool(proof)) == ("refuted", False)
    assert not broken.run(*proof.operands).correct
    assert hex(proof.operands[0]) in str(proof)


def test_a_branch_on_the_operands_is_named():
    source = SMALL_MUL.replace("clr r1\n", "tst r25\nbreq 1f\nnop\n1: clr r1\n")
    proof = avrkit.build(source, "mul", 16).prove()
    assert proof.status == "unknown"
    assert "`breq 1f`" in proof.obligation
    assert ":26" in proof.obligation


@pytest.mark.parametrize("name", [case("opf_ladder", is_quick=False), "opf_inv"])
def test_other_contracts_are_sent_to_check(name):
    proof = load(name, 160).prove()
    assert proof.status == "unknown"
    assert "`check`" in proof.obligation
    assert "found no failure" not in str(proof)


def test_time_can_run_out():
    proof = load("karatsuba", 192).prove(seconds=0.001)
    assert proof.status == "unknown"
    assert "Allow more seconds" in proof.obligation


@pytest.mark.parametrize("seconds", [0, -1, "60", float("nan")])
def test_bad_seconds(seconds):
    with pytest.raises(avrkit.InputError, match="above 0"):
        load("karatsuba", 48).prove(seconds=seconds)
