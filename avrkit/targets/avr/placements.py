"""The AVR's registers in `--at`, and how avr-gcc passes integers."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from avrkit.errors import InputError
from avrkit.machine.entry import Placement
from avrkit.machine.program import Program
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.targets.avr.chips import ATMEGA128, POINTERS
from avrkit.targets.avr.convention import argument_places, argument_registers
from avrkit.targets.placements import At, Places, integer_bytes, read_at

_LAST_ARGUMENT_REGISTER = 8
# libgcc's helpers have conventions of their own, which gcc knows.
_LIBGCC = {"__umulhisi3": "a=r27:r26 b=r19:r18 z=r25:r24:r23:r22"}


class AvrPlaces(Places):
    chip, numbers = ATMEGA128, range(32)
    other_names: ClassVar[Mapping[str, int]] = {
        name + half: low + k for name, low in POINTERS.items() for k, half in enumerate("LH")
    }
    pair_form, pointer_form = "r19:r18", "[X], or as [r25:r24]"

    def argument_places(
        self, arguments: Sequence[Argument], placement: Placement
    ) -> Mapping[Argument, Sequence[int]]:
        return argument_places(arguments, placement)

    def read(
        self,
        contract: Contract,
        at: At,
        by_value: bool,
        program: Program | None = None,
        entry: str = "",
    ) -> Placement:
        if by_value and entry in _LIBGCC:
            at, by_value = read_at(_LIBGCC[entry]) | read_at(at), False
        return super().read(contract, at, by_value, program)

    def as_values(self, contract: Contract) -> Placement:
        z, *others = contract.arguments
        others = [each for each in others if each.name != "words"]
        sizes = [integer_bytes(x) if x.role is Role.OPERAND else x.n_registers for x in others]
        starts = argument_registers(sizes)
        if contract.returns_status or min(starts) < _LAST_ARGUMENT_REGISTER:
            raise InputError(
                f"avr-gcc cannot pass all that `{contract.name}` has in registers at "
                f"{contract.bits} bits. Leave out --by-value, and pass pointers."
            )
        (first,) = argument_registers([integer_bytes(z)])
        registers, pointers, zeros = (
            {z.name: tuple(range(first, first + z.n_bytes))},
            {},
            list[int](),
        )
        for argument, start, size in zip(others, starts, sizes, strict=True):
            if argument.role is Role.CONSTANT:
                pointers[argument.name] = (start, start + 1)
            else:
                registers[argument.name] = tuple(range(start, start + argument.n_bytes))
                zeros += range(start + argument.n_bytes, start + size)
        return Placement(registers, pointers, presets=dict.fromkeys(zeros, 0))
