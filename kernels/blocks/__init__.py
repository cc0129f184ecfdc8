"""Building blocks that the kernels share: generators for the unrolled, macros for the rolled."""

from pathlib import Path

BLOCKS = Path(__file__).parent
