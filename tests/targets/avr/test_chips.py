"""The ATmega328P and the ATmega2560, as a user meets them."""

import json
import re
from dataclasses import replace
from itertools import islice

import pytest
from support import SMALL_MUL, case, load

import avrkit
from avrkit.api import load as loading
from avrkit.cli import kernels as cli_kernels
from avrkit.cli.main import main
from avrkit.course.magic import run_cell
from avrkit.host import programs, toolchain
from avrkit.targets.avr.chips import CHIPS
from avrkit.verify.check.callers import callers
from avrkit.verify.check.verdicts import examine

UNO, MEGA = "atmega328p", "atmega2560"
CALLING = f"rcall inner\nret\ninner:\n{SMALL_MUL}"
HUGE_FRAME = "void k(char *z) { volatile char b[9000]; b[0] = 1; z[0] = b[0]; }"


def figures(error):
    return [int(each.replace(",", "")) for each in re.findall(r"\b\d[\d,]*", str(error))]


def deep(n_bytes, text=SMALL_MUL):
    """A product that first pushes and pops this many bytes."""
    loop = f"ldi r26, lo8({n_bytes})\nldi r27, hi8({n_bytes})\n1: {{}} r0\nsbiw r26, 1\nbrne 1b\n"
    return loop.format("push") + loop.format("pop") + text


def test_a_3_byte_return_address_costs_a_cycle_and_a_byte_each_time():
    usual, mega = (avrkit.build(CALLING, "mul", 16, chip=c).run(3, 5) for c in (None, MEGA))
    assert (mega.result, mega.cycles, mega.stack_bytes) == (15, usual.cycles + 3, 3)
    assert mega.body == usual.body + 2
    events = mega.trace.events
    assert [action.cycles for action in events.actions] == events.cycles.tolist()


@pytest.mark.parametrize(
    ("chip", "source", "reason"),
    [
        (UNO, ".word 0x95d8 ; elpm", "invalid"),
        case(UNO, ".word 0x9519 ; eicall", "invalid", is_quick=False),
        case("atmega128", ".word 0x9419 ; eijmp", "invalid", is_quick=False),
        case(MEGA, "elpm", "system", is_quick=False),
        (MEGA, "out 0x3c, r24", "io"),
        case(MEGA, "pop r0", "stack_underflow", is_quick=False),
        (MEGA, "push r1\npush r1", "stack_underflow"),  # Two bytes are no return address.
        case(MEGA, "ldi r24, 1\npush r1\npush r1\npush r24", "outside_code", is_quick=False),
        case(MEGA, "lds r0, 0x100", "bad_load", is_quick=False),
        case(UNO, "sts 0x900, r0", "bad_store", is_quick=False),
        # It sets SP for another chip.
        case(UNO, "ldi r24, 0x10\nout 0x3e, r24\npush r0", "stack_underflow", is_quick=False),
        (UNO, "1: rcall 1b", "stack_overflow"),
    ],
)
def test_the_guard_knows_the_chip(chip, source, reason):
    kernel = avrkit.build(f"nop\n{source}\nret", "mul", 8, chip=chip)
    with pytest.raises(avrkit.KernelFault) as caught:
        kernel.run(1, 1)
    assert caught.value.reason == reason


@pytest.mark.parametrize(
    ("source", "chip", "words"),
    [
        case("elpm", UNO, "--chip atmega128 or --chip atmega2560", is_quick=False),
        ("eicall", None, "Give --chip atmega2560"),
        ('.include "m328pdef.inc"\nout TCCR0B, r16', None, "`TCCR0B` .* Give --chip atmega328p"),
        case(
            "#include <avr/io.h>\nsts PORTL, r16",
            UNO,
            "of the ATmega2560, but .* the ATmega328P",
            is_quick=False,
        ),
        ("#include <avr/io.h>\nvoid k(void) { TCCR0 = 1; }", UNO, "Give --chip atmega128"),
        ('.include "m2560def.inc"\nout PORTF, r16', None, "PORTF is 0x62, not 0x11"),
        case(
            ".skip 32768",
            UNO,
            "needs 32,770 bytes of flash, but the ATmega328P has 32,768",
            is_quick=False,
        ),
        (".skip 32766\n.data\n.word 1\n.text", UNO, "needs 32,770 bytes of flash"),
        (HUGE_FRAME, UNO, "9,00. for the stack"),
        (".skip 140000", MEGA, "simulates only the first 131,072"),
        case(
            ".lcomm big, 2049",
            UNO,
            "needs 2,0.. bytes of the ATmega328P's RAM, which has 2,048",
            is_quick=False,
        ),
        (".lcomm big, 2044", UNO, "needs 2,050 bytes of RAM, but the ATmega328P has 2,048"),
    ],
)
def test_what_is_not_for_this_chip_does_not_build(source, chip, words):
    with pytest.raises(avrkit.BuildError, match=words):
        avrkit.build(source + "\nret" * ("void" not in source), "mul", 8, chip=chip)


@pytest.mark.parametrize(
    ("header", "chip", "warning"),
    [
        ('.include "M328PDEF.INC"', UNO, ""),
        case('.include "m2560def.inc"', MEGA, "", is_quick=False),
        ('.include "m328Pdef.inc"', None, "RAMEND is 0x10ff, not 0x8ff. Give --chip atmega328p"),
        case(
            ".device ATmega2560",
            UNO,
            "RAMEND is 0x8ff, not 0x21ff. Give --chip atmega2560",
            is_quick=False,
        ),
        ('.include "m8def.inc"', UNO, "m8def.inc is for a chip that avrkit does not simulate"),
    ],
)
def test_another_chips_names_are_never_taken_in_silence(header, chip, warning):
    done = avrkit.snippet(f"{header}\nldi r16, high(RAMEND)\nadc r0, r1\nin r0, SREG", chip=chip)
    assert done.registers[16] == CHIPS[chip or "atmega128"].ram[-1] >> 8
    assert ("Warning" in repr(done)) == bool(warning)
    assert warning in repr(done)


def test_names_that_all_chips_share_bring_no_warning():
    assert "Warning" not in repr(avrkit.snippet('.include "m8def.inc"\nadc r0, r1\nin r0, SPL'))


@pytest.mark.parametrize("built", [case(chip, is_quick=chip == MEGA) for chip in CHIPS])
def test_an_elf_file_runs_on_its_own_chip_and_names_it_to_others(built, tmp_path):
    (tmp_path / "k.S").write_text(f".global main, mul16\nmain: ret\nmul16:\n{CALLING}")
    gcc = toolchain.avr_gcc()
    programs.run([gcc.path, f"-mmcu={built}", "k.S", "-o", "k.elf"], cwd=tmp_path, env=gcc.env)
    for asked in CHIPS:
        if asked == built or (built, asked) == (UNO, "atmega128"):
            assert avrkit.build(tmp_path / "k.elf", "mul", 16, chip=asked).run(3, 5).result == 15
        else:
            with pytest.raises(avrkit.BuildError, match=f"Give --chip {built},"):
                avrkit.build(tmp_path / "k.elf", "mul", 16, chip=asked)


@pytest.mark.exhaustive
def test_code_may_lie_up_to_the_end_of_128_kib():
    source = f"call inner\nret\n.skip 130000\ninner:\n{SMALL_MUL}"
    run = avrkit.build(source, "mul", 16, chip=MEGA).run(3, 5)
    assert (run.result, run.trace.pc[1]) == (15, 65003)


@pytest.mark.parametrize("chip", [UNO, case(MEGA, is_quick=False)])
def test_a_stack_may_take_the_last_byte_of_ram_and_no_more(chip):
    ram, return_bytes = len(CHIPS[chip].ram), CHIPS[chip].return_bytes
    room = ram - 8 - return_bytes
    kernel = avrkit.build(deep(room), "mul", 16, chip=chip)
    assert kernel.run(3, 5).stack_bytes == room
    assert examine(kernel.internals.routine, effort=0.02).passed
    with pytest.raises(avrkit.BuildError, match="bytes of RAM") as caught:
        avrkit.build(deep(room + 1), "mul", 16, chip=chip)
    assert {ram + 1, ram, room + 1} <= set(figures(caught.value))


def test_on_the_default_chip_the_guard_gives_the_figures():
    with pytest.raises(avrkit.KernelFault, match=r"at least 9,00. bytes, .* ATmega128's 4,096"):
        avrkit.build(HUGE_FRAME, "mul", 8).run(1, 1)


def test_an_export_needs_room_for_its_example_too(tmp_path):
    kernel = avrkit.build(deep(2036), "mul", 16, chip=UNO)
    with pytest.raises(avrkit.BuildError, match="for the program that calls it"):
        kernel.export(tmp_path)
    assert not list(tmp_path.iterdir())


def test_buffers_at_fixed_addresses_may_split_the_room():
    source, at = deep(1500, "ret"), {"a": 0x500, "b": 0x501, "z": 0x502}
    with pytest.raises(avrkit.BuildError, match="1,500 bytes of stack, but its buffers leave"):
        avrkit.build(source, "mul", 8, chip=UNO, at=at)


def test_callers_still_vary_in_little_ram():
    routine = avrkit.build(deep(1900), "mul", 16, chip=UNO).internals.routine
    tried = [caller for _, caller in islice(callers(routine, 0), 100)]
    assert all(routine.call((3, 5), caller).result == 15 for caller in tried)
    assert len({caller.addresses["z"] for caller in tried}) > 30
    assert len({caller.sp_low for caller in tried}) > 10


@pytest.mark.exhaustive
def test_a_mistake_that_needs_an_unusual_caller_is_found_in_little_ram():
    shared = "cp r22, r20\ncpc r23, r21\nbrne 2f\nret\n2:\n"
    routine = avrkit.build(deep(2030, shared + SMALL_MUL), "mul", 16, chip=UNO).internals.routine
    assert "same buffer" in " ".join(examine(routine, effort=0.05).problems["result"])


def test_only_the_sizes_that_fit_are_listed(monkeypatch, tmp_path, capsys):
    few = {name: loading.catalogue()[name] for name in ("rps", "operand_scanning")}
    few["operand_scanning"] = replace(few["operand_scanning"], sizes=(16, 32, 368))
    for module in (loading, cli_kernels):
        monkeypatch.setattr(module, "catalogue", lambda chip=None: few)
    # The answer for this catalogue must not be kept for the real one.
    monkeypatch.setattr(loading, "identity", lambda path: str(tmp_path))
    assert main(["list", "--chip", "ATmega328P", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert listed["chip"] == UNO
    assert [each["bits"] for each in listed["kernels"]] == [list(few["rps"].sizes), [16, 32]]


def test_the_chip_is_named_unless_it_is_the_default(capsys):
    kernel = load("karatsuba", 32, chip="ATmega2560")
    assert (kernel.chip, load("karatsuba", 32).chip) == (MEGA, "atmega128")
    assert "karatsuba, 32 bits, ATmega2560" in str(kernel.run(1, 2))
    assert "ATmega2560" in avrkit.register_usage(kernel).provenance["chip"]
    for chip in (MEGA, "atmega128"):
        main(["run", "karatsuba", "1", "2", "--bits", "32", "--json", "--chip", chip])
        assert json.loads(capsys.readouterr().out).get("chip") == (MEGA if chip == MEGA else None)


def test_snippets_and_schedules_take_a_chip():
    done = run_cell("--chip atmega2560 r16=1", "rcall 1f\n1: nop", {})
    assert (done.cycles, len(done.memory)) == (5, 0x2200)
    with pytest.raises(avrkit.InputError, match="Use 0x200 to"):
        avrkit.snippet("nop", memory={0x100: [1]}, chip=MEGA)
    order = [(0, 0), (0, 1), (1, 0), (1, 1)]
    usual, mega = (avrkit.schedule(order, 16, chip=chip) for chip in (None, MEGA))
    assert mega.plan.cycles.sum() == usual.run(1, 1).cycles + 1


def test_the_explorer_keeps_a_kernels_chip():
    explorer = avrkit.explore(load("karatsuba", 32, chip=MEGA), "product_scanning")
    for change, to in (("method", "hybrid"), ("bits", 48)):
        explorer._answer({"id": 1, "side": 0, "change": change, "to": to})
        assert all(side["chip"] == "ATmega2560" for side in explorer._state["sides"])
    first = explorer._state["sides"][0]
    assert (first["method"], first["bits"]) == ("hybrid", 48)
    with pytest.raises(avrkit.InputError, match="chip cannot change it"):
        avrkit.explore(load("karatsuba", 32), chip=UNO)
