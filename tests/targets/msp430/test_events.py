"""Random programs: the guard holds, the events retell the run, and clean bits hold no secret."""

from collections import Counter, deque
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from small_msp430 import of_words
from support import case

from avrkit import KernelFault
from avrkit.analysis.values.dataflow import dataflow
from avrkit.analysis.values.replay import replay
from avrkit.machine.actions import Group, Kind
from avrkit.machine.entry import Caller
from avrkit.machine.outcome import Mode as Running
from avrkit.machine.outcome import Stop
from avrkit.machine.taint import Taint
from avrkit.targets.msp430 import lowering, trace
from avrkit.targets.msp430.chips import CG, SP, SR, multiplier_addresses
from avrkit.targets.msp430.chips import MSP430F5529 as CHIP
from avrkit.targets.msp430.instructions import (
    BY_MNEMONIC,
    OPS,
    Form,
    Instruction,
    Mode,
    Operand,
    decode,
    encode,
)

EDGES = (0, 0xFFFF_FFFF, 0x8000_8000, 0x7FFF_0080, 0x0001_00FF, 0xFF00_0001)
PORTS = {name: Operand(Mode.ABSOLUTE, value=at) for name, at in multiplier_addresses(CHIP).items()}
A, B = Operand(Mode.INDIRECT, 13), Operand(Mode.INDEXED, 14, 2)
CROWD = [Operand(Mode.REGISTER, n) for n in (4, 5, 6, 7)]
RET, NOP = 0x4130, 0x4303
STRAIGHT = [op for op in OPS if op.form in (Form.DOUBLE, Form.SINGLE, Form.SHIFT)]


def make(name, source, target=None, **more):
    return Instruction(BY_MNEMONIC[name], source, target, **more)


def number(value):
    return Operand(Mode.CONSTANT if value in (0, 1, 2, 4, 8, 0xFFFF) else Mode.IMMEDIATE, CG, value)


# r4 and r5 are secret. Only four bits of r6 are, and r7 is a constant.
SETUP = [
    *map(make, ["mov"] * 4, (A, B, Operand(Mode.INDIRECT, 14), number(0xC3A5)), CROWD),
    make("and", number(0x0F00), CROWD[2]),
]


def random_piece(random):
    """One instruction, or a few that use the stack or the multiplier."""
    choose, is_byte = random.choice, random.random() < 0.3
    in_z = Operand(Mode.INDEXED, 12, random.randrange(0, 4, 2 - is_byte))
    constant = number(choose((0, 1, 8, 0xFFFF, 0x00FF, 0x8000, 0x0FF0)))
    target = choose((*CROWD, in_z))
    source = choose((*CROWD, *CROWD, in_z, A, constant, constant, Operand(Mode.REGISTER, SR)))
    op, popped = choose(STRAIGHT), Operand(Mode.INCREMENT, SP)
    match random.randrange(12):
        case 0:
            target = choose(CROWD)
            pop = make("mov", popped, target, is_byte=random.random() < 0.3)
            return [make("push", source, is_byte=is_byte), pop]
        case 1:
            pairs = zip(("pushm", "popm"), random.sample(CROWD[1:], 2), strict=True)
            return [make(name, None, highest, count=2) for name, highest in pairs]
        case 2:
            mode = choose(("MPY", "MPYS", "MAC", "MACS"))
            first = choose(([mode], [f"{mode}32L", f"{mode}32H"]))
            ports = [*first, *choose((["OP2"], ["OP2L", "OP2H"]))]
            result = PORTS[choose(("RES0", "RES1", "RES3", "SUMEXT", "MPY32CTL0"))]
            writes = [make("mov", choose((*CROWD, constant)), PORTS[name]) for name in ports]
            return [*writes, *[decode([NOP])] * 5, make("add", result, choose(CROWD))]
        case 3:
            return [
                make(choose(("bic", "bis")), number(choose((1, 2, 4))), Operand(Mode.REGISTER, SR))
            ]
    if op.form is Form.SHIFT:
        return [Instruction(op, None, choose(CROWD), count=random.randint(1, 4))]
    if op.mnemonic in ("swpb", "sxt"):
        return [Instruction(op, None, choose(CROWD))]
    return [Instruction(op, source if op.form is Form.DOUBLE else None, target, is_byte)]


def random_programs(count):
    """Each with 12 calls on other secrets."""
    random = Random(0)
    for _ in range(count):
        code = [each for _ in range(random.randint(1, 6)) for each in random_piece(random)]
        routine = of_words([*(word for each in SETUP + code for word in encode(each)), RET], CHIP)
        operands = [random.choices(EDGES, k=2) for _ in range(5)]
        operands += [(random.getrandbits(32), random.getrandbits(32)) for _ in range(7)]
        try:
            yield "; ".join(map(str, code)), list(map(routine.call, operands))
        except KernelFault as fault:
            if fault.reason != "mixed_widths":
                raise


def cells_of(call):
    return [*CHIP.register_names, *CHIP.cells(call.layout.buffers["z"])]


def is_sound(calls):
    """Whether no clean bit depends on the secrets, and each constant one has its value."""
    taint, cells = Taint(calls[0]), cells_of(calls[0])
    for name in "ab":
        taint.mark(CHIP.cells(calls[0].layout.buffers[name]), 1)
    deque(taint.follow())
    ends = np.array([np.frombuffer(call.outcome.state.data, "<u2")[[*cells, SR]] for call in calls])
    bits = ends[..., None] >> np.arange(16) & 1
    claims = taint.cells[[*cells, taint.flags_cell]]
    is_clean, is_constant = claims < 4, claims < 2
    return (bits == bits[0])[:, is_clean].all() and (bits[0] == claims)[is_constant].all()


@pytest.mark.parametrize("count", [20, case(1000, is_quick=False)])
def test_the_events_retell_the_run_and_a_clean_bit_holds_no_secret(count):
    for text, calls in random_programs(count):
        assert is_sound(calls), text
        call, events = calls[-1], calls[-1].events
        retold = list(CHIP.limbs(call.start.data))
        for write in replay(dataflow(events)).writes:
            retold[write.cell] = write.limb
        end, cells = CHIP.limbs(call.outcome.state.data), cells_of(call)
        assert [retold[cell] for cell in cells] == [end[cell] for cell in cells], text
        assert events.clock[events.starts].tolist() == call.trace.clock.tolist(), text


def test_a_wrong_rule_is_noticed(monkeypatch):
    monkeypatch.setitem(lowering._KINDS, "bis", (Kind.AND, Group.LOGIC))
    monkeypatch.setattr(trace, "lower", lowering.lower.__wrapped__)
    monkeypatch.setattr(trace, "_lowered", trace._lowered.__wrapped__)
    assert not all(is_sound(calls) for _, calls in random_programs(400))


def wild_words(random):
    """Any instruction, with small offsets, so that some programs run on."""
    while not (found := decode([random.getrandbits(16)])):
        pass
    near = [x and x._replace(value=random.randrange(0, 8, 2)) for x in (found.source, found.target)]
    if found.op.form is Form.JUMP:
        return [found.op.opcode | random.randint(-4, 4) & 0x3FF]
    sides = zip((found.source, found.target), near, strict=True)
    source, target = (new if old and old.has_word else old for old, new in sides)
    return encode(replace(found, source=source, target=target))


@pytest.mark.parametrize("count", [100, case(1500, is_quick=False)])
def test_whatever_a_program_does_it_stays_within_bounds_and_is_explained(count):
    stops, random = Counter(), Random(0)
    aims = [
        make("mov", Operand(Mode.REGISTER, 12), Operand(Mode.REGISTER, n)) for n in range(4, 12)
    ]
    for _ in range(count):
        body = [word for _ in range(random.randint(1, 6)) for word in wild_words(random)]
        routine = of_words([*(encode(each)[0] for each in aims), *body, RET], CHIP)
        layout = routine.usual_layout
        start = routine.start(layout, (1, 2), Caller())
        counted, *others = (routine.simulate(layout, start, mode, 500, 501) for mode in Running)
        assert {(each.stop, each.state, each.cycles) for each in others} == {
            (counted.stop, counted.state, counted.cycles)
        }
        changed = np.frombuffer(start.data, "u1") != np.frombuffer(counted.state.data, "u1")
        for span in (range(CHIP.ram.start), layout.buffers["z"], layout.stack):
            changed[span.start : span.stop] = False
        assert not changed.any()
        events = routine.trace(layout, start, others[-1]).events
        assert events.clock[-1] == counted.cycles
        replay(dataflow(events))
        if counted.stop is not Stop.RETURNED:
            assert str(routine.explain(counted, layout)).endswith(".")
        stops[counted.stop] += 1
    assert len(stops) >= 8
