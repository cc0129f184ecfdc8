"""The core against mspdebug's simulator, which shares no code and no table with it."""

import re
import shutil
import subprocess
from dataclasses import replace
from itertools import islice, product
from random import Random

import numpy as np
import pytest
from small_msp430 import F1611, assemble, of_words
from support import case, load

import avrkit
from avrkit.machine.entry import Caller
from avrkit.machine.outcome import Mode as Running
from avrkit.machine.outcome import State
from avrkit.spec.inputs.general import carry_heavy, uniform
from avrkit.targets.msp430 import instructions
from avrkit.targets.msp430.chips import CG, MSP430F1611, PC, SP, SR
from avrkit.targets.msp430.instructions import OPS, Form, Mode, Operand, decode, encode
from avrkit.targets.msp430.simulator import rules

pytestmark = pytest.mark.skipif(
    not shutil.which("mspdebug"), reason="needs mspdebug: apt-get install mspdebug"
)
CHIP = MSP430F1611
EDGES = (0, 1, 0x7F, 0x80, 0xFF, 0x100, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF)
FLAGS = sum(map(CHIP.flag_mask, CHIP.flags))
WINDOW = 32  # The bytes at the top of the stack, in which all operands in memory lie.
# Version 0.22 times a constant as the addressing mode whose bits it borrows.
TIMED_AS = {1: Mode.INDEXED, 2: Mode.INDIRECT, 4: Mode.INDIRECT}
TIMED_AS |= {8: Mode.INCREMENT, 0xFFFF: Mode.INCREMENT}


def mspdebug(commands, folder):
    """The registers after each `step`, and the cycles at each `simio info t`."""
    (folder / "script").write_text(
        "\n".join(["simio add hwmult m", "simio add tracer t 2", *commands, ""])
    )
    done = subprocess.run(
        ["mspdebug", "-n", "-q", "sim", "read script"],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    dumps = re.findall(r"=> step.*\n((?:.*\n){4})", done.stdout)
    by_columns = [[int(x, 16) for x in re.findall(r": (\w+)\)", dump)] for dump in dumps]
    registers = np.array(by_columns).reshape(-1, 4, 4).transpose(0, 2, 1).reshape(-1, 16)
    registers[:, CG] = 0  # It keeps what was written there, though no instruction can read it.
    registers[:, SR] &= FLAGS  # And it keeps the reserved bits.
    return registers, list(map(int, re.findall(r"MCLK: +(\d+)\nSMCLK", done.stdout))), done.stdout


def its_cycles(instruction):
    source = instruction.source
    if source and source.mode is Mode.CONSTANT and source.value:
        instruction = replace(instruction, source=Operand(TIMED_AS[source.value], 4))
    return instruction.cycles_on(CHIP)


def forms(op, random):
    """Every addressing mode on each side, with each special register and with a shared one."""
    if op.form is Form.JUMP:
        return [decode([op.opcode | offset]) for offset in (0, 1, 0x1FF, 0x200, 0x3FF)]
    one, other = random.sample(range(4, 16), 2)
    sources = [(n, bits) for n in (PC, SP, SR, CG, one) for bits in range(4)]
    if op.form is Form.DOUBLE:
        targets = product((PC, SP, SR, CG, one, other), range(2))
        fields = [s << 8 | a << 4 | d | b << 7 for (s, a), (d, b) in product(sources, targets)]
    else:
        fields = [n | bits << 4 for n, bits in sources]
    found = (decode([op.opcode | each | is_byte << 6]) for each in fields for is_byte in (0, 1))
    return [each for each in found if each and not each.is_undefined]


class Bench:
    """Runs one instruction at a time, from a random state that the guard allows."""

    def __init__(self):
        self.random, self.routine = Random(0), of_words([0] * 1024)
        self.layout, self.program = self.routine.usual_layout, self.routine.program
        self.pc, self.top = self.routine.entry + 512, self.layout.stack.stop
        self.blank = self.routine.start(self.layout, (0, 0), Caller()).data
        self.program.words = self.program.words.copy()
        plain = [self.random.getrandbits(16) for _ in range(500)]
        for_specials = [x & FLAGS for x in plain] + [self.top - WINDOW, 2 * self.pc, 2] * 200
        self.values = [*EDGES * 100, *plain, *for_specials]

    def attempt(self, form, flags=None):
        random, data = self.random, bytearray(self.blank)
        limbs, window = CHIP.limbs(data), range(self.top - WINDOW, self.top)
        operands = [form.source, form.target]
        cells = (*CHIP.cells(window), *(x.register for x in operands if x and x.register > CG))
        number, *values = random.choices(self.values, k=1 + len(cells))
        for cell, value in zip(cells, values, strict=True):
            limbs[cell] = value
        limbs[PC], limbs[SP] = 2 * self.pc, window.start + 2 * random.randint(1, 2)
        limbs[SR] = random.getrandbits(16) & FLAGS if flags is None else flags
        for side, operand in enumerate(operands):
            if not operand or form.op.form is Form.JUMP:
                continue
            at = random.randrange(window.start + 8, window.stop - 2, 2 - form.is_byte)
            if operand.mode in (Mode.INDIRECT, Mode.INCREMENT) and operand.register != SP:
                limbs[operand.register] = at
            elif operand.has_word:
                offset = at - limbs[operand.register] * (operand.mode is Mode.INDEXED) & 0xFFFF
                operands[side] = operand._replace(value=offset if operand.is_memory else number)
        if form.op.form is Form.JUMP:
            words = encode(form)
        else:
            words = encode(replace(form, source=operands[0], target=operands[1]), 2 * self.pc)
        self.program.words[self.pc : self.pc + len(words)] = words
        self.program.rules[self.pc] = rules._rule(words[0], CHIP)
        start = State(bytes(data), limbs[SR], self.pc, limbs[SP] - 2)
        outcome = self.routine.simulate(self.layout, start, Running.TRACE, 100, 1)
        return (words, start, outcome) if outcome.steps else None

    def run(self, form, flags=None):
        return next(filter(None, (self.attempt(form, flags) for _ in range(30))), None)


def is_wrong_in_mspdebug(instruction):
    """It moves SP by 1 after a byte, where the chip keeps SP even; and `push.b` writes a word."""
    pops = Operand(Mode.INCREMENT, SP) in (instruction.source, instruction.target)
    return instruction.is_byte and (pops or instruction.op.mnemonic == "push")


def disagreements(ops, folder, samples=1):
    bench, runs = Bench(), []
    for op in ops:
        for form in forms(op, bench.random):
            operands = list(filter(None, (form.source, form.target)))
            is_plain = all(x.mode is Mode.REGISTER and x.register > CG for x in operands)
            if is_wrong_in_mspdebug(form):
                continue
            if op.form is Form.JUMP:
                found = [bench.run(form, k % 8 | k // 8 << 8) for k in range(16)]
            else:
                found = [bench.run(form) for _ in range(samples * (20 if is_plain else 1))]
            # Some forms can only lead to an odd pc, or out of the stack, or stop the clock.
            assert any(found) or any(map(form.writes, (PC, SP, SR))) or op.mnemonic == "call", form
            runs += filter(None, found)

    commands, low, held = [], bench.top - WINDOW, [None] * 16
    for words, start, outcome in runs:
        code, registers = np.array(words, "<u2").tobytes(), CHIP.limbs(start.data)[:16]
        commands += [f"set {n} {x}" for n, x in enumerate(registers) if x != held[n]]
        for at, data in ((2 * bench.pc, code), (low, start.data[low : bench.top])):
            commands.append(f"mw {at} {data.hex(' ')}")
        commands += ["step", "simio info t", f"md {low} {WINDOW}"]
        held = outcome.columns["registers"][0, :16].tolist()
    registers, clock, text = mspdebug(commands, folder)
    dumps = re.findall(r"=> md.*\n.*: (.*) \|.*\|\n.*: (.*?) \|", text)
    wrong = []
    for (words, _, outcome), theirs, cycles, dump in zip(
        runs, registers.tolist(), np.diff([0, *clock]).tolist(), dumps, strict=True
    ):
        instruction = decode(words, 2 * bench.pc)
        ours = outcome.columns["registers"][0, :16].tolist(), its_cycles(instruction)
        memory = outcome.state.data[low : bench.top].hex(" ")
        assert outcome.cycles == instruction.cycles_on(CHIP)
        if (*ours, memory) != (theirs, cycles, " ".join(dump)):
            wrong.append((str(instruction), (*ours, memory), (theirs, cycles, " ".join(dump))))
    return wrong


@pytest.mark.exhaustive
def test_every_form_gives_the_same_registers_flags_memory_and_cycles(tmp_path):
    assert disagreements([op for op in OPS if not op.is_extended], tmp_path, samples=3) == []


def test_so_does_every_form_of_an_instruction_of_each_kind(tmp_path):
    names = ("mov", "subc", "rrc", "push", "call", "jl")
    assert disagreements(map(instructions.BY_MNEMONIC.get, names), tmp_path) == []


def test_a_wrong_figure_in_the_table_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setitem(instructions._CYCLES, Mode.INCREMENT, ((2, 3, 5, 3, 4, 5),) * 2)
    monkeypatch.setattr(rules, "_rule", rules._rule.__wrapped__)
    wrong = disagreements([instructions.BY_MNEMONIC["push"]], tmp_path)
    assert wrong
    assert all(re.fullmatch(r"push (@\w+\+|#8|#-1)", text) for text, _, _ in wrong)


def assert_same_calls(calls, folder):
    """Each call as a whole: the registers, all of RAM, and the cycles."""
    (folder / "flash").write_bytes(calls[0].routine.program.flash[CHIP.flash.start :])
    commands, ram = [f"load_raw flash {CHIP.flash.start}"], slice(CHIP.ram.start, CHIP.ram.stop)
    for k, call in enumerate(calls):
        (folder / f"before{k}").write_bytes(call.start.data[ram])
        registers = [2 * call.start.pc, call.start.sp + 2, call.start.sreg]
        registers += CHIP.limbs(call.start.data)[CG:16]
        commands.append(f"load_raw before{k} {ram.start}")  # This also resets the CPU.
        commands += [f"set {n} {x}" for n, x in enumerate(registers)]
        commands += ["simio info t", f"step {call.outcome.steps}", "simio info t"]
        commands.append(f"save_raw {ram.start} {len(CHIP.ram)} after{k}")
    registers, clock, _ = mspdebug(commands, folder)
    for k, (call, cycles) in enumerate(zip(calls, np.diff(clock)[::2], strict=True)):
        end, profile = call.outcome.state.data, call.profile
        assert (folder / f"after{k}").read_bytes() == end[ram]
        assert registers[k, SP:].tolist() == CHIP.limbs(end)[SP:16].tolist()
        ran = [(profile.program.instruction(pc), int(profile.counts[pc])) for pc in profile.pcs]
        overcharge = sum(n * (its_cycles(each) - each.cycles_on(CHIP)) for each, n in ran)
        assert cycles - overcharge == call.cycles


def test_the_multiplier_gives_the_same_in_every_mode(tmp_path):
    lines = ["clr &RESLO", "clr &RESHI"]
    for modes in product(("MPY", "MPYS", "MAC", "MACS"), repeat=2):
        for k, mode in enumerate(modes):
            lines += [f"mov {2 * k}(r13), &{mode}", f"mov {2 * k}(r14), &OP2"]
            lines += ["push &RESLO", "push &RESHI", "push &SUMEXT"]
    routine, random = assemble("\n".join([*lines, "add #192, sp", "ret"])), Random(0)
    words = [*EDGES, *(random.getrandbits(16) for _ in range(4))]
    numbers = [[random.choice(words) << 16 | random.choice(words) for _ in "ab"] for _ in range(40)]
    assert_same_calls(list(map(routine.call, numbers)), tmp_path)


QUICK = [("product_scanning", 64), ("field_mul", 64)]


def catalogue():
    for name, sizes in avrkit.sizes(chip=F1611).items():
        for bits in sorted({sizes[0], 64, 160, 176, 256}.intersection(sizes)):
            yield case(name, bits, is_quick=(name, bits) in QUICK)


@pytest.mark.parametrize(("name", "bits"), list(catalogue()))
def test_a_kernel_gives_the_same_result_and_cycles(name, bits, tmp_path):
    routine = load(name, bits, chip=F1611).internals.routine
    operands = [next(uniform(routine.contract)), *islice(carry_heavy(routine.contract), 5)]
    calls = list(map(routine.call, operands))
    assert all(call.is_right for call in calls)
    assert_same_calls(calls, tmp_path)
