"""Reverse product scanning: rolled multiplication and squaring, for any length."""

from pathlib import Path

from avrkit.asm.kernel import Kernel

from ..blocks import BLOCKS

_HERE = Path(__file__).parent

KERNELS = (
    Kernel(
        name="rps",
        title="Reverse product scanning, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract="mul",
        sizes=range(64, 2049, 32),
        source=_HERE / "rps.S",
        includes=(BLOCKS / "words.inc", BLOCKS / "word_squares.inc", BLOCKS / "rps.inc"),
    ),
    Kernel(
        name="sqr_rps",
        title="Squaring by reverse product scanning, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract="sqr",
        sizes=range(64, 2049, 32),
        source=_HERE / "sqr_rps.S",
        includes=(BLOCKS / "words.inc", BLOCKS / "word_squares.inc", BLOCKS / "rps.inc"),
    ),
    Kernel(
        name="karatsuba_rps",
        title="Karatsuba over reverse product scanning, rolled",
        reference="Liu, Seo, Großschädl and Kim (2015)",
        contract="mul",
        sizes=range(64, 2049, 32),
        source=_HERE / "karatsuba_rps.S",
        includes=(
            BLOCKS / "words.inc",
            BLOCKS / "word_squares.inc",
            BLOCKS / "rps.inc",
            BLOCKS / "karatsuba_words.inc",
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
            BLOCKS / "words.inc",
            BLOCKS / "word_squares.inc",
            BLOCKS / "rps.inc",
            BLOCKS / "karatsuba_words.inc",
        ),
    ),
)
