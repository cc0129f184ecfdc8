"""The FPGA, as tables and figures know a chip. It has no registers, flash or convention."""

from avrkit.machine.chip import Chip, Convention

ICE40 = Chip(
    name="ice40",
    label="iCE40",
    simulator="Amaranth",
    clock_hz=0,  # Each circuit has its own.
    flash_bytes=0,
    ram=range(0),
    return_bytes=0,
    limb_bits=16,  # By default.
    limb="digit",
    n_registers=0,
    pointers={},
    flags={},
    convention=Convention(saved=(), zeros=(), status=0, return_mnemonic=""),
    register_names={},
)
