"""The AVRs that we simulate, and the registers and flags that have names on all of them."""

from dataclasses import replace

from avrkit.machine.chip import Chip, Convention
from avrkit.targets.avr.convention import CALLEE_SAVED, STATUS_REGISTER, ZERO_REGISTER

POINTERS = {"X": 26, "Y": 28, "Z": 30}
MAX_DISPLACEMENT = 63

# I/O addresses, as `in` and `out` take them. In data space they lie IO_START higher.
IO_START = 0x20
RAMPZ, EIND, SPL, SPH, SREG = range(0x3B, 0x40)  # The first two only where flash is large.

_FLAG_MEANINGS = {
    "C": "carry",
    "Z": "zero",
    "N": "negative",
    "V": "overflow",
    "S": "sign",
    "H": "half carry",
    "T": "the bit of bst and bld",
    "I": "interrupts enabled",
}
FLAGS = "".join(_FLAG_MEANINGS)  # By bit number in SREG.

ATMEGA128 = Chip(
    name="atmega128",
    label="ATmega128",
    simulator="simavr",
    clock_hz=7_372_800,  # That of the MICAz sensor node, for which the papers give seconds.
    flash_bytes=0x20000,
    ram=range(0x100, 0x1100),
    return_bytes=2,
    limb_bits=8,
    limb="byte",
    n_registers=32,
    pointers={name: (low, low + 1) for name, low in POINTERS.items()},
    flags=_FLAG_MEANINGS,
    convention=Convention(CALLEE_SAVED, (ZERO_REGISTER,), STATUS_REGISTER, "ret"),
    register_names={n: f"r{n}" for n in range(32)},
)
ATMEGA328P = replace(
    ATMEGA128,
    name="atmega328p",
    label="ATmega328P",
    clock_hz=16_000_000,  # That of the Arduino Uno.
    flash_bytes=0x8000,
    ram=range(0x100, 0x900),
)
ATMEGA2560 = replace(
    ATMEGA128,
    name="atmega2560",
    label="ATmega2560",
    clock_hz=16_000_000,  # That of the Arduino Mega.
    flash_bytes=0x40000,
    ram=range(0x200, 0x2200),
    return_bytes=3,
)
CHIPS = {chip.name: chip for chip in (ATMEGA128, ATMEGA328P, ATMEGA2560)}
