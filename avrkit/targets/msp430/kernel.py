"""An entry of the MSP430's catalogue."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from avrkit.errors import InputError
from avrkit.machine.chip import Chip
from avrkit.spec.contracts import Contract
from avrkit.targets import kernel
from avrkit.targets.msp430.chips import MSP430F1611, Msp430Chip

PRELUDE = Path(__file__).with_name("avrkit.inc")


@dataclass(frozen=True)
class Kernel(kernel.Kernel):
    """Its option `multiplier` is the width of the products, by default the widest that it has."""

    prelude, builder_options = PRELUDE, ("multiplier",)
    multipliers: tuple[int, ...] = (16, 32)  # The widths that the method can use.
    chip: Msp430Chip = MSP430F1611

    def on(self, chip: Chip) -> Self | None:
        assert isinstance(chip, Msp430Chip)
        widths = tuple(bits for bits in self.multipliers if bits <= chip.multiplier_bits)
        return replace(self, multipliers=widths, chip=chip) if widths else None

    def takes(self, options: Mapping[str, int]) -> bool:
        return options.get("multiplier") in (None, *self.multipliers)

    def builder(self, contract: Contract, options: Mapping[str, int]) -> kernel.Builder:
        from avrkit.targets.msp430.builder.asm import Asm

        bits = options.get("multiplier", max(self.multipliers))
        require_multiplier(self.chip, bits)
        if bits not in self.multipliers:
            raise InputError(
                f"{self.name} has no version for multiplier={bits}. "
                f"Give multiplier={self.multipliers[0]}, or choose another method."
            )
        return Asm(contract, self.chip, multiplier=bits)


def require_multiplier(chip: Msp430Chip, bits: int) -> None:
    if bits not in (16, 32):
        raise InputError(f"There is no multiplier of {bits} bits. Give multiplier=16 or 32.")
    if bits > chip.multiplier_bits:
        raise InputError(
            f"The {chip.label}'s multiplier has {chip.multiplier_bits} bits. "
            f"For multiplier={bits}, choose the chip msp430f5529."
        )
