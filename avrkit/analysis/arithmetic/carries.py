"""How far each carry, or borrow, travelled."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.trace import Trace
from avrkit.targets.avr.chips import SREG
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.instructions import Effect

_TAKERS = ("adc", "sbc", "sbci")


@dataclass(frozen=True)
class Carries:
    """Columns, with a row for each carry that an `adc`, `sbc` or `sbci` took in."""

    step: NDArray[np.intp]  # The first instruction that it entered.
    distance: NDArray[np.intp]  # How many bytes it changed.
    room: NDArray[np.intp]  # How many it could have, before its chain ended.


def carries(trace: Trace) -> Carries:
    """A carry travels on only through a byte that would not have carried without it.

    That is a sum of ff, or a difference of 00. Any other byte absorbs it, or starts a new one.
    """
    steps = trace._steps_of(_sets_carry)
    size = max(trace.code) + 1
    takes, adds, is_mask = (np.zeros(size, bool) for _ in range(3))
    constant = np.full(size, -1)
    for pc, instruction in trace.code.items():
        name, fields = instruction.op.mnemonic, instruction.fields
        takes[pc], adds[pc] = name in _TAKERS, name == "adc"
        is_mask[pc] = name == "sbc" and fields["d"] == fields["r"]
        constant[pc] = fields["k"] if name == "sbci" else -1

    pcs, d = trace.pc[steps], trace.d[steps].astype(int)
    r = np.where(constant[pcs] < 0, trace.r[steps], constant[pcs])
    before = np.concatenate(([trace.start.sreg], trace.sreg[:-1]))
    enters = takes[pcs] & (before[steps] & 1 == 1)
    passes = enters & ~is_mask[pcs] & np.where(adds[pcs], d + r == 0xFF, d == r)
    goes_on = np.concatenate(([False], passes[:-1])) & enters
    firsts = np.flatnonzero(enters & ~goes_on)
    return Carries(steps[firsts], _lengths(firsts, goes_on), _lengths(firsts, takes[pcs]))


def _sets_carry(instruction: Instruction) -> bool:
    restores = instruction.op.effect is Effect.OUT and instruction.fields["A"] == SREG
    return restores or "C" in instruction.flags_written


def _lengths(firsts: NDArray[np.intp], continues: NDArray[np.bool_]) -> NDArray[np.intp]:
    """From each first place to the next that does not continue it."""
    stops = np.append(np.flatnonzero(~continues), len(continues))
    ends: NDArray[np.intp] = stops[np.searchsorted(stops, firsts, side="right")]
    return ends - firsts
