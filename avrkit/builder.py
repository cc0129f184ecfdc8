"""What a generator of your own may import: the builder, memory, and carry chains."""

from avrkit.asm.builder import Asm
from avrkit.asm.chains import add, subtract
from avrkit.asm.memory import load, load_byte, point, store, store_byte
from avrkit.asm.registers import R0, R1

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
