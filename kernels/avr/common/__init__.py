"""Building blocks that the kernels share: generators for the unrolled, macros for the rolled."""
