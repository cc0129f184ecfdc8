"""The MSP430's kernels, with a folder for each method."""

from . import hybrid, product_scanning, schoolbook

KERNELS = (*schoolbook.KERNELS, *product_scanning.KERNELS, *hybrid.KERNELS)
