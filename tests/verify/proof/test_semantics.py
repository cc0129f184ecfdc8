"""The prover's polynomials, evaluated on real bytes, against simavr running the same code."""

from collections import defaultdict
from functools import cache
from random import Random

import numpy as np
import pytest
from support import case

from avrkit.machine.layout import lay_out
from avrkit.machine.outcome import Mode, State
from avrkit.spec.named_contracts import make_contract
from avrkit.targets.avr.chips import ATMEGA128, FLAGS
from avrkit.targets.avr.decode import decode
from avrkit.targets.avr.instructions import OPS, Effect
from avrkit.targets.avr.proof import alu
from avrkit.targets.avr.simulator.core import execute
from avrkit.targets.avr.simulator.guard import make_rules
from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Facts
from avrkit.verify.proof.core.polynomial import BIT, Poly
from avrkit.verify.proof.core.values import now
from avrkit.verify.proof.samples import Samples

LAYOUT = lay_out(ATMEGA128, make_contract("mul", 8), b"")
RUNS = 48
EDGES = (0, 1, 0x0F, 0x10, 0x7F, 0x80, 0xFE, 0xFF)
CROWD = {0, 1, 16, 17, 18, 24, 25}  # So few registers that each instruction feeds the next.
ARITHMETIC = [op.mnemonic for op in OPS if op.effect is Effect.NONE]


class Guide:
    """Offers no lemma. It may unfold every byte, which rewrites sums the most."""

    def __init__(self, unfolds):
        self.unfolds, self.unfolded, self.solved = unfolds, set(), {}

    def defined(self, definition):
        if self.unfolds:
            self.unfolded.add(definition.remainder)

    def before_dividing(self, _):
        pass

    selecting_by = before_dividing


@cache
def opcodes():
    by_mnemonic = defaultdict(list)
    for word in range(65536):
        if (x := decode(word)) and x.op.effect is Effect.NONE and {*x.reads, *x.writes} <= CROWD:
            by_mnemonic[x.op.mnemonic].append(word)
    return by_mnemonic


def on_simavr(words, start):
    code = np.array([*words, 0, 0], np.uint16)
    guarded = code.tobytes(), make_rules(code, range(len(words) + 1)), LAYOUT
    sreg = sum(bit << place for place, bit in enumerate(start[32:]))
    state = State(bytes(start[:32]).ljust(ATMEGA128.ram.stop, b"\0"), sreg, 0, 0)
    cycles = sum(decode(word).op.cycles for word in words)
    end = execute(*guarded, state, Mode.TRACE, max_cycles=cycles, max_rows=len(words)).state
    assert end.pc == len(words)
    return [*end.data[:32], *(end.sreg >> place & 1 for place in range(8))]


def agrees(words, random, unfolds=False):
    facts = Facts()
    first = [Poly.variable(facts.unknown(span)) for span in [(0, 255)] * 32 + [BIT] * 8]
    flags = dict(zip(FLAGS, first[32:], strict=True))
    chip = alu.Alu(Arithmetic(facts, Guide(unfolds)), first[:32], flags)
    for word in words:
        chip.execute(decode(word))
    last = [now(x) for x in (*chip.registers, *(chip.flags[flag] for flag in FLAGS))]

    starts = [
        [*random.choices(EDGES if run % 2 else range(256), k=32), *random.choices(BIT, k=8)]
        for run in range(RUNS)
    ]
    samples = Samples(facts, dict(enumerate(zip(*starts, strict=True))))
    seen = [samples.span(Poly.variable(variable)) for variable in range(len(facts.spans))]
    spans_hold = all(a <= b and c <= d for (a, d), (b, c) in zip(facts.spans, seen, strict=True))
    equations_hold = all(samples.span(zero) == (0, 0) for zero in facts.equations)
    ends = np.transpose([samples.values(x) for x in last]).tolist()
    return spans_hold and equations_hold and ends == [on_simavr(words, x) for x in starts]


@pytest.mark.parametrize("mnemonic", ARITHMETIC)
def test_each_instruction(mnemonic):
    random = Random(mnemonic)
    for word in random.choices(opcodes()[mnemonic], k=12):
        assert agrees([word], random), str(decode(word))


@pytest.mark.parametrize("unfolds", [False, True])
@pytest.mark.parametrize("count", [25, case(150, is_quick=False)])
def test_random_programs(unfolds, count):
    random = Random(unfolds)
    masks = [word for word in opcodes()["sbc"] if not decode(word).reads]
    kinds = [*opcodes().values(), *[masks, opcodes()["and"], opcodes()["eor"]] * 3]
    for _ in range(count):
        words = [random.choice(random.choice(kinds)) for _ in range(5 if unfolds else 10)]
        assert agrees(words, random, unfolds), [str(decode(word)) for word in words]


def test_wrong_semantics_are_noticed(monkeypatch):
    word = next(word for word in opcodes()["eor"] if decode(word).reads)
    monkeypatch.setitem(alu._LOGIC, "eor", alu._LOGIC["or"])
    assert not agrees([word], Random(0))
