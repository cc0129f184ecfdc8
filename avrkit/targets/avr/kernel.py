"""An entry of the AVR's catalogue."""

from collections.abc import Mapping
from pathlib import Path

from avrkit.spec.contracts import Contract
from avrkit.targets import kernel
from avrkit.targets.avr.builder.asm import Asm

PRELUDE = Path(__file__).with_name("avrkit.inc")


class Kernel(kernel.Kernel):
    prelude = PRELUDE

    def builder(self, contract: Contract, options: Mapping[str, int]) -> Asm:
        return Asm(contract)
