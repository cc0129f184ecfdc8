"""The MSP430's kernels, with a folder for each method."""

KERNELS = ()
