import json
from random import Random

import pytest
from support import SMALL_MUL, assemble, contract_breaches, load

from avrkit.analysis.costs.paths import paths
from avrkit.machine.entry import Caller
from avrkit.show.reports.waste import data
from avrkit.targets.avr import waste as finder

# Z points at a, Y at z and X at b. A case's first line is line 2 of its file.
ENTRY = "push r28 $ push r29 $ movw r30, r22 $ movw r28, r24 $ movw r26, r20\n"
EXIT = "\nld r0, X $ ld r1, Z $ add r0, r1 $ std Y+3, r0 $ clr r1 $ pop r29 $ pop r28 $ ret"


def report_of(text, operands=(0x1234, 0x5678), addresses=None):
    routine = assemble(ENTRY + text.replace("; ", "\n") + EXIT)
    return finder.waste([routine.call(operands, Caller(addresses))])


def found(text, **how):
    """The kind and cycles of each finding, by its place in `text`."""
    rows = [(int(row.line.split(":")[1]) - 1, row) for row in report_of(text, **how).findings]
    return {n: (row.kind, row.cycles) for n, row in rows if 0 < n <= text.count("; ") + 1}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ldi r18, 1; ldi r18, 2; st Y, r18", {1: ("dead write", 1)}),
        ("mul r22, r23", {1: ("dead write", 2)}),
        ("cp r22, r23", {1: ("dead write", 1)}),
        ("sez; sbc r22, r23; st Y, r22", {1: ("dead write", 1)}),
        ("st Y, r22; st Y, r23", {1: ("dead write", 2)}),
        ("ldi r18, 5; 1: ldi r19, 0; dec r18; brne 1b", {2: ("dead write", 5)}),
        ("ld r18, Z; st Y, r18; ld r18, Z; std Y+1, r18", {3: ("reload", 2)}),
        ("ld r18, Z; st Y, r18; ld r19, Z; std Y+1, r19", {3: ("reload", 1)}),
        ("st Y, r22; ld r18, Y; std Y+1, r18", {2: ("reload", 1)}),
        ("ld r18, Z; ld r18, Z; st Y, r18", {1: ("dead write", 2)}),
        ("mov r19, r23; nop; mov r18, r22; st Y, r18; std Y+1, r19", {1: ("mov pair", 1)}),
        ("push r5; pop r5", {1: ("unused save", 4)}),
    ],
)
def test_waste_is_found_at_its_line(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "add r22, r23; adc r18, r18; st Y, r18",  # Only the carry is wanted.
        "cp r22, r23; cpc r24, r25; in r18, 0x3f; st Y, r18",
        "in r18, 0x3f; cli; out 0x3f, r18",
        "ldi r18, 3; clr r19; 1: st Y+, r19; inc r19; dec r18; brne 1b; sbiw r28, 3",
        "ld r18, Z; ldi r19, 1; tst r18; breq 1f; ldi r19, 2; 1: st Y, r19",  # Untaken here.
        "ld r18, Z; sbrc r18, 2; ldi r19, 1",  # Without it, the skip would take the next.
        "ldi r18, 1; rcall 1f; rjmp 2f; 1: st Y, r18; ret; 2: nop",
        "ld r18, Z+; ld r18, Z; st Y, r18",  # The first load moves Z.
        "ld r18, Z; inc r18; ld r19, Z; st Y, r18; std Y+1, r19",
        "st Y, r22; ld r18, Z; tst r18; breq 1f; st Y, r23; 1: nop",
        "ld r18, Z; tst r18; brne 1f; clr r18; 1: ld r19, Z; st Y, r18; std Y+1, r19",
        "ld r18, Z; ldi r20, 2; 1: ld r19, Z; add r18, r19; dec r20; brne 1b; st Y, r18",
        # a[a[0] & 1] is a[0] for this a alone.
        "ld r18, Z; mov r19, r18; andi r19, 1; add r30, r19; ld r19, Z; st Y, r18; std Y+1, r19",
        "mov r18, r23; mov r19, r24; st Y, r18; std Y+1, r19",
        "mov r18, r22; inc r23; mov r19, r23; st Y, r18; std Y+1, r19",
        "mov r18, r22; std Y+2, r19; mov r19, r23; st Y, r18; std Y+1, r19",
        "ld r0, Z; tst r0; breq 1f; mov r18, r22; 1: mov r19, r23; st Y, r18; std Y+1, r19",
        "push r5; ld r18, Z; tst r18; brne 1f; ld r5, X; st Y, r5; 1: pop r5",
        "push r5; push r6; pop r5; pop r6; push r5; push r6; pop r5; pop r6",
    ],
)
def test_what_is_sometimes_needed_is_not_waste(text):
    assert found(text) == {}


def test_operands_that_share_a_buffer_in_one_call_may_not_in_the_next():
    shared = {"z": 0x200, "a": 0x300, "b": 0x300}
    text = "ld r18, Z; ld r19, X; st Y, r18; std Y+1, r19"
    assert found(text, operands=(7, 7), addresses=shared) == {}


def mended(routine, call):
    """A straight-line routine with every finding acted on, and the cycles that should save."""
    program, (findings, _) = routine.program, finder.wasteful([call])
    edits = {pc: new for finding in findings for pc, new in finding.edits.items()}
    pcs = sorted(paths(program, routine.entry, ()).code)
    lines = [edits.get(pc, str(program.instruction(pc))) for pc in pcs]
    return assemble("\n".join(lines), routine.contract.bits), finder.waste([call]).cycles


def test_acting_on_every_finding_keeps_a_kernel_right_and_saves_what_was_promised():
    text = SMALL_MUL.replace("movw r18, r0", "mov r18, r0\nldi r26, 9\nmov r19, r1")
    text = text.replace("st Z+, r18", "st Z, r18\nld r18, Z\nst Z+, r18")
    routine = assemble("push r7\n" + text.replace("ret", "pop r7\nret"))
    call = routine.call((3, 5))
    kinds = {row.kind for row in finder.waste([call]).findings}
    assert kinds == {"dead write", "reload", "mov pair", "unused save"}
    better, saved = mended(routine, call)
    assert call.cycles - better.call((3, 5)).cycles == saved == 8
    assert contract_breaches(better, 20) == []


@pytest.mark.parametrize("seed", range(4))
def test_acting_on_every_finding_keeps_what_a_random_program_computes(seed):
    random = Random(seed)
    forms = ["mov r{0}, r{1}"] * 4 + ["ldd r{0}, Z+{2}", "ldd r{0}, Y+{3}", "std Y+{3}, r{0}"] * 2
    forms += [
        "add r{0}, r{1}",
        "sbc r{0}, r{1}",
        "eor r{0}, r{1}",
        "ldd r{0}, Z+{2}\nadc r17, r{0}",
    ]
    lines = [f"ldd r{17 + k}, Z+{k % 2}\nstd Y+{k % 4}, r{17 + k}" for k in range(7)] + ["clc"]
    for _ in range(400):
        registers = random.sample(range(18, 24), 2)
        lines.append(random.choice(forms).format(*registers, *map(random.randrange, (2, 4))))
        lines += [f"swap r17\nadc r17, r{registers[0]}"] * (random.random() < 0.4)
    routine = assemble(
        "push r17\n" + ENTRY + "\n".join(lines) + "\nst Y, r17" + EXIT[:-3] + "pop r17\nret"
    )
    better, saved = mended(routine, routine.call((1, 2)))
    assert saved > 50
    for _ in range(20):
        operands = random.getrandbits(16), random.getrandbits(16)
        old, new = routine.call(operands), better.call(operands)
        assert (new.result, new.cycles) == (old.result, old.cycles - saved)


def test_a_line_that_repeats_is_one_row():
    report = report_of(" $ ".join(["ldi r18, 1"] * 500))
    assert [(row.line, row.count, row.cycles) for row in report.findings] == [("k.S:2", 500, 500)]
    assert "500 cycles: `ldi r18, 1` and 499 more. Delete it" in str(report)
    assert json.loads(json.dumps(data(report)))["findings"][0]["kind"] == "dead write"


def test_a_tight_kernel_has_none():
    report = finder.waste([load("operand_caching", 64).internals.sample])
    assert report.cycles == 0
    assert "none found" in report._repr_html_()


def test_a_long_call_is_searched_in_part_and_says_so(monkeypatch):
    monkeypatch.setattr(finder, "MAX_FOLLOWED_STEPS", 5)
    report = report_of("push r5; ldi r18, 1; pop r5")
    assert [row.kind for row in report.findings] == ["dead write"]
    assert "not sought" in str(report)
    assert not data(report)["complete"]
