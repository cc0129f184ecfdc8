"""Reverse product scanning: rolled multiplication and squaring, for any length."""

from pathlib import Path

from avrkit.targets.avr.kernel import Kernel

KERNELS = tuple(
    Kernel(
        name=name,
        title=f"{title}, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract=contract,
        sizes=range(64, 2049, 32),
        source=Path(__file__).with_name(f"{name}.S"),
    )
    for name, contract, title in (
        ("rps", "mul", "Reverse product scanning"),
        ("sqr_rps", "sqr", "Squaring by reverse product scanning"),
        ("karatsuba_rps", "mul", "Karatsuba over reverse product scanning"),
        ("sqr_karatsuba_rps", "sqr", "Karatsuba squaring over reverse product scanning"),
    )
)
