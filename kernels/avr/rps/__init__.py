"""Reverse product scanning: rolled multiplication and squaring, for any length."""

from pathlib import Path

from avrkit.targets.avr.kernel import Kernel

from ..common import COMMON

_HERE = Path(__file__).parent

KERNELS = (
    Kernel(
        name="rps",
        title="Reverse product scanning, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract="mul",
        sizes=range(64, 2049, 32),
        source=_HERE / "rps.S",
        includes=(COMMON / "words.inc", COMMON / "word_squares.inc", _HERE / "rps.inc"),
    ),
    Kernel(
        name="sqr_rps",
        title="Squaring by reverse product scanning, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract="sqr",
        sizes=range(64, 2049, 32),
        source=_HERE / "sqr_rps.S",
        includes=(COMMON / "words.inc", COMMON / "word_squares.inc", _HERE / "rps.inc"),
    ),
    Kernel(
        name="karatsuba_rps",
        title="Karatsuba over reverse product scanning, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract="mul",
        sizes=range(64, 2049, 32),
        source=_HERE / "karatsuba_rps.S",
        includes=(
            COMMON / "words.inc",
            COMMON / "word_squares.inc",
            _HERE / "rps.inc",
            _HERE / "karatsuba_words.inc",
        ),
    ),
    Kernel(
        name="sqr_karatsuba_rps",
        title="Karatsuba squaring over reverse product scanning, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract="sqr",
        sizes=range(64, 2049, 32),
        source=_HERE / "sqr_karatsuba_rps.S",
        includes=(
            COMMON / "words.inc",
            COMMON / "word_squares.inc",
            _HERE / "rps.inc",
            _HERE / "karatsuba_words.inc",
        ),
    ),
)
