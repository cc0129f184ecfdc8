"""The calling convention of TI's EABI, which msp430-gcc and clang follow."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from avrkit.machine.entry import AS_C, Passed, Placement
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.targets.msp430.chips import ARGUMENT_REGISTERS


def entry_registers(contract: Contract, placement: Placement = AS_C) -> Mapping[int, Passed]:
    """The registers that hold something on entry, by number.

    Each argument takes one word. Those after the fourth are in `Layout.stacked`.
    """
    return _registers(contract.arguments, placement)


@lru_cache(maxsize=8)
def _registers(arguments: tuple[Argument, ...], placement: Placement) -> Mapping[int, Passed]:
    registers = {}
    for argument, numbers in argument_places(arguments, placement).items():
        value = argument.value if argument.role is Role.SETTING else None
        is_address = value is None and argument.name not in placement.registers
        for place, number in enumerate(numbers):
            limb = None if value is None else value >> 16 * place & 0xFFFF
            registers[number] = Passed(argument.name, place, limb, is_address)
    return registers | {number: Passed("", 0, value) for number, value in placement.presets.items()}


def argument_places(
    arguments: Sequence[Argument], placement: Placement = AS_C
) -> dict[Argument, Sequence[int]]:
    """The registers in which each argument, or its address, arrives."""
    usual = [ARGUMENT_REGISTERS[k : k + 1] for k in range(len(arguments))]
    return placement.places(arguments, usual)
