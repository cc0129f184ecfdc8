"""The calling convention of TI's EABI, which msp430-gcc and clang follow."""

from collections.abc import Mapping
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
    """What is not placed stays where C passes it, except the count of words once anything is."""
    is_c_call = not (placement.registers or placement.addresses or placement.pointers)
    usual: dict[int, Passed] = {}
    placed = {number: Passed("", 0, value) for number, value in placement.presets.items()}
    for k, argument in enumerate(arguments):
        name = argument.name
        value = argument.value if argument.role is Role.SETTING else None
        passed = Passed(name, 0, value, value is None and name not in placement.registers)
        if name in placement.pointers:
            placed[placement.pointers[name][0]] = passed
        elif name in placement.registers and argument.role is not Role.RESULT:
            placed |= {n: passed._replace(place=i) for i, n in enumerate(placement.registers[name])}
        elif argument.is_passed and not placement.is_fixed(name) and (is_c_call or name != "words"):
            usual |= dict.fromkeys(ARGUMENT_REGISTERS[k : k + 1], passed)
    return usual | placed
