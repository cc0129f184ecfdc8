"""How far each carry, or borrow, travelled."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.actions import Kind
from avrkit.machine.events import Events


@dataclass(frozen=True)
class Carries:
    """Columns, with a row for each carry that an addition or a subtraction took in."""

    step: NDArray[np.intp]  # The first instruction that it entered.
    distance: NDArray[np.intp]  # How many limbs it changed.
    room: NDArray[np.intp]  # How many it could have, before its chain ended.


def carries(events: Events) -> Carries:
    """A carry travels on only through a limb that would not have carried without it.

    That is a sum of all ones, or a difference of zero. Any other absorbs it, or starts a new one.
    """
    steps = events.steps(lambda action: "C" in action.flags_written)
    fact = events.column
    takes = fact(lambda action: action.takes_carry and bool(action.writes))[steps]
    adds = fact(lambda action: action.kind is Kind.ADD)[steps]
    n_read = fact(lambda action: len(action.reads), np.uint8)[steps]  # A mask, x - x - C, has 0.
    x = events.x[steps].astype(int)
    y = np.where(n_read == 2, events.y[steps], fact(lambda action: action.constant, int)[steps])

    enters = takes & (events.flag("C")[steps] ^ fact(events.chip.inverts_carry)[steps])
    passes = enters & (n_read > 0) & np.where(adds, x + y + 1 == 1 << events.chip.limb_bits, x == y)
    goes_on = np.concatenate(([False], passes[:-1])) & enters
    firsts = np.flatnonzero(enters & ~goes_on)
    return Carries(steps[firsts], _lengths(firsts, goes_on), _lengths(firsts, takes))


def _lengths(firsts: NDArray[np.intp], continues: NDArray[np.bool_]) -> NDArray[np.intp]:
    """From each first place to the next that does not continue it."""
    stops = np.append(np.flatnonzero(~continues), len(continues))
    ends: NDArray[np.intp] = stops[np.searchsorted(stops, firsts, side="right")]
    return ends - firsts
