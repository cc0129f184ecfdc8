"""A model of the power that a run draws: it follows the bits of the values that are handled."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from avrkit.machine.actions import STORES
from avrkit.machine.events import Events


class PowerModel(StrEnum):
    WEIGHT = "weight"  # The ones in a value.
    DISTANCE = "distance"  # The bits in which it differs from the value before it.


def leaked_bits(events: Events, model: PowerModel) -> NDArray[np.int64]:
    """For each cycle. A value that is written or stored counts in its instruction's last cycle."""
    is_store = events.column(lambda action: action.kind in STORES)
    steps = np.flatnonzero(is_store | events.column(lambda action: bool(action.writes)))
    values = np.where(is_store, events.y, events.written)[steps].astype(np.int64)
    if model is PowerModel.DISTANCE:
        values ^= np.append(0, values)[:-1]
    ends = events.clock[events.starts[np.searchsorted(events.starts, steps, side="right")]]
    leaked = np.bincount(ends - 1, np.bitwise_count(values), minlength=events.clock[-1])
    return leaked.astype(np.int64)
