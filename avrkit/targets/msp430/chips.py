"""The MSP430s that we simulate, with their registers and calling convention."""

from dataclasses import dataclass, replace

from avrkit.machine.chip import Chip, Convention

PC, SP, SR, CG = range(4)  # The last is the constant generator.
CALLEE_SAVED = tuple(range(4, 11))
ARGUMENT_REGISTERS = tuple(range(12, 16))  # Any further argument lies on the stack, from 2(sp).

# Events treat the multiplier's state as further registers. These numbers match core.c.
OP1L, OP1H, OP2L, OP2H, RES0, RES1, RES2, RES3, SUMEXT = range(16, 25)
# Values that last only for one instruction: its operands, its result, and 8 words of working.
SOURCE, TARGET, RESULT, WORKING = range(25, 29)
N_REGISTERS = WORKING + 8

_CPU = {n: f"r{n}" for n in range(CG + 1, 16)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Msp430Chip(Chip):
    flash: range  # The byte addresses that a pc of 16 bits can reach, less the interrupt vectors.
    is_extended: bool  # Whether its CPU is the MSP430X, with other timing and more instructions.
    multiplier: int  # The address of its first register, MPY.
    multiplier_bits: int  # Of its widest operands.


MSP430F1611 = Msp430Chip(
    name="msp430f1611",
    label="MSP430F1611",
    simulator="avrkit's MSP430 core",
    clock_hz=8_000_000,
    flash_bytes=0xFFE0 - 0x4000,
    ram=range(0x1100, 0x3900),
    return_bytes=2,
    limb_bits=16,
    limb="word",
    n_registers=N_REGISTERS,
    pointers={},
    flags={
        "C": "carry, or no borrow",
        "Z": "zero",
        "N": "negative",
        "I": "interrupts enabled (GIE)",
        "V": "overflow",
    },
    flag_bits=(0, 1, 2, 3, 8),
    carry_means_borrow=False,
    sp_is_free=False,
    register_names=_CPU
    | {OP1L: "OP1", OP2L: "OP2", RES0: "RESLO", RES1: "RESHI", SUMEXT: "SUMEXT"},
    convention=Convention(CALLEE_SAVED, (), ARGUMENT_REGISTERS[0], "ret", len(ARGUMENT_REGISTERS)),
    flash=range(0x4000, 0xFFE0),
    is_extended=False,
    multiplier=0x130,
    multiplier_bits=16,
)
MSP430F5529 = replace(
    MSP430F1611,
    name="msp430f5529",
    label="MSP430F5529",
    clock_hz=25_000_000,
    flash_bytes=0xFF80 - 0x4400,
    ram=range(0x2400, 0x4400),
    register_names=_CPU
    | dict(enumerate(("OP1L", "OP1H", "OP2L", "OP2H", "RES0", "RES1", "RES2", "RES3"), OP1L))
    | {SUMEXT: "SUMEXT"},
    flash=range(0x4400, 0xFF80),
    is_extended=True,
    multiplier=0x4C0,
    multiplier_bits=32,
)
CHIPS = {chip.name: chip for chip in (MSP430F1611, MSP430F5529)}

# The multiplier's registers lie a word apart, in this order.
_NARROW = ("MPY", "MPYS", "MAC", "MACS", "OP2", "RESLO", "RESHI", "SUMEXT")
_WIDE = (
    *(f"{mode}32{half}" for mode in _NARROW[:4] for half in "LH"),
    *("OP2L", "OP2H", "RES0", "RES1", "RES2", "RES3", "MPY32CTL0"),
)


def multiplier_addresses(chip: Msp430Chip) -> dict[str, int]:
    """By the names in TI's manuals."""
    names = _NARROW + _WIDE * (chip.multiplier_bits == 32)
    return {name: chip.multiplier + 2 * k for k, name in enumerate(names)}
