"""Random programs that branch: what the prover makes of them, against simavr on real bytes."""

from functools import cache
from itertools import count
from random import Random

import pytest
from proof_agreement import EDGES, agrees
from support import case

import avrkit
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.verify.proof.core import joins

AT = {"a": "r18:r17:r16", "b": "r21:r20:r19", "z": "r21:r20:r19:r18:r17:r16"}
START = "bst r16, 0 $ sts cell, r17 $ cp r18, r19"
END = "lds r20, cell $ in r21, 0x3f $ cbr r21, 0x80 $ ret"
STEPS = [
    *(f"{op} {{d}}, {{r}}" for op in ("add", "adc", "sub", "sbc", "cp", "cpc", "mov") * 2),
    *(f"{op} {{d}}" for op in ("com", "neg", "inc", "dec", "clr", "tst", "lsr", "rol")),
    *(f"{op} {{d}}, {{k}}" for op in ("subi", "sbci", "ldi", "cpi", "ori")),
    "add {d}, {r} $ adc {r}, r1",
    "sub r16, r19 $ sbc r17, r20 $ sbc r18, r21",
    "sbc {d}, {d}",
    "sts cell, {d}",
    "lds {d}, cell",
    "push {d} $ pop {r}",
    "bst {d}, 7",
    "in {d}, 0x3f $ cbr {d}, 0x80",
    "in r0, 0x3f $ com {d} $ out 0x3f, r0",
    "in r0, 0x3f $ cp {d}, {r} $ in {d}, 0x3f $ eor {d}, r0",
    "sec",
]
JUMPS = [
    *("brcc", "brcs", "brcc", "brcs", "breq", "brne", "brmi", "brts", "brlt"),
    *("sbrc {d}, 0 $ rjmp", "sbrs {d}, 7 $ rjmp", "cpse {d}, {r} $ rjmp"),
]


def program(random, labels):
    def line(choices):
        d, r = (f"r{random.randrange(16, 22)}" for _ in range(2))
        return random.choice(choices).format(d=d, r=r, k=random.choice(EDGES))

    def steps():
        return [line(STEPS) for _ in range(random.randrange(3))]

    def fork(depth):
        other, done = f".L{next(labels)}", f".L{next(labels)}"
        first = steps() + (fork(depth - 1) if depth and random.random() < 0.3 else [])
        leave = END if random.random() < 0.1 else f"rjmp {done}"
        return [f"{line(JUMPS)} {other}", *first, leave, f"{other}:", *steps(), f"{done}:"]

    return "\n".join([START, *steps(), *fork(1), *steps(), *fork(0), END])


@cache
def routines(seed, n_programs):
    random, labels = Random(seed), count()
    texts = [f".global k{i}\nk{i}:\n{program(random, labels)}" for i in range(n_programs)]
    source = "\n".join([*texts, ".lcomm cell, 1", ""])
    first = avrkit.build(source, "mul", 24, entry="k0", at=AT).internals.routine
    return {
        text: AvrRoutine(first.program, f"k{i}", first.contract, first.placement)
        for i, text in enumerate(texts)
    }


@pytest.mark.parametrize("splits", [False, True])
@pytest.mark.parametrize("n_programs", [12, case(200, is_quick=False)])
def test_random_programs(n_programs, splits):
    verdicts = {text: agrees(each, splits) for text, each in routines(0, n_programs).items()}
    assert [text for text, verdict in verdicts.items() if verdict is False] == []
    assert sum(map(bool, verdicts.values())) > 0.6 * n_programs


def test_a_wrong_join_is_noticed(monkeypatch):
    either = joins.Join.either
    monkeypatch.setattr(joins.Join, "either", lambda join, x, y: either(join, y, x))
    assert any(agrees(each, splits=False) is False for each in routines(0, 12).values())
