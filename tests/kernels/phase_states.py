"""Holds a kernel to its model on plain integers, phase by phase.

    places = follow(kernel, model, operands)

calls `model(*each, note=note)` and the kernel on each tuple of operands (see common/steps.py).
The results must be equal. And each byte of a noted value must be in a register, on the stack or in
z when its phase ends, *in the same place for all operands*. So nobody has to say which registers
the generator chose, but the operands should include a few random ones, which rule out chance.

- A value has as many bytes as its largest instance needs, in two's complement if any is negative.
  Note a mask as 0 or -1. A value that is 0 or 1 may also be the C or the T flag.
- If a phase runs several times, the first note of it is about the first time, and so on.
- The kernel must not branch on its operands.

`places[phase, symbol]` lists where each byte may be, lowest first, as sets of names such as "r7",
"stack[0]" (the top), "z[12]", "T" and "C". `kinds` sums that up, to test what a header says.
"""

import re
from collections import Counter, defaultdict

import numpy as np

FLAG_BITS = {"C": 0, "T": 6}


def follow(kernel, model, operands):
    runs = [kernel.run(*each) for each in operands]
    notes = [_notes(model, run) for run in runs]
    assert all(each.keys() == notes[0].keys() for each in notes), "The model's steps vary."
    states = phase_states([run.trace for run in runs], {phase for phase, _, _ in notes[0]})

    places = {}
    for key in notes[0]:
        phase, time, symbol = key
        assert time < len(states[phase]), f"The kernel has no phase {phase!r}, or too few."
        values = [each[key] for each in notes]
        assert len(set(values)) > 1, f"{symbol} after {phase!r} never varies; add operands."
        found = [states[phase][time].get(byte) for byte in _columns(values)]
        assert all(found), f"After {phase!r}, byte {found.index(None)} of {symbol} is nowhere."
        places.setdefault((phase, symbol), found)
    assert places, "The model notes nothing."
    return places


def kinds(places):
    """Which of "r", "stack", "z", "T" and "C" hold the whole of a value."""
    each_byte = ({re.match(r"\D+?(?=\[|\d|$)", name)[0] for name in byte} for byte in places)
    return set.intersection(*each_byte)


def _notes(model, run):
    noted, times = {}, Counter()

    def note(phase, /, **values):
        noted.update({(phase, times[phase], name): int(x) for name, x in values.items()})
        times[phase] += 1

    assert model(*run.operands, note=note) == run.result, f"The results differ for {run.operands}."
    return noted


def _columns(values):
    """For each byte of a number, what it is in each run."""
    is_signed = min(values) < 0
    bits = max(max(value, ~value).bit_length() for value in values) + is_signed
    return [bytes(value >> shift & 0xFF for value in values) for shift in range(0, bits, 8)]


def phase_states(traces, phases):
    """For each end of each phase: the places that hold a byte, by what it is in each run."""
    first = traces[0]
    for trace in traces:
        assert np.array_equal(trace.pc, first.pc), "The kernel branches on its operands."
        assert np.array_equal(trace.address, first.address), "Addresses depend on the operands."
    data = np.stack([np.frombuffer(trace.start.data, np.uint8) for trace in traces], axis=1)
    written, stored, sreg = (
        np.stack([getattr(trace, column) for trace in traces], axis=1)
        for column in ("written", "r", "sreg")
    )
    paths = [*map(first.phase, range(len(first))), ()]

    states = defaultdict(list)
    for step, path in enumerate(paths[:-1]):
        instruction = first.instruction(step)
        for i, register in enumerate(instruction.writes):
            data[register] = written[step] >> 8 * i & 0xFF
        if instruction.mnemonic in ("st", "std", "sts", "push"):
            data[first.address[step]] = stored[step]
        for depth in range(1, len(path) + 1):
            if (
                path[:depth] != paths[step + 1][:depth]
                and (name := ": ".join(path[:depth])) in phases
            ):
                states[name].append(_state(first, step, data, sreg[step]))
    return states


def _state(trace, step, data, sreg):
    stack = range(int(trace.sp[step]) + 1, trace.start.sp + 1)
    state = defaultdict(set)
    for name, span in (
        ("r{}", range(32)),
        ("stack[{}]", stack),
        ("z[{}]", trace.layout.buffers["z"]),
    ):
        for i, address in enumerate(span):
            state[data[address].tobytes()].add(name.format(i))
    for flag, bit in FLAG_BITS.items():
        state[(sreg >> bit & 1).tobytes()].add(flag)
    return state
