"""Kernels whose branches depend on their operands."""

import json
from collections import Counter
from functools import cache
from itertools import islice
from random import Random

import pytest
from branching_karatsuba import MANNERS, branching_karatsuba
from mutation import carry_mutants
from support import SMALL_MUL, assemble, case, edited, is_ever_wrong, load

import avrkit
from avrkit.cli.main import main
from avrkit.spec.inputs.general import uniform
from avrkit.targets.avr.check.editing import with_word
from avrkit.targets.avr.instructions import Effect
from avrkit.verify.check.proving import Prover, try_proof
from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.core import paths
from avrkit.verify.proof.lemmas import Lemma

RIPPLED = SMALL_MUL.replace("adc r25, r27", "brcc 1f $ inc r25 $ 1:")
BYTES = {"a": "r16", "b": "r17", "z": "r19:r18"}
SHIFT_AND_ADD = """\
clr r19 $ ldi r20, 8 $ mov r18, r17 $ lsr r18
1: brcc 2f $ add r19, r16
2: ror r19 $ ror r18 $ dec r20 $ brne 1b $ ret"""

# r26:r19:r18 := a + b, from which p = 0xfff1 is then to be taken, up to twice.
SUM = "add r18, r16 $ adc r19, r17 $ clr r26 $ adc r26, r1"
LESS_P = "subi r18, 0xf1 $ sbci r19, 0xff $ sbci r26, 0"
REDUCTIONS = {
    "on a carry": "cpse r26, r1 $ rjmp 1f $ rjmp 9f $ 1: subi r18, 0xf1 $ sbci r19, 0xff\n"
    "brcs 9f $ subi r18, 0xf1 $ sbci r19, 0xff",
    "with returns of their own": f"tst r26 $ brne 1f $ ret $ 1: {LESS_P}\n"
    f"tst r26 $ brne 1f $ ret $ 1: {LESS_P}",
    "after comparing": 2
    * f"ldi r27, 0xff $ cpi r18, 0xf1 $ cpc r19, r27 $ cpc r26, r1 $ brlo 9f $ {LESS_P}\n",
    "and adding back": 2
    * f"{LESS_P} $ brcc 1f $ subi r18, 0x0f $ sbci r19, 0 $ sbci r26, 0xff $ 1:\n",
    "byte by byte": "tst r26 $ brne 1f $ cpi r19, 0xff $ brlo 9f $ cpi r18, 0xf1 $ brlo 9f\n"
    f"1: {LESS_P} $ tst r26 $ breq 9f $ {LESS_P}",
}


def built(source, contract="mul", bits=16, **options):
    return avrkit.build(source + "\n", contract, bits, **options).internals.routine


def modular_sum(reduction):
    at = {"a": "r17:r16", "b": "r19:r18", "z": "r19:r18"}
    return built(f"{SUM}\n{reduction}\n9: ret", "field_add", at=at, modulus=0xFFF1)


@cache
def karatsuba(bits, manner, levels=2):
    return avrkit.build(branching_karatsuba(bits, manner, levels), "mul", bits)


def proof_of(routine, like=None):
    """Guided by a few uniform operands alone, which miss every rare path."""
    samples = list(islice(uniform(routine.contract), 48))
    calls = [(like or routine).call(each) for each in samples]
    return Prover(routine, calls, samples, Budget(400_000)).of_any_paths()


@pytest.mark.parametrize(
    ("bits", "manner"),
    [(32, "balanced"), *(case(192, manner, is_quick=False) for manner in MANNERS)],
)
def test_karatsuba_is_proved(bits, manner):
    proof = karatsuba(bits, manner).prove(variable_time=True)
    assert proof.status == "proved", proof.obligation
    assert proof.branches >= 12
    assert "z = a * b, in variable time" in str(proof)
    assert "not claimed" in str(proof)
    assert "one path for all" not in str(proof)


@pytest.mark.parametrize("manner", MANNERS)
def test_each_manner_is_joined(manner):
    proof = proof_of(karatsuba(48, manner, 1).internals.routine)
    assert (proof.obligation, proof.paths) == (None, 1)


@pytest.mark.parametrize("manner", REDUCTIONS)
def test_a_final_subtraction(manner):
    assert proof_of(modular_sum(REDUCTIONS[manner])).obligation is None


def test_a_second_subtraction_is_needed_however_seldom():
    broken = modular_sum(f"tst r26 $ breq 9f $ {LESS_P}")
    assert all(broken.call(each).is_right for each in islice(uniform(broken.contract), 48))
    assert not broken.call((0xFFFF, 0xFFFF)).is_right
    assert not proof_of(broken)


@pytest.mark.parametrize(
    ("source", "paths"),
    [
        (RIPPLED, 1),
        (edited("adc r25, r27 ; second", "rol r27 $ sbrc r27, 0 $ inc r25"), 1),
        # It tests the XOR of two saved carries, of which the second is clear.
        (
            edited(
                "adc r25, r27 ; second",
                "in r26, 0x3f $ clc $ in r27, 0x3f $ eor r26, r27 $ sbrc r26, 0 $ inc r25",
            ),
            1,
        ),
        # It finds its carry by comparing, as C does.
        (
            edited("adc r25, r27 ; second", "brcc 1f $ inc r25 $ 1:").replace(
                "add r19, r0\nadc r24, r1\nbrcc",
                "add r19, r0 $ adc r24, r1 $ cp r19, r0 $ cpc r24, r1 $ brcc",
            ),
            1,
        ),
        # It leaves out a product with zero.
        (edited("mul r23, r20", "tst r23 $ breq 1f $ mul r23, r20", "; first", "$ 1:"), 2),
        # It exchanges its pointers, so that each path has addresses of its own.
        (
            "movw r30, r22 $ ld r0, Z $ lsr r0 $ brcc 1f $ movw r22, r20 $ movw r20, r30 $ 1:\n"
            + SMALL_MUL,
            2,
        ),
    ],
)
def test_other_branches(source, paths):
    proof = proof_of(assemble(source))
    assert (proof.obligation, proof.paths, proof.is_constant_time) == (None, paths, False)


def test_a_shortcut_for_zero():
    shortcut = "cp r22, r1 $ cpc r23, r1 $ brne 1f $ " + "st Z+, r1 $ " * 4 + "ret $ 1:"
    source = edited("mul r22, r20", f"{shortcut} mul r22, r20")
    assert proof_of(assemble(source))
    assert not proof_of(assemble(source.replace("cpc r23, r1", "nop")), like=assemble(source))


def test_a_branch_in_a_loop_of_fixed_length():
    assert proof_of(built(SHIFT_AND_ADD, bits=8, at=BYTES)).branches == 8


def test_an_arm_that_no_run_takes_may_do_anything():
    proof = proof_of(assemble(edited("; second", "$ brcc 1f $ st X, r0 $ 1:")))
    assert (proof.lemmas[Lemma.ONE_WAY], proof.is_constant_time) == (1, True)


@pytest.mark.parametrize(
    "fault",
    [
        "inc r18",
        "clr r2",
        "cli",
        "push r0",
        "st X, r0",
        "ret",
        case("2: rjmp 2b", is_quick=False),
        "sbrc r20, 3 $ inc r25",
        "std Z+4, r0",
    ],
)
def test_a_fault_on_one_rare_path(fault):
    def with_arm(arm):
        rare = f"cpi r22, 0x5a $ brne 1f $ cpi r23, 0xc3 $ brne 1f $ {arm} $ 1:"
        return assemble(edited("; second", f"$ {rare}"))

    assert proof_of(with_arm("nop"))
    assert not proof_of(with_arm(fault))


def branch_mutants(routine):
    """Each branch or skip is reversed, and then removed."""
    program = routine.program
    for pc in program.code:
        effect = (instruction := program.instruction(pc)) and instruction.op.effect
        if effect in (Effect.BRANCH, Effect.SKIP):
            sense = 0x400 if effect is Effect.BRANCH else 0x200
            yield from (with_word(routine, pc, w) for w in (int(program.words[pc]) ^ sense, 0))


@pytest.mark.parametrize(
    ("bits", "manner", "count"),
    [(16, "balanced", 6), *(case(48, manner, 30, is_quick=False) for manner in MANNERS)],
)
def test_no_wrong_mutant_is_proved(bits, manner, count):
    routine = karatsuba(bits, manner, 1).internals.routine
    mutants = [*branch_mutants(routine), *(mutant for _, mutant in carry_mutants(routine))]
    chosen = Random(0).sample(mutants, min(count, len(mutants)))
    outcomes = Counter((bool(proof_of(m, like=routine)), is_ever_wrong(m, 100)) for m in chosen)
    assert outcomes[True, True] == 0
    assert outcomes[False, True] > 0.6 * len(chosen)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (
            "clr r18 $ clr r19 $ 1: subi r17, 1 $ brcs 2f $ add r18, r16 $ adc r19, r1 $ rjmp 1b\n"
            "2: ret",
            "at cell:1, the number of times that a loop runs may depend",
        ),
        (
            "mov r30, r16 $ andi r30, 1 $ clr r31 $ lpm $ mul r16, r17 $ movw r18, r0 $ ret",
            "`lpm` at cell:1, the address may differ from run to run",
        ),
    ],
)
def test_what_cannot_be_followed_is_named(source, reason):
    routine = built(source, bits=8, at=BYTES)
    assert reason in try_proof(routine, routine.call((3, 5)), Budget(2000), True).obligation


def test_the_paths_are_limited(monkeypatch):
    routine = modular_sum(REDUCTIONS["after comparing"])
    monkeypatch.setattr(paths, "MOST_PATHS", 2)
    assert "more than 2 paths" in proof_of(routine).obligation


@pytest.mark.parametrize("chip", ["atmega328p", "atmega2560"])
def test_calls_on_other_chips(chip):
    source = "call 1f $ ret $ 1: " + SMALL_MUL
    assert proof_of(built(source, chip=chip)).is_constant_time
    # It drops its return address, and so returns for its caller.
    source = "call 1f $ break $ 1: pop r0 $ pop r0 $ {}\n" + SMALL_MUL
    right, wrong = ("pop r0", "nop") if chip == "atmega2560" else ("nop", "pop r0")
    routine = built(source.format(right), chip=chip)
    assert proof_of(routine)
    assert not proof_of(built(source.format(wrong), chip=chip), like=routine)


def test_operands_at_fixed_addresses():
    source = (
        f"lds r16, x $ lds r17, y $ call 3f $ sts w, r18 $ sts w+1, r19 $ ret\n3: {SHIFT_AND_ADD}"
    )
    cells = "\n.lcomm x, 1\n.lcomm y, 1\n.lcomm w, 2"
    assert proof_of(built(source + cells, bits=8, at={"a": "x", "b": "y", "z": "w"}))


def test_a_constant_time_kernel_is_simply_proved():
    kernel = load("product_scanning", 16)
    assert str(kernel.prove(variable_time=True)) == str(kernel.prove())


def test_the_command(tmp_path, capsys):
    def prove(source, *options):
        (path := tmp_path / "k.S").write_text(source)
        status = main(["prove", str(path), "--as", "mul", "--bits", "16", "--json", *options])
        return status, json.loads(capsys.readouterr().out)

    status, plain = prove(RIPPLED)
    assert status == 3
    assert "--variable-time" in plain["obligation"]
    status, proved = prove(RIPPLED, "--variable-time")
    assert (status, proved["constant_time"], proved["branches"], proved["paths"]) == (
        0,
        False,
        2,
        1,
    )


def test_a_wrong_kernel_is_still_refuted():
    broken = avrkit.build(RIPPLED.replace("inc r25", "nop", 1), "mul", 16)
    assert not broken.run(*broken.prove(variable_time=True).operands).correct


def test_the_option_is_true_or_false():
    with pytest.raises(avrkit.InputError, match="True or False"):
        load("product_scanning", 16).prove(variable_time="no")
