"""The bits that the taint calls clean, against simavr running the same code on other inputs."""

from collections import deque
from random import Random

import numpy as np
import pytest
from support import assemble, case

from avrkit.machine.actions import Kind
from avrkit.machine.taint import Taint
from avrkit.targets.avr import lowering, program
from avrkit.targets.avr.check.editing import with_words
from avrkit.targets.avr.decode import decode, encode
from avrkit.targets.avr.instructions import Effect

CROWD = {0, 1, 16, 17, 18, 19, 24, 25}
# r16 and r17 are secret. Only the low half of r18 is, and r19 is a constant. r24 is public.
SETUP = """movw r30, r22 $ ld r16, Z+ $ ld r17, Z $ movw r30, r20 $ ld r18, Z $ andi r18, 15
ldi r19, 0xc3 $ nop $ ret"""
EDGES = (0, 0xFFFF, 0x8080, 0x7F7F, 0x0101, 0x00FF, 0xFF00)


@pytest.fixture(scope="module")
def instructions():
    """Words by mnemonic. Constants are few, so that masks often clear or keep whole fields."""
    found = {"in": [encode("in", d=n, A=0x3F) for n in CROWD]}
    for word in range(65536):
        x = decode(word)
        is_plain = x and x.op.effect is Effect.NONE and "I" not in x.flags_written
        if is_plain and {*x.reads, *x.writes} <= CROWD and x.fields.get("k", 0) % 15 < 2:
            found.setdefault(x.op.mnemonic, []).append(word)
    return [*found.values(), *[found[name] for name in ("eor", "mov", "add", "adc", "and")] * 2]


def is_sound(routine, random):
    """Whether no clean bit depends on the secrets, and each constant one has its value."""
    operands = [(random.choice(EDGES), random.choice(EDGES)) for _ in range(6)]
    operands += [(random.getrandbits(16), random.getrandbits(16)) for _ in range(10)]
    calls = [routine.call(each) for each in operands]
    taint = Taint(calls[0])
    for name in "ab":
        taint.mark(calls[0].layout.buffers[name], 1)
    deque(taint.follow())
    ends = [[*call.outcome.state.data[:32], call.outcome.state.sreg] for call in calls]
    bits = np.unpackbits(np.array(ends, np.uint8)[..., None], axis=2, bitorder="little")
    claims = taint.cells[[*range(32), taint.flags_cell]]
    is_clean, is_constant = claims < 4, claims < 2
    return (bits == bits[0])[:, is_clean].all() and (bits[0] == claims)[is_constant].all()


def random_programs(instructions, count):
    random, base = Random(0), assemble(SETUP)
    for _ in range(count):
        words = [random.choice(random.choice(instructions)) for _ in range(random.randint(1, 8))]
        yield words, with_words(base, {base.program.code[-2]: words}, ()), random


@pytest.mark.parametrize("count", [400, case(10_000, is_quick=False)])
def test_a_clean_bit_does_not_depend_on_the_secrets(instructions, count):
    for words, routine, random in random_programs(instructions, count):
        assert is_sound(routine, random), [str(decode(word)) for word in words]


def test_a_wrong_rule_is_noticed(instructions, monkeypatch):
    monkeypatch.setitem(lowering._BY_MNEMONIC, "ori", Kind.AND)
    monkeypatch.setattr(program, "lower", lowering.lower.__wrapped__)
    assert not all(is_sound(*each[1:]) for each in random_programs(instructions, 400))
