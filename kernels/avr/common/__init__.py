"""Building blocks that the kernels share: generators for the unrolled, macros for the rolled."""

from pathlib import Path

COMMON = Path(__file__).parent
