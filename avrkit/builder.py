"""What a generator of your own may import: the builder, memory, and carry chains."""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, subtract
from avrkit.targets.avr.builder.memory import load, load_byte, point, store, store_byte
from avrkit.targets.avr.builder.registers import R0, R1

__all__ = [
    "R0",
    "R1",
    "Asm",
    "add",
    "load",
    "load_byte",
    "point",
    "store",
    "store_byte",
    "subtract",
]
