"""Montgomery multiplication, for any odd modulus."""

from pathlib import Path

from avrkit.targets.avr.builder.products.karatsuba_product import KARATSUBA_SIZES
from avrkit.targets.avr.kernel import Kernel

from .kcm import mont_kcm


def _rolled(name: str, method: str, reference: str, sizes: range) -> Kernel:
    return Kernel(
        name=name,
        title=f"Montgomery multiplication by {method} scanning, rolled",
        reference=reference,
        contract="montgomery",
        sizes=sizes,
        source=Path(__file__).with_name(f"{name}.S"),
    )


_ON_BYTES = "Koç, Acar and Kaliski (1996)", range(32, 513, 32)
_ON_WORDS = "Liu and Großschädl (2014)", range(64, 1025, 32)

KERNELS = (
    _rolled("mont_sos", "separated operand", *_ON_BYTES),
    _rolled("mont_sps", "separated product", *_ON_BYTES),
    _rolled("mont_cios", "coarsely integrated operand", *_ON_BYTES),
    _rolled("mont_fios", "finely integrated operand", *_ON_BYTES),
    _rolled("mont_fips", "finely integrated product", *_ON_BYTES),
    _rolled("mont_cihs", "coarsely integrated hybrid", *_ON_BYTES),
    _rolled("mont_hsps", "hybrid separated product", *_ON_WORDS),
    _rolled("mont_hfips", "hybrid finely integrated product", *_ON_WORDS),
    Kernel(
        name="mont_kcm",
        title="Karatsuba-Comba-Montgomery: two Karatsuba products and half a column product",
        reference="MIRACL's method, as in Seo and Kim (2014)",
        contract="montgomery",
        sizes=KARATSUBA_SIZES,
        source=mont_kcm,
    ),
)
