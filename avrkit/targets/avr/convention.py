"""The calling convention of avr-gcc."""

from collections.abc import Sequence

CALLEE_SAVED = (*range(2, 18), 28, 29)
ZERO_REGISTER = 1  # Compiled code relies on r1 being zero, and every `mul` overwrites it.
STATUS_REGISTER = 24  # In which a function returns a byte.


def argument_registers(sizes: Sequence[int]) -> list[int]:
    """The low register of each argument, given their sizes in bytes: r24, r22 and so on down."""
    registers = []
    register = 26
    for size in sizes:
        register -= size + size % 2
        registers.append(register)
    return registers
