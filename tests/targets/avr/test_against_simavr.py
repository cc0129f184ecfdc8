"""The table's effects and cycles, against simavr running each opcode alone.

For every opcode: it takes the table's cycles; it changes nothing that the table does not list;
and its outputs stay the same when all that the table says it does not read is changed. For every
row: each listed write and read is seen to matter.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from support import case

from avrkit.machine.outcome import Mode, State, Stop
from avrkit.targets.avr.chips import ATMEGA128, FLAGS
from avrkit.targets.avr.decode import decode
from avrkit.targets.avr.instructions import OPS, Effect
from avrkit.targets.avr.simulator.core import execute
from avrkit.targets.avr.simulator.guard import make_rules

SP = 0x5D
OPEN_RAM = SimpleNamespace(
    chip=ATMEGA128, access=bytes(0x100) + b"\3" * 0x1000, stack=range(0xF00, 0x10F0)
)
PLACES = [*range(32), *FLAGS]


@cache
def opcodes():
    by_row = defaultdict(list)
    for word in range(65536):
        if instruction := decode(word):
            by_row[instruction.op].append(word)
    return by_row


class Bench:
    def __init__(self, word, follower=0):
        self.instruction = decode(word, 0x0234)
        second = [0x0234] if self.instruction.op.words == 2 else []
        words = np.array([word, *second, follower, 0, 0, 0], np.uint16)
        rules = make_rules(words, range(len(words) - 1))
        flash = words[:-1].tobytes()
        self.code = flash, rules, OPEN_RAM

    def step(self, state):
        return execute(*self.code, state, Mode.TRACE, max_cycles=1, max_rows=1)


def random_state(random, op):
    data = bytearray(random.randbytes(32) + bytes(0xE0) + RAM)
    if random.random() < 0.5:  # Equal, zero and extreme bytes exercise skips and flags.
        data[:32] = random.choices((0, 0, 0xFF, 0x80, 0x7F, 1), k=32)
    if op.effect is Effect.LOAD_FLASH:
        data[30:32] = random.randrange(2), 0
    elif op.pointer:
        data[op.pointer + 1] = random.randint(2, 13)
    data[SP : SP + 2] = 0x80, 0x10
    return State(bytes(data), random.getrandbits(8), 0, 0x1080)


RAM = Random(0).randbytes(len(ATMEGA128.ram))


def get(state, place):
    return state.sreg >> FLAGS.index(place) & 1 if isinstance(place, str) else state.data[place]


def disturbed(state, places, random):
    data, sreg = bytearray(state.data), state.sreg
    for place in places:
        if isinstance(place, str):
            sreg ^= 1 << FLAGS.index(place)
        else:
            data[place] ^= random.randrange(1, 256)
    return State(bytes(data), sreg, 0, state.sp)


def pointer_of(op):
    return {op.pointer, op.pointer + 1} if op.pointer else set()


def outputs(instruction):
    moved = pointer_of(instruction.op) if instruction.op.step else set()
    return [*instruction.writes, *instruction.flags_written, *sorted(moved)]


def effects(instruction, outcome):
    state = outcome.state
    written = [get(state, place) for place in outputs(instruction)]
    return written, state.pc, state.sp, state.data[0x100:], outcome.cycles


def check_opcode(bench, random):
    instruction, op = bench.instruction, bench.instruction.op
    before = random_state(random, op)
    outcome = bench.step(before)
    after = outcome.state
    assert outcome.steps == 1

    changed = {place for place in PLACES if get(before, place) != get(after, place)}
    assert changed <= set(outputs(instruction)), "an unlisted write"
    unread = set(PLACES) - {*instruction.reads, *instruction.flags_read} - pointer_of(op)
    again = bench.step(disturbed(before, unread, random))
    assert effects(instruction, again) == effects(instruction, outcome), "an unlisted read"

    if op.effect is Effect.BRANCH:
        taken = get(before, instruction.flags_read) == (op.mnemonic == "brbs")
        assert outcome.cycles == op.cycles + taken, "cycles"
        target = 1 + taken * instruction.fields["k"]
        assert after.pc == target or target < 0
    elif op.effect is Effect.SKIP:
        assert outcome.cycles == op.cycles + after.pc - 1, "cycles"
    else:
        assert outcome.cycles == op.cycles, "cycles"
        assert after.pc == op.words or op.effect in (Effect.JUMP, Effect.CALL, Effect.RETURN)

    if op.effect in (Effect.LOAD, Effect.STORE, Effect.PUSH, Effect.POP):
        # The address that the guard checked is the one that simavr used.
        address = int(outcome.columns["address"][0])
        (register,) = instruction.reads or instruction.writes
        assert after.data[address] == after.data[register]
        ram = bytearray(before.data)
        ram[address] = after.data[address]
        assert after.data[0x100:] == ram[0x100:]
    elif op.effect is not Effect.CALL:
        assert after.data[0x100:] == before.data[0x100:]


def runnable(word):
    instruction = decode(word)
    return not instruction.is_undefined and instruction.fields.get("A", 0x3F) >= 0x3D


ROWS = [op for op in OPS if op.effect is not Effect.SYSTEM]
each_row = pytest.mark.parametrize("op", ROWS, ids=lambda op: f"{op.mnemonic} {op.operands}")


@each_row
@pytest.mark.parametrize("most", [200, case(2**16, is_quick=False)], ids=["some", "all"])
def test_every_opcode_does_only_what_the_table_says(op, most):
    random = Random(op.pattern)
    words = list(filter(runnable, opcodes()[op]))
    words = random.sample(words, min(most, len(words)))
    assert words
    for word in words * max(1, 40 // len(words)):
        check_opcode(Bench(word), random)


@each_row
def test_every_listed_read_and_write_matters(op):
    random = Random(op.pattern)
    words = [word for word in opcodes()[op] if runnable(word)]
    if op.effect in (Effect.IN, Effect.OUT):
        words = [word for word in words if decode(word).fields["A"] == 0x3F]
    witnessed, listed = set(), set()
    for attempt in range(5000):
        if attempt > 20 and witnessed == listed:
            break
        bench = Bench(random.choice(words))
        instruction = bench.instruction
        before = random_state(random, op)
        outcome = bench.step(before)
        # A moving pointer's high byte comes last, and changes too seldom to wait for.
        for index, place in enumerate(outputs(instruction)[: -1 if op.step else None]):
            listed.add(("write", index))
            if get(before, place) != get(outcome.state, place):
                witnessed.add(("write", index))
        for index, place in enumerate([*instruction.reads, *instruction.flags_read]):
            listed.add(("read", index))
            again = bench.step(disturbed(before, [place], random))
            if effects(instruction, again) != effects(instruction, outcome):
                witnessed.add(("read", index))
    assert witnessed == listed


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"flags_read": ""}, "an unlisted read"),
        ({"reads": (3,)}, "an unlisted read"),
        ({"writes": ()}, "an unlisted write"),
        ({"flags_written": "ZC"}, "an unlisted write"),
        ({"op": replace(decode(0x1C34).op, cycles=2)}, "cycles"),
    ],
)
def test_a_wrong_row_is_caught(change, complaint):
    bench, random = Bench(0x1C34), Random(0)  # adc r3, r4
    bench.instruction = replace(bench.instruction, **change)
    with pytest.raises(AssertionError, match=complaint):
        all(check_opcode(bench, random) is None for _ in range(20))


def test_a_skip_passes_over_exactly_one_instruction_of_every_kind():
    """simavr 1.6 alone skips one word too many over some `adiw` and `sbiw`."""
    state = random_state(Random(0), decode(0).op)
    followers = [*range(0x9000, 0x9800), *(words[0] for words in opcodes().values())]
    for follower in filter(decode, followers):
        outcome = Bench(0x1000, follower).step(state)  # cpse r0, r0
        assert outcome.state.pc == outcome.cycles == 1 + decode(follower).op.words, hex(follower)


def test_every_other_opcode_is_refused_before_it_runs():
    state = random_state(Random(0), decode(0).op)
    stops = set()
    for word in range(65536):
        instruction = decode(word)
        if not instruction or instruction.op.effect is Effect.SYSTEM or not runnable(word):
            words = np.array([word, 0, 0], np.uint16)
            code = words.tobytes(), make_rules(words, range(2)), OPEN_RAM
            outcome = execute(*code, state, Mode.COUNT, 10)
            assert (outcome.steps, outcome.state) == (0, state), hex(word)
            stops.add(outcome.stop)
    assert stops == {Stop.INVALID, Stop.UNDEFINED, Stop.IO, Stop.SYSTEM}
