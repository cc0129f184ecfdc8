"""Karatsuba's multiplication."""

from avrkit.targets.avr.builder.products.karatsuba_product import KARATSUBA_SIZES
from avrkit.targets.avr.kernel import Kernel

from .karatsuba import karatsuba

KERNELS = (
    Kernel(
        name="karatsuba",
        title="Subtractive Karatsuba: three half-size products, not four",
        reference="Hutter and Schwabe (2014)",
        contract="mul",
        sizes=KARATSUBA_SIZES,
        source=karatsuba,
    ),
)
