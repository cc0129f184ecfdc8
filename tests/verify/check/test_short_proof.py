"""The proof within the check, and the tests that follow when it gets stuck."""

import time

import pytest
from mutation import carry_mutants, is_caught
from support import SMALL_MUL, failed, load

import avrkit
from avrkit.verify.check import trials
from avrkit.verify.check.proving import try_proof
from avrkit.verify.check.verdicts import examine
from avrkit.verify.proof.budget import Budget


def short_chains(n, reach, is_backwards=False):
    """Schoolbook in registers, top row first, in which no carry goes past `reach` bytes."""
    a, b, z = ([f"r{start + i}" for i in range(2 * n)] for start in (2, 2 + n, 2 + 2 * n))
    lines = ['#include "avrkit.inc"', "push_all CALLEE_SAVED"]
    for pointer, registers in ((22, a), (20, b)):
        lines += [f"movw r30, r{pointer}", *(f"ld {x}, Z+" for x in registers[:n])]
    lines += ["movw r30, r24", "clr r26", *(f"clr {x}" for x in z)]
    for i in reversed(range(n)):
        for j in range(n)[:: -1 if is_backwards else 1]:
            low, high, *rest = z[i + j :][:reach]
            lines += [f"mul {a[i]}, {b[j]}", f"add {low}, r0", f"adc {high}, r1"]
            lines += (f"adc {x}, r26" for x in rest)
    lines += [*(f"st Z+, {x}" for x in z), "pop_all CALLEE_SAVED", "clr r1", "ret"]
    return "\n".join(lines)


def test_a_right_kernel_is_proved_by_its_check():
    report = avrkit.build(SMALL_MUL, "mul", 16).check()
    assert "and proved for all" in str(report)


@pytest.mark.parametrize(
    ("n", "reach", "is_backwards"), [(6, 9, False), (6, 9, True), (5, 9, False)]
)
@pytest.mark.parametrize("seed", [0, 581204417])
def test_a_carry_that_stops_only_after_more_bytes_than_an_operand_has(n, reach, is_backwards, seed):
    kernel = avrkit.build(short_chains(n, reach, is_backwards), "mul", 8 * n)
    assert failed(kernel.check(seed=seed, raises=False)) == {"result"}


def test_a_stuck_proof_brings_the_tests_that_find_the_fault(monkeypatch):
    """Without its stored operands, the check's own tests miss the end of this second fold."""
    monkeypatch.setattr(trials, "hard_vectors", tuple)
    mutants = [mutant for _, mutant in carry_mutants(load("p192_reduce", 192).internals.routine)]
    missed = next(mutant for mutant in reversed(mutants) if not is_caught(mutant))
    findings = examine(missed)
    assert findings.proof.doubts_result
    assert "The first wrong byte" in " ".join(findings.problems["result"])


def test_a_proof_that_is_too_long_costs_nothing():
    findings = examine(load("karatsuba", 192).internals.routine, effort=0.3)
    assert not findings.proof
    assert not any(findings.problems.values())


def test_the_proof_is_bounded_by_work_and_not_by_the_clock(monkeypatch):
    call, whole = load("karatsuba", 48).internals.sample, Budget()
    assert try_proof(call.routine, call, whole).obligation is None
    hours = iter(range(0, 10**12, 3600))
    monkeypatch.setattr(time, "monotonic", lambda: next(hours))
    assert try_proof(call.routine, call, Budget(whole.spent)).obligation is None
    assert try_proof(call.routine, call, Budget(whole.spent - 1)).obligation
    assert examine(call.routine).proof
