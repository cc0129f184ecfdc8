"""The catalogue, one method a file. Import it as `avrkit.kernels`."""

from . import montgomery, mul, opf, p192, pairwise, sqr

KERNELS = (
    *mul.KERNELS,
    *sqr.KERNELS,
    *p192.KERNELS,
    *montgomery.KERNELS,
    *opf.KERNELS,
    *pairwise.KERNELS,
)
