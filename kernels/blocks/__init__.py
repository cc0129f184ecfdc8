"""Building blocks that the kernels share: generators for the unrolled, macros for the rolled."""

from pathlib import Path

WORD_MACROS = Path(__file__).with_name("words.inc")
BLOCKS = Path(__file__).parent
