"""Montgomery multiplication, for any odd modulus."""

from pathlib import Path

from avrkit.targets.avr.kernel import Kernel

from ..common import COMMON
from ..karatsuba.karatsuba import KARATSUBA_SIZES
from .kcm import mont_kcm

_HERE = Path(__file__).parent

KERNELS = (
    Kernel(
        name="mont_sos",
        title="Montgomery multiplication by separated operand scanning, rolled",
        reference="Koç, Acar and Kaliski (1996)",
        contract="montgomery",
        sizes=range(32, 513, 32),
        source=_HERE / "mont_sos.S",
        includes=(_HERE / "montgomery_bytes.inc", _HERE / "montgomery.inc"),
    ),
    Kernel(
        name="mont_sps",
        title="Montgomery multiplication by separated product scanning, rolled",
        reference="Koç, Acar and Kaliski (1996)",
        contract="montgomery",
        sizes=range(32, 513, 32),
        source=_HERE / "mont_sps.S",
        includes=(_HERE / "montgomery_bytes.inc", _HERE / "montgomery.inc"),
    ),
    Kernel(
        name="mont_cios",
        title="Montgomery multiplication by coarsely integrated operand scanning, rolled",
        reference="Koç, Acar and Kaliski (1996)",
        contract="montgomery",
        sizes=range(32, 513, 32),
        source=_HERE / "mont_cios.S",
        includes=(_HERE / "montgomery_bytes.inc", _HERE / "montgomery.inc"),
    ),
    Kernel(
        name="mont_fios",
        title="Montgomery multiplication by finely integrated operand scanning, rolled",
        reference="Koç, Acar and Kaliski (1996)",
        contract="montgomery",
        sizes=range(32, 513, 32),
        source=_HERE / "mont_fios.S",
        includes=(_HERE / "montgomery_bytes.inc", _HERE / "montgomery.inc"),
    ),
    Kernel(
        name="mont_fips",
        title="Montgomery multiplication by finely integrated product scanning, rolled",
        reference="Koç, Acar and Kaliski (1996)",
        contract="montgomery",
        sizes=range(32, 513, 32),
        source=_HERE / "mont_fips.S",
        includes=(_HERE / "montgomery_bytes.inc", _HERE / "montgomery.inc"),
    ),
    Kernel(
        name="mont_cihs",
        title="Montgomery multiplication by coarsely integrated hybrid scanning, rolled",
        reference="Koç, Acar and Kaliski (1996)",
        contract="montgomery",
        sizes=range(32, 513, 32),
        source=_HERE / "mont_cihs.S",
        includes=(_HERE / "montgomery_bytes.inc", _HERE / "montgomery.inc"),
    ),
    Kernel(
        name="mont_hsps",
        title="Montgomery multiplication by hybrid separated product scanning, rolled",
        reference="Liu and Großschädl (2014)",
        contract="montgomery",
        sizes=range(64, 1025, 32),
        source=_HERE / "mont_hsps.S",
        includes=(_HERE / "montgomery_words.inc", _HERE / "montgomery.inc", COMMON / "words.inc"),
    ),
    Kernel(
        name="mont_hfips",
        title="Montgomery multiplication by hybrid finely integrated product scanning, rolled",
        reference="Liu and Großschädl (2014)",
        contract="montgomery",
        sizes=range(64, 1025, 32),
        source=_HERE / "mont_hfips.S",
        includes=(_HERE / "montgomery_words.inc", _HERE / "montgomery.inc", COMMON / "words.inc"),
    ),
    Kernel(
        name="mont_kcm",
        title="Karatsuba-Comba-Montgomery: two Karatsuba products and half a column product",
        reference="MIRACL's method, as in Seo and Kim (2014)",
        contract="montgomery",
        sizes=KARATSUBA_SIZES,
        source=mont_kcm,
    ),
)
