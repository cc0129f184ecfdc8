"""What a kernel may rely on when it is called, and what its caller may vary.

The simulator, the analyses and the prover all start from this. A kernel may rely on the registers
that it is `Passed`, on what its operands and constants hold, and on room below SP. Every other
register, every flag, z and the free stack may hold anything.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from avrkit.spec.contracts import Argument, Role


class Caller(NamedTuple):
    """All that may differ between two calls with the same operands. The defaults are `run`'s."""

    addresses: Mapping[str, int] | None = None  # Of the buffers, by name.
    sp_low: int | None = None  # The low byte of SP, which decides where the stack crosses a page.
    interrupts: bool = True  # Whether they are enabled.
    static_data: bytes | None = None  # As an earlier call left it.
    noise: int = 0  # Seeds all that the kernel may not rely on.


@dataclass(frozen=True, eq=False)
class Placement:
    """Where a routine wants its arguments, if not as C passes a pointer to each buffer.

    Each table is by an argument's name. Registers are listed from the least significant.
    """

    registers: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # That hold it.
    pointers: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # That hold its address.
    addresses: Mapping[str, int] = field(default_factory=dict)  # At which it always lies.
    presets: Mapping[int, int] = field(default_factory=dict)  # Values, by register.
    follows_c: bool = True  # Whether it must keep the registers that C expects kept.

    def is_fixed(self, name: str) -> bool:
        """Whether the caller has no choice of where that buffer lies."""
        return name in self.registers or name in self.addresses

    def places(
        self, arguments: Sequence[Argument], in_c: Sequence[Sequence[int]]
    ) -> dict[Argument, Sequence[int]]:
        """The registers in which each argument, or its address, arrives. The placed ones come last.

        Any other stays where it is `in_c`. But once a buffer is placed, the call is no longer C's,
        and the count of words is left out.
        """
        is_c_call = not (self.registers or self.addresses or self.pointers)
        usual: dict[Argument, Sequence[int]] = {}
        placed: dict[Argument, Sequence[int]] = {}
        for argument, numbers in zip(arguments, in_c, strict=True):
            name = argument.name
            if name in self.pointers:
                placed[argument] = self.pointers[name]
            elif name in self.registers and argument.role is not Role.RESULT:
                placed[argument] = self.registers[name]
            elif argument.is_passed and not self.is_fixed(name) and (is_c_call or name != "words"):
                usual[argument] = numbers
        return usual | placed


AS_C = Placement()


class Passed(NamedTuple):
    """Limb `place` of an argument. Neither an operand's nor an address's has a fixed `value`."""

    argument: str
    place: int
    value: int | None = None
    is_address: bool = False
