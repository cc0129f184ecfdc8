"""The calling convention of avr-gcc."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from avrkit.machine.entry import Passed
from avrkit.spec.contracts import Argument, Contract, Role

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


def entry_registers(contract: Contract) -> Mapping[int, Passed]:
    """The registers that hold something on entry, by number: the arguments, and r1."""
    return _registers(contract.arguments)


@lru_cache(maxsize=8)
def _registers(arguments: tuple[Argument, ...]) -> Mapping[int, Passed]:
    registers = {ZERO_REGISTER: Passed("", 0, 0)}
    starts = argument_registers([argument.n_registers for argument in arguments])
    for argument, start in zip(arguments, starts, strict=True):
        for place in range(argument.n_registers) if argument.is_passed else ():
            value = argument.value >> 8 * place & 0xFF if argument.role is Role.SETTING else None
            registers[start + place] = Passed(argument.name, place, value)
    return registers
