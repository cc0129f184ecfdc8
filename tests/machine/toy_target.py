"""A target that is nothing like the AVR: 16 registers of 16 bits, and other flags.

It is as small as a target can be. Its instructions are `Action`s already, and Python runs them.
"""

from dataclasses import replace
from random import Random
from types import SimpleNamespace

import numpy as np

from avrkit.machine.actions import Action, ActionTable, Group, Kind
from avrkit.machine.chip import Chip, Convention
from avrkit.machine.entry import Passed
from avrkit.machine.events import Events
from avrkit.machine.outcome import Mode, Outcome, State, Stop
from avrkit.machine.program import Program
from avrkit.spec.named_contracts import make_contract
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.target import Verifiable

TOY = Chip(
    name="toy",
    label="Toy",
    simulator="Python",
    clock_hz=10**6,
    flash_bytes=4096,
    ram=range(0x200, 0xA00),
    return_bytes=2,
    limb_bits=16,
    limb="word",
    n_registers=16,
    pointers={},
    flags={"I": "interrupts enabled", "Z": "zero", "C": "carry"},
    flag_bits=range(3),
    convention=Convention(saved=(0, 1), zeros=(), status=12, return_mnemonic="leave"),
    register_names={n: f"r{n}" for n in range(16)},
)
CARRY = TOY.flag_mask("C")
POINTERS = {"z": 12, "a": 13, "b": 14}
COLUMNS = ("pc", "cycles", "x", "y", "written", "cell", "sp", "flags")


def assemble(line):
    """Registers come first, as numbers. `get` and `put` end with a buffer and an index."""
    name, *operands = line.split()
    r = tuple(int(each) for each in operands if each.isdigit())
    pointer = tuple(POINTERS[each] for each in operands if each in POINTERS)
    plus = Action(Kind.ADD, Group.ADD, name, r, r[:1], flags_written="C")
    return {
        "get": Action(Kind.LOAD, Group.LOAD, name, (), r[:1], pointer=pointer, cycles=3),
        "put": Action(Kind.STORE, Group.STORE, name, r[:1], pointer=pointer, cycles=3),
        "zero": Action(Kind.CONSTANT, Group.MOVE, name, (), r),
        "times": Action(Kind.PRODUCT, Group.MULTIPLY, name, r[2:], r[:2], cycles=5),
        "plus": plus,
        "plusc": replace(plus, flags_read="C"),
        "test": Action(Kind.BRANCH_ON_BIT, Group.CONTROL, name, r, from_bit=15),
        "leave": Action(Kind.RETURN, Group.CONTROL, name),
    }[name]


class ToyProgram(Program):
    def __init__(self, text):
        super().__init__(TOY)
        self.lines = text.splitlines()
        self.code, self.symbols = range(len(self.lines)), {"kernel": 0}
        self.table = ActionTable(list(map(assemble, self.lines)), np.arange(len(self.lines)))

    actions = property(lambda self: self.table)
    line_table = property(lambda self: [(2 * pc, f"toy:{pc + 1}") for pc in self.code])

    def successors(self, pc):
        return [pc + 1]

    def return_address(self, pc):
        return [pc + 1]

    def quote(self, pc):
        return self.lines[pc]

    def gloss(self, pc):
        return self.action(pc).kind.name.lower()

    def disassembly(self):
        return "\n".join(self.lines)


class ToyRoutine(Verifiable):
    passed = property(
        lambda _: {r: Passed(name, 0, is_address=True) for name, r in POINTERS.items()}
    )

    def __init__(self, text, bits):
        super().__init__(ToyProgram(text), "kernel", make_contract("mul", bits))

    def start(self, layout, operands, caller):
        data = bytearray(Random(caller.noise).randbytes(TOY.ram.stop))
        layout.fill(data, operands)
        for name, register in POINTERS.items():
            TOY.limbs(data)[register] = layout.buffers.get(name, TOY.ram).start
        return State(bytes(data), int(caller.interrupts), 0, layout.stack.stop - 2)

    def simulate(self, layout, start, mode, max_cycles, max_rows=0):
        data, flags, rows = bytearray(start.data), start.sreg, []
        cells = TOY.limbs(data)
        for pc, action in enumerate(self.program.actions.distinct):
            x, y, *_ = (*(cells[register] for register in action.reads), 0, 0)
            cell = written = 0
            if action.pointer:
                index = int(self.program.lines[pc].split()[-1])
                cell = (cells[action.pointer[0]] // 2 + index) % len(cells)  # It has no guard.
                written = cells[cell] = x if action.reads else cells[cell]
            elif action.kind is Kind.RETURN:
                cell = start.sp // 2 + 1
            elif action.kind is Kind.PRODUCT:
                written = x * y
            elif action.kind is Kind.ADD:
                carry, written = divmod(x + y + bool(action.flags_read and flags & CARRY), 1 << 16)
                flags = flags & ~CARRY | CARRY * carry
            for k, register in enumerate(action.writes):
                cells[register] = written >> 16 * k & 0xFFFF
            rows.append((pc, action.cycles, x, y, written, cell, start.sp // 2, flags))
        columns = dict(zip(COLUMNS, np.array(rows, np.uint32).T, strict=True))
        cycles, last = int(columns["cycles"].sum()), len(rows) - 1
        if mode is Mode.PROFILE:
            columns = {"counts": np.ones(len(rows), np.uint64), "cycles": columns["cycles"]}
        end = State(bytes(data), flags, last, start.sp + 2)
        return Outcome(Stop.RETURNED, end, len(rows), cycles, 0, last, start.sp, 0, columns)

    def trace(self, layout, start, outcome):
        events = Events(self.program, layout, start, self.passed, **outcome.columns)
        return SimpleNamespace(events=events)

    def explain(self, outcome, layout):
        raise AssertionError("Straight code always returns.")

    def convention_cycles(self, profile):
        return 1

    def convention_breaches(self, call):
        before, after = (TOY.limbs(state.data) for state in (call.start, call.outcome.state))
        return [f"r{n} is changed." for n in TOY.convention.saved if before[n] != after[n]]

    def likely_causes(self, failing, is_endless=False):
        return []

    def execution(self, facts, interrupts):
        raise Stuck("This target has no semantics for the prover.")


def product_scanning(n):
    """z := a * b on n words. r2 is zero, r3 and r4 are factors, and r5 and r6 their product."""
    low, middle, top = 7, 8, 9
    lines = [f"zero {register}" for register in (2, low, middle, top)]
    for k in range(2 * n - 1):
        for i in range(max(0, k - n + 1), min(k, n - 1) + 1):
            lines += [f"get 3 a {i}", f"get 4 b {k - i}", "times 5 6 3 4"]
            lines += [f"plus {low} 5", f"plusc {middle} 6", f"plusc {top} 2"]
        lines += [f"put {low} z {k}", f"zero {low}"]
        low, middle, top = middle, top, low
    return "\n".join([*lines, f"put {low} z {2 * n - 1}", "leave"])
