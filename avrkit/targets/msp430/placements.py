"""The MSP430's registers in `--at`, and how its C compilers pass integers."""

from collections.abc import Mapping, Sequence

from avrkit.errors import InputError
from avrkit.machine.entry import Placement
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.targets.msp430.chips import ARGUMENT_REGISTERS, CG, MSP430F1611
from avrkit.targets.msp430.convention import argument_places
from avrkit.targets.placements import Places, integer_bytes


class Msp430Places(Places):
    chip, numbers = MSP430F1611, range(CG + 1, 16)
    pair_form, pointer_form = "r15:r14", "[r13]"

    def argument_places(
        self, arguments: Sequence[Argument], placement: Placement
    ) -> Mapping[Argument, Sequence[int]]:
        return argument_places(arguments, placement)

    def as_values(self, contract: Contract) -> Placement:
        z, *others = contract.arguments
        integer_bytes(z)
        registers = {z.name: ARGUMENT_REGISTERS[: self.chip.n_limbs(z.n_bytes)]}
        pointers, zeros, free = {}, list[int](), ARGUMENT_REGISTERS
        for argument in (each for each in others if each.name != "words"):
            is_pointer, count = argument.role is Role.CONSTANT, self.chip.n_limbs(argument.n_bytes)
            size = 1 if is_pointer else self.chip.n_limbs(integer_bytes(argument))
            if size > len(free) or contract.returns_status:
                raise InputError(
                    f"C cannot pass all that `{contract.name}` has in r12 to r15 at "
                    f"{contract.bits} bits. Leave out --by-value, and pass pointers."
                )
            if is_pointer:
                pointers[argument.name] = free[:1]
            else:
                registers[argument.name] = free[:count]
                zeros += free[count:size]
            free = free[size:]
        return Placement(registers, pointers, presets=dict.fromkeys(zeros, 0))
