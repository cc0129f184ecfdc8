"""On the MSP430, users' right kernels are proved, and nothing wrong is."""

from copy import copy
from random import Random

import pytest
from proof_agreement import obligation
from small_msp430 import COLUMNS, F1611, F5529, ROWS, WIDE, assemble, own
from support import case, contract_breaches, is_ever_wrong, load

from avrkit.targets.msp430.chips import MSP430F5529

_NOP = 0x4303


def mutants(routine, count):
    """Half lose an instruction that takes a carry, if there are so many. The rest have any one bit
    flipped, which may change an operation, an operand, a constant or an address of the multiplier.
    """
    random, program = Random(count), routine.program
    pcs = routine.call((0,) * len(routine.contract.operands)).profile.pcs
    carrying = [pc for pc in pcs if "C" in program.instruction(pc).op.flags_read]
    chosen = random.sample(carrying, min(count // 2, len(carrying)))
    for k in range(count):
        words = program.words[: len(program.flash) // 2].astype("<u2")
        if k < len(chosen):
            words[chosen[k] : chosen[k] + program.instruction(chosen[k]).words] = _NOP
        else:
            words[random.randint(min(pcs), max(pcs))] ^= 1 << random.randrange(16)
        mutant = copy(routine)
        mutant.program = program.with_flash(words.tobytes())
        yield mutant


@pytest.mark.parametrize(
    ("name", "bits", "chip", "count"),
    [
        ("operand_scanning", 32, F1611, 16),
        case("product_scanning", 64, F1611, 40, is_quick=False),
        case("karatsuba", 64, F1611, 16, is_quick=False),
        case("sqr_sliding_block", 64, F1611, 30, is_quick=False),
        case("field_mul", 64, F1611, 12, is_quick=False),
        case("product_scanning", 64, F5529, 40, is_quick=False),
        case("field_sqr", 64, F5529, 20, is_quick=False),
        case("opf_sqr_unrolled", 160, F5529, 4, is_quick=False),
    ],
)
def test_no_wrong_mutant_is_proved(name, bits, chip, count):
    routine, wrong = load(name, bits, chip=chip).internals.routine, 0
    assert obligation(routine) is None
    for mutant in mutants(routine, count):
        if obligation(mutant, like=routine) is None:
            assert contract_breaches(mutant, 200) == []
        else:
            wrong += is_ever_wrong(mutant, 50)
    assert wrong > count / 2


@pytest.mark.parametrize(
    ("text", "chip"),
    [(COLUMNS, F1611), case(ROWS, F1611, is_quick=False), case(WIDE, F5529, is_quick=False)],
    ids=["columns", "rows", "wide"],
)
def test_a_students_assembly_is_proved(text, chip):
    assert own(text, chip=chip).prove().status == "proved"


def test_a_lost_carry_is_refuted():
    kernel = own(ROWS.replace("adc r15 ; third\n", ""))
    proof = kernel.prove()
    assert proof.status == "refuted"
    assert not kernel.run(*proof.operands).correct


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        (COLUMNS, "mov &SUMEXT, r15", "clr r15", "remains to show"),
        (COLUMNS, "mov @r13, &MPY\n", "", "mode may differ"),
        case(COLUMNS, "&MPY\n", "&MPYS\n", "remains to show", is_quick=False),
        case(COLUMNS, "r15", "r10", "r10 is restored", is_quick=False),
        case(COLUMNS, "ret", "dint\nret", "interrupt flag", is_quick=False),
        case(COLUMNS, "ret", "mov r15, -2(sp)\nret", "below SP", is_quick=False),
        case(COLUMNS, "6(r12)", "8(r12)", "outside z", is_quick=False),
        case(COLUMNS, "6(r12)", "5(r12)", "is odd", is_quick=False),
        (WIDE, "mov &RES0, 0(r12)", "mov &RES3, r15", "RES3 before the multiplier has it"),
    ],
    ids=lambda text: {COLUMNS: "columns", WIDE: "wide"}.get(text),
)
def test_the_rest_of_the_contract_is_proved_too(text, old, new, reason):
    right = assemble(text, MSP430F5529)
    assert obligation(right) is None
    assert reason in obligation(assemble(text.replace(old, new), MSP430F5529), like=right)
