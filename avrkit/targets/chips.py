"""Every chip by its name, and the target that it belongs to."""

import importlib
from functools import cache
from typing import TYPE_CHECKING

from avrkit.errors import InputError, unknown
from avrkit.machine.chip import Chip
from avrkit.targets.avr import chips as avr
from avrkit.targets.fpga.chips import ICE40
from avrkit.targets.msp430 import chips as msp430

if TYPE_CHECKING:
    from avrkit.targets.target import Target

DEFAULT_CHIP = avr.ATMEGA128
CHIPS: dict[str, Chip] = {**avr.CHIPS, **msp430.CHIPS}
# The default chip of each target, by the name of its folders and of its cell magic.
FAMILIES: dict[str, Chip] = {"avr": DEFAULT_CHIP, "msp430": msp430.MSP430F1611}
FPGA = ICE40.name  # It runs no program, so it is not among those, and has no `Target`.


def is_circuit(name: object) -> bool:
    return isinstance(name, str) and name.lower() == FPGA


def find_chip(name: str | None) -> Chip:
    """In any letter case. By default, the ATmega128."""
    if name is None:
        return DEFAULT_CHIP
    if is_circuit(name):
        raise InputError(
            f"The {FPGA} is an FPGA, and runs no program. It has only the circuits that `avrkit "
            f"list --chip {FPGA}` shows. For this, choose from: {', '.join(CHIPS)}."
        )
    if not isinstance(name, str) or name.lower() not in CHIPS:
        raise unknown("chip", name, (*CHIPS, FPGA))
    return CHIPS[name.lower()]


def find_avr(name: str | None, what: str) -> Chip:
    """The same, for a feature that only the AVR has."""
    if is_circuit(name) or (chip := find_chip(name)).name not in avr.CHIPS:
        raise InputError(f"{what} is for the AVR only. Choose from: {', '.join(avr.CHIPS)}.")
    return chip


def family(chip: Chip) -> str:
    """Its key in `FAMILIES`."""
    return "msp430" if chip.name in msp430.CHIPS else "avr"


@cache
def target_of(chip: Chip) -> "Target":
    """It is imported on first use, so nobody waits for a target that they do not use."""
    found: Target = importlib.import_module(f"avrkit.targets.{family(chip)}.target").TARGET(chip)
    return found
