"""Seeded random programs: whatever they do, the guard keeps them inside what they may touch."""

from collections import Counter
from random import Random

import numpy as np
from support import assemble

from avrkit.machine.entry import Caller
from avrkit.machine.layout import lay_out
from avrkit.machine.outcome import Mode, Stop
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.chips import ATMEGA128
from avrkit.targets.avr.decode import decode
from avrkit.targets.avr.instructions import OPS, Effect
from avrkit.targets.avr.simulator.core import execute
from avrkit.targets.avr.simulator.guard import make_rules

LAYOUT = lay_out(ATMEGA128, make_contract("mul", 512), bytes(100))
AIM_POINTERS = [0x01DB, 0x01EC, 0x01FC]  # X at a; Y and Z at z.
RET = 0x9508
ROWS = [op for op in OPS if op.effect is not Effect.SYSTEM]


def random_word(random, wild):
    """Any word at all, or one drawn evenly from the table's rows so that programs run on."""
    if random.random() < wild:
        return random.getrandbits(16)
    op = random.choice(ROWS)
    word = int("".join(c if c in "01" else random.choice("01") for c in op.pattern if c != " "), 2)
    if op.effect in (Effect.IN, Effect.OUT):
        word = word & 0xF9F0 | 0x0600 | random.choice((13, 14, 15))
    elif op.effect in (Effect.JUMP, Effect.CALL) and op.operands and op.words == 1:
        word = word & 0xF000 | random.randint(-6, 6) & 0xFFF
    elif op.effect is Effect.BRANCH:
        word = word & 0xFC07 | (random.randint(-6, 6) & 0x7F) << 3
    return word


def test_random_programs_stay_within_bounds():
    writable = {*LAYOUT.buffers["z"], *LAYOUT.static, *LAYOUT.stack}
    readable = writable | {*LAYOUT.buffers["a"], *LAYOUT.buffers["b"], LAYOUT.stack.stop}
    fixed = np.array(sorted({*range(0x20, 0x1100)} - writable - {0x5D, 0x5E, 0x5F}))
    stops, steps = Counter(), 0
    routine = assemble("ret", 512)
    for seed in range(6000):
        random = Random(seed)
        wild = random.choice((0, 0, 0.1, 1))
        body = [random_word(random, wild) for _ in range(random.randint(1, 40))]
        words = np.array([*AIM_POINTERS, *body, RET, 0], np.uint16)
        rules = make_rules(words, range(len(words) - 1))
        code = words[:-1].tobytes(), rules, LAYOUT
        operands = random.getrandbits(512), random.getrandbits(512)
        start = routine.start(LAYOUT, operands, Caller(noise=seed % 50))

        count, profile, trace = (execute(*code, start, mode, 20_000, 20_001) for mode in Mode)
        for other in (profile, trace):
            assert (other.stop, other.state, other.cycles) == (
                count.stop,
                count.state,
                count.cycles,
            )
        assert profile.columns["cycles"].sum() == trace.columns["cycles"].sum() == count.cycles

        before, after = (np.frombuffer(state.data, np.uint8) for state in (start, count.state))
        assert np.array_equal(before[fixed], after[fixed]), seed
        ran = zip(trace.columns["pc"].tolist(), trace.columns["address"].tolist(), strict=True)
        for pc, address in set(ran):
            effect = decode(int(words[pc])).op.effect
            if effect in (Effect.STORE, Effect.PUSH, Effect.CALL):
                assert address in writable, seed
            elif effect in (Effect.LOAD, Effect.POP, Effect.RETURN):
                assert address in readable, seed
        stops[count.stop] += 1
        steps += count.steps
    assert set(stops) == set(list(Stop)[: Stop.ODD_ADDRESS]) - {Stop.PAUSED, Stop.TRACE_CAP}
    assert steps > 100_000
