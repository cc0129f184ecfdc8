"""The catalogue, one method a file. Import it as `avrkit.kernels`."""

from . import curve, montgomery, mul, opf, p192, pairwise, rps, sqr

KERNELS = (
    *mul.KERNELS,
    *rps.KERNELS,
    *sqr.KERNELS,
    *p192.KERNELS,
    *montgomery.KERNELS,
    *opf.KERNELS,
    *pairwise.KERNELS,
    *curve.KERNELS,
)
