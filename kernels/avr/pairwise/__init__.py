"""The methods of Blümel, Laue and Huss (2005), which trade multiplications for additions."""

from pathlib import Path

from avrkit.targets.avr.kernel import Kernel

from .pairwise import pairwise

_HERE = Path(__file__).parent

KERNELS = (
    Kernel(
        name="pairwise",
        title="Pairwise: one product for each pair of digits, not two",
        reference="Blümel, Laue and Huss (2005)",
        contract="mul",
        sizes=range(32, 257, 8),
        source=pairwise,
    ),
    Kernel(
        name="look_ahead",
        title="Modular multiplication by pairwise products and look-ahead, rolled",
        reference="Blümel, Laue and Huss (2005)",
        contract="modmul",
        sizes=range(64, 513, 32),
        source=_HERE / "look_ahead.S",
        constant_time=False,
    ),
)
