"""The calling convention of avr-gcc."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from avrkit.machine.entry import AS_C, Passed, Placement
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


def entry_registers(contract: Contract, placement: Placement = AS_C) -> Mapping[int, Passed]:
    """The registers that hold something on entry, by number: the arguments, and r1."""
    return _registers(contract.arguments, placement)


@lru_cache(maxsize=8)
def _registers(arguments: tuple[Argument, ...], placement: Placement) -> Mapping[int, Passed]:
    registers = {ZERO_REGISTER: Passed("", 0, 0)}
    for argument, numbers in argument_places(arguments, placement).items():
        is_address = argument.role is not Role.SETTING and argument.name not in placement.registers
        for place, number in enumerate(numbers):
            value = argument.value >> 8 * place & 0xFF if argument.role is Role.SETTING else None
            registers[number] = Passed(argument.name, place, value, is_address)
    return registers | {number: Passed("", 0, value) for number, value in placement.presets.items()}


def argument_places(
    arguments: Sequence[Argument], placement: Placement = AS_C
) -> dict[Argument, Sequence[int]]:
    """The registers in which each argument, or its address, arrives."""
    sizes = [argument.n_registers for argument in arguments]
    usual = [range(at, at + n) for at, n in zip(argument_registers(sizes), sizes, strict=True)]
    return placement.places(arguments, usual)
