"""What a generator may import: the builder, and the blocks of which our own kernels are made.

docs/builder.md explains them, with examples.
"""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.calls import call
from avrkit.targets.avr.builder.chains import add, carry_mask, masked, negate_if, subtract
from avrkit.targets.avr.builder.folds import Term, fold
from avrkit.targets.avr.builder.halves import karatsuba, square
from avrkit.targets.avr.builder.memory import (
    close_frame,
    load,
    load_byte,
    open_frame,
    point,
    push,
    seek,
    store,
    store_byte,
)
from avrkit.targets.avr.builder.products.rows import multiply
from avrkit.targets.avr.builder.registers import R0, R1

__all__ = [
    "R0",
    "R1",
    "Asm",
    "Term",
    "add",
    "call",
    "carry_mask",
    "close_frame",
    "fold",
    "karatsuba",
    "load",
    "load_byte",
    "masked",
    "multiply",
    "negate_if",
    "open_frame",
    "point",
    "push",
    "seek",
    "square",
    "store",
    "store_byte",
    "subtract",
]
