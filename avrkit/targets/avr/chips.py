"""The ATmega128's memories, and the registers and flags that have names."""

MCU = "atmega128"
CLOCK_HZ = 7_372_800  # That of the MICAz sensor node, for which the papers give seconds.
FLASH_BYTES = 0x20000
RAM_START = 0x100
RAM_END = 0x10FF

POINTERS = {"X": 26, "Y": 28, "Z": 30}
MAX_DISPLACEMENT = 63

# I/O addresses, as `in` and `out` take them. In data space they lie IO_START higher.
IO_START = 0x20
SPL, SPH, SREG = 0x3D, 0x3E, 0x3F

FLAGS = "CZNVSHTI"  # By bit number in SREG.
