"""What the prover makes of random MSP430 programs, against the core running the same code."""

from functools import cache
from itertools import count
from random import Random

import pytest
from proof_agreement import agrees, some_operands
from support import case

from avrkit.errors import KernelFault
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.msp430.chips import MSP430F1611, MSP430F5529
from avrkit.targets.msp430.instructions import OPS, Form
from avrkit.targets.msp430.proof import alu, multiplier
from avrkit.targets.msp430.routine import Msp430Routine
from avrkit.targets.msp430.toolchain.build import build
from avrkit.verify.proof.attempt import Attempt
from avrkit.verify.proof.budget import Budget
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.paths import Path
from avrkit.verify.proof.hints import Hints

# r4 to r7 and two words of the stack hold data. r8 points to those words, and r9 to RESLO.
START = """mov @r13+, r4 $ mov @r13+, r5 $ mov @r14, r6 $ mov 2(r14), r7 $ push @r13 $ push 4(r14)
    mov sp, r8 $ mov #RESLO, r9 $ mov 2(r13), &MPY $ mov 6(r14), &OP2 $ cmp r4, r6 $ nop $ nop"""
WIDE_START = "clr &MPY32CTL0 $ mov r4, &RES0 $ mov r5, &RES1 $ mov r6, &RES2 $ mov r7, &RES3"
SHOWN = ("r4", "r5", "r6", "r7", "sr", "@sp+", "@sp+", "&RESLO", "&RESHI", "&SUMEXT")
WAIT = " $ ".join(["nop"] * 6)
OPERANDS = {
    "d": ["r4", "r5", "r6", "r7"] * 3 + ["0(r8)", "2(sp)"],
    "r": ["r4", "r5", "r6", "r7"],
    "s": [
        *["r4", "r5", "r6", "r7"] * 4,
        *("#0", "#1", "#2", "#8", "#-1", "#0x7f", "#0x80", "@sp", "2(r8)", "8(r14)", "&table"),
    ],
    "b": ["r4", "r5", "r6", "r7", "0(r8)", "1(r8)", "3(sp)"],
    "n": ["#1", "#2", "#4"],
    "m": ["MPY", "MAC", "MAC", "MPYS", "MACS"],
}
FORMS = {
    Form.DOUBLE: ["{op} {{s}}, {{d}}", "{op} {{r}}, {{d}}", "{op}.b {{s}}, {{b}}"],
    Form.SINGLE: ["{op} {{d}}"],
    Form.SHIFT: ["{op}.w {{n}}, {{r}}"],
}
EACH = [
    *(form.format(op=op.mnemonic) for op in OPS for form in FORMS.get(op.form, ())),
    *("rrc.b {b}", "rra.b {b}", "mov.b {b}, {b}", "rla {d}", "rlc {d}", "rlc.b {b}", "rrc @r8"),
    *("subc r4, r4", "and #0xff00, {d}", "bit #0x8000, {d}", "xor {r}, r3", "setc", "clrc", "setz"),
    *("push {s} $ pop {r}", "push {r} $ pop 2(r8)", "push.b {r} $ pop.b {r}", "push sr $ pop {r}"),
    *("mov sr, {d}", "push sr $ inc r4 $ pop sr", "and #0x107, r4 $ bis #8, r4 $ mov sr, r5"),
    *("mov sr, r10 $ dint $ and #9, r10 $ add r4, r5 $ bis r10, sr", "call #function"),
    *("add @r8+, {r} $ mov.b @r8+, {r} $ rra.b @r8+ $ sub #4, r8", "mov pc, {d}"),
    *("pushm.w #3, r6 $ popm.w #2, r7 $ pop r4", "add #2, pc $ inc r4"),
]
NARROW = [
    "mov {s}, &{m} $ mov {s}, &OP2 $ mov &RESLO, {r} $ addc &SUMEXT, {r}",
    "mov {s}, &OP2 $ nop $ add @r9, {r}",
    "mov {s}, &MAC $ mov &RESHI, &RESLO $ mov {r}, &OP2 $ add {r}, &RESHI",
    "mov &MPY, {r} $ mov &OP2, {d}",
]
WIDE = [
    "mov {s}, &{m}32L $ mov {s}, &{m}32H $ mov {s}, &OP2L $ mov {s}, &OP2H $ " + WAIT,
    "mov {s}, &{m}32L $ mov {s}, &{m}32H $ mov {s}, &OP2 $ nop $ " + WAIT,
    "mov {s}, &{m} $ mov {s}, &OP2L $ mov {s}, &OP2H $ " + WAIT + " $ add &RES2, {r}",
    "mov {s}, &MAC32H $ mov {s}, &OP2L $ mov {s}, &OP2H $ " + WAIT + " $ mov &MPY32CTL0, {r}",
]
CHAINS = ["add {r}, {d}", "addc {r}, {d}", "sub {r}, {d}", "subc {r}, {d}", "subc r7, r7"]
# In any order, these often come too early, or mix the widths.
HURRIED = [
    *(f"mov r4, &{x}" for x in ("MPY", "MAC", "MAC32H", "OP2", "OP2", "RES0", "RES1", "RES3")),
    *(f"mov &{x}, r5" for x in ("RES0", "RES1", "RES2", "RES3", "SUMEXT", "MPY32CTL0")),
    *["mov r6, &OP2L $ mov r7, &OP2H"] * 3,
    *("mov @r9, r6", "mov r6, &OP2L", "mov r7, &OP2H", "mov r4, &SUMEXT", "mov.b r4, &MPY"),
    *("nop", "nop $ nop $ nop", "mov #0x100, &MPY32CTL0", "bis #0x100, &MPY32CTL0"),
]
JUMPS = [op.mnemonic for op in OPS if op.form is Form.JUMP]


def filled(random, text):
    parts = text.split("{")
    return parts[0] + "".join(random.choice(OPERANDS[x[0]]) + x[2:] for x in parts[1:])


def routines(bodies, chip=MSP430F5529, is_wide=False):
    shown = (*SHOWN, *(("&RES2", "&RES3") if is_wide else ("#0", "#0")))
    end = [f"mov {x}, {2 * k}(r12)" for k, x in enumerate(shown)]
    lines = ["table: .word 0x8421", "function: add r4, r5", "ret"]
    for k, body in enumerate(bodies):
        lines += [f".global k{k}", f"k{k}:", START, WIDE_START * is_wide, body, *end, "ret"]
    program = build({"k.S": "\n".join(lines).replace(" $ ", "\n") + "\n"}, chip)
    contract = make_contract("mul", 96)
    return {body: Msp430Routine(program, f"k{k}", contract) for k, body in enumerate(bodies)}


@cache
def each_instruction(times):
    random = Random(times)
    return routines([filled(random, text) for text in (EACH + NARROW) * times])


@cache
def wide_products(times):
    random = Random(times)
    return routines([filled(random, text) for text in WIDE * 3 * times], is_wide=True)


def branching(n_programs, chip):
    random, labels = Random(chip.name), count()
    usable = [x for x in EACH if chip.is_extended or "m.w" not in x] + NARROW * 2 + CHAINS * 8

    def steps():
        return [filled(random, random.choice(usable)) for _ in range(random.randrange(3))]

    def fork():
        other, done = f".L{next(labels)}", f".L{next(labels)}"
        jump = f"{random.choice(JUMPS)} {other}"
        return [jump, *steps(), f"jmp {done}", f"{other}:", *steps(), f"{done}:"]

    return routines(["\n".join(steps() + fork() + steps()) for _ in range(n_programs)], chip)


def disagreeing(programs, splits=False):
    verdicts = {text: agrees(each, splits) for text, each in programs.items()}
    assert sum(verdict is None for verdict in verdicts.values()) < 0.2 * len(programs)
    return [text for text, verdict in verdicts.items() if verdict is False]


@pytest.mark.parametrize("times", [1, case(4, is_quick=False)])
def test_each_instruction_and_each_mode_of_the_multiplier(times):
    assert disagreeing(each_instruction(times)) == []
    assert disagreeing(wide_products(times)) == []


@pytest.mark.parametrize("splits", [False, case(True, is_quick=False)])
@pytest.mark.parametrize(
    ("chip", "n_programs"), [(MSP430F1611, 6), case(MSP430F5529, 100, is_quick=False)]
)
def test_random_programs_that_branch(chip, n_programs, splits):
    assert disagreeing(branching(n_programs, chip), splits) == []


@pytest.mark.parametrize("n_programs", [30, case(300, is_quick=False)])
def test_the_prover_stops_just_where_the_core_faults_on_the_multiplier(n_programs):
    random, outcomes = Random(0), set()
    start, end = "clr &MPY32CTL0", f"{WAIT} $ nop $ nop"
    bodies = ["\n".join([start, *random.choices(HURRIED, k=3), end]) for _ in range(n_programs)]
    programs = routines([*bodies, ""])
    hints = Hints(programs[""].call((0, 0)).events)
    for text, routine in programs.items():
        try:
            routine.call(some_operands(routine)[0])
        except KernelFault:
            outcomes.add("fault")
            attempt = Attempt(routine, some_operands(routine), hints, Budget())
            with pytest.raises(Stuck, match=r"multiplier|under way|mixes"):
                attempt.execution.run(attempt.lemmas, Path())
        else:
            outcomes.add("ran")
            assert agrees(routine), text
    assert outcomes == {"fault", "ran"}


def test_wrong_semantics_are_noticed(monkeypatch):
    xor, signed = routines(["xor r4, r5", "mov r4, &OP2"]).values()
    monkeypatch.setitem(alu._LOGIC, "xor", alu._LOGIC["bis"])
    assert agrees(xor) is False
    assert agrees(signed)
    monkeypatch.setattr(multiplier, "_MODES", ("MPYS", "MPY", "MACS", "MAC"))
    assert agrees(signed) is False
