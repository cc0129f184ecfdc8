"""What a kernel may rely on when it is called, and what its caller may vary.

This is the one definition that the simulator, the analyses and the prover all start from. A kernel
may rely on `entry_registers`, on what its operands and constants hold, and on room below SP. Every
other register, every flag, z and the free stack may hold anything.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.targets.avr.convention import ZERO_REGISTER, argument_registers


class Caller(NamedTuple):
    """All that may differ between two calls with the same operands. The defaults are `run`'s."""

    addresses: Mapping[str, int] | None = None  # Of the buffers, by name.
    sp_low: int | None = None  # The low byte of SP, which decides where the stack crosses a page.
    interrupts: bool = True  # Whether they are enabled.
    static_data: bytes | None = None  # As an earlier call left it.
    noise: int = 0  # Seeds all that the kernel may not rely on.


class Passed(NamedTuple):
    """Byte `place` of an argument. That of a buffer's address has no fixed `value`."""

    argument: str
    place: int
    value: int | None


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
