"""Nothing wrong is proved. These tests skip the prover's own testing, to reach the proof itself."""

from collections import Counter
from itertools import islice
from random import Random

import pytest
from field_kernels import montgomery, sparse_signed
from mutation import carry_mutants
from proof_agreement import obligation
from support import SMALL_MUL, assemble, case, is_ever_wrong, load

import avrkit
from avrkit.spec.inputs.general import uniform
from avrkit.targets.avr.check.editing import with_word
from avrkit.targets.avr.decode import decode
from avrkit.targets.avr.instructions import Effect
from avrkit.verify.check.verdicts import prove
from avrkit.verify.proof.core import checker
from avrkit.verify.proof.core.facts import Facts
from avrkit.verify.proof.core.polynomial import Poly

BYTE = (0, 255)


def mutants(routine, count, seed):
    """Half lose an instruction that takes a carry. The rest have one bit of arithmetic flipped."""
    random, program = Random(seed), routine.program
    deleted = [mutant for _, mutant in carry_mutants(routine)]
    yield from (chosen := random.sample(deleted, min(count // 2, len(deleted))))
    count -= len(chosen)
    while count:
        pc = random.choice(program.code)
        word = int(program.words[pc]) ^ 1 << random.randrange(16)
        if all(x and x.op.effect is Effect.NONE for x in (program.instruction(pc), decode(word))):
            yield with_word(routine, pc, word)
            count -= 1


@pytest.mark.parametrize(
    ("name", "bits", "count"),
    [
        ("product_scanning", 32, 80),
        case("operand_scanning", 32, 60, is_quick=False),
        case("karatsuba", 32, 80, is_quick=False),
        case("mont_fips", 32, 40, is_quick=False),
        case("sqr_karatsuba", 64, 20, is_quick=False),
        ("p192_add", 192, 12),
        case("p192_add", 192, 60, is_quick=False),
        case("p192_sub", 192, 60, is_quick=False),
        case("p192_reduce", 192, 30, is_quick=False),
        case("opf_sqr_unrolled", 160, 4, is_quick=False),
    ],
)
def test_no_wrong_mutant_is_proved(name, bits, count):
    routine = load(name, bits).internals.routine
    assert obligation(routine) is None
    outcomes = Counter(
        (obligation(mutant, like=routine) is None, is_ever_wrong(mutant, 100))
        for mutant in mutants(routine, count, seed=bits)
    )
    assert outcomes[True, True] == 0
    assert outcomes[False, True] > count * 0.7


@pytest.mark.parametrize(
    ("generator", "bits", "modulus", "shift", "bugs"),
    [
        (montgomery, 32, "2^32 - 5", 32, ["no top carry", "short correction"]),
        (sparse_signed, 64, "2^64 - 2^32 + 1", 0, ["no second fold", "short second fold"]),
        case(sparse_signed, 224, "2^224 - 2^96 + 1", 0, ["no top carry"], is_quick=False),
    ],
)
def test_a_reduction_is_proved_only_without_its_bugs(generator, bits, modulus, shift, bugs):
    for bug in (None, *bugs):
        kernel = avrkit.build(generator(bug), "field_mul", bits, modulus=modulus, shift=shift)
        assert (obligation(kernel.internals.routine) is None) == (bug is None), bug


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    ("name", "modulus", "shift"),
    [
        ("field_add", "2^64 - 2^32 + 1", 0),
        ("field_sub", "2^63 - 25", 0),
        ("field_sqr", "2^72 - 2^40 - 2^33 - 977", 0),
        ("field_sqr", "2^63 - 2^58 - 907", 64),
    ],
)
def test_no_wrong_mutant_of_a_generated_field_kernel_is_proved(name, modulus, shift):
    routine = load(name, modulus=modulus, shift=shift).internals.routine
    assert obligation(routine) is None
    proved = [x for x in mutants(routine, 12, seed=0) if obligation(x, like=routine) is None]
    assert len(proved) < 4
    assert not any(is_ever_wrong(mutant, 400) for mutant in proved)


@pytest.mark.exhaustive
def test_rsr_without_its_second_fold_is_not_proved():
    broken = routine = load("p192_rsr_mul", 192).internals.routine
    for pc in routine.program.code:
        if "second fold" in routine.program.phase(pc):
            broken = with_word(broken, pc, 0)
    assert all(broken.call(x).is_right for x in islice(uniform(routine.contract), 500))
    assert "dropped carries" in obligation(broken, seconds=120)
    assert is_ever_wrong(broken, 100)
    verdict = prove(broken, 120)
    assert verdict.status == "refuted"
    assert not routine.contract.accepts(verdict.operands, broken.call(verdict.operands).result)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("clr r1\n", "", "r1 is restored"),
        ("r27", "r17", "r17 is restored"),
        ("clr r27\n", "", "error from these instructions|depends on the operands|dropped"),
        ("clr r1\n", "cli\nclr r1\n", "interrupt flag"),
        ("clr r1\n", "in r0, 0x3f\nsei\nout 0x3f, r0\nclr r1\n", "may enable interrupts"),
        ("clr r27", "mov r27, r18", "remains to show"),  # No `words` is passed at 16 bits.
        ("clr r27", "mov r27, r19", "remains to show"),
        ("st Z+, r25\n", "", "remains to show"),
        ("clr r1\n", "tst r25\nbreq .+0\nclr r1\n", "follows only one path"),
    ],
)
def test_the_rest_of_the_contract_is_proved_too(old, new, reason):
    assert obligation(assemble(SMALL_MUL)) is None
    left = obligation(assemble(SMALL_MUL.replace(old, new)))
    assert any(words in left for words in reason.split("|")), left


def test_a_false_argument_shows_nothing():
    facts = Facts()
    x, y = (Poly.variable(facts.unknown(BYTE)) for _ in range(2))
    total = facts.define(x + y, BYTE, 256, (0, 1))
    carry, byte = total.quotient, total.remainder
    steps = [(carry, total.equation)]
    for argument in (steps, checker.Cases(carry, {0: steps})):
        checker.narrow(facts, carry, argument)
        checker.clear(facts, byte, 256, argument)
        assert checker.equate(facts, Poly.variable(carry), argument) is None
    assert (facts.spans[carry], facts.spans[byte]) == ((0, 1), BYTE)
